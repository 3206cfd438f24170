//! Checks of each agent CLI, and of each of the person's variants.

use std::path::Path;
use std::thread;
use std::time::Duration;

use paneteam_agents::{About, Agent};
use paneteam_config::{Config, Variant};
use paneteam_model::Kind;
use paneteam_process::Program;

use super::{Check, Status, finished, version};

pub(super) fn check_all(config: &Config, project: &Path, limit: Duration) -> Vec<Check> {
    let mut names: Vec<_> = Kind::MODELS.iter().map(Kind::to_string).collect();
    names.extend(
        config.variants.keys().filter(|name| !names.contains(name)).cloned().collect::<Vec<_>>(),
    );
    let mut checks: Vec<_> = thread::scope(|scope| {
        let probes: Vec<_> = names
            .iter()
            .map(|name| scope.spawn(move || check(name, config, project, limit)))
            .collect();
        probes.into_iter().flat_map(finished).collect()
    });
    if config.settings.default_agent.is_none() {
        let remedy = "install one of those above, or try `paneteam demo`, which needs none";
        // With a variant that works, `--agent` still starts a team.
        let has_other = checks.iter().any(|check| check.status == Status::Ok);
        let status = if has_other { Status::Warning } else { Status::Error };
        checks.push(Check::problem("agents", status, "no agent CLI is installed", remedy));
    }
    checks
}

fn check(name: &str, config: &Config, project: &Path, limit: Duration) -> Vec<Check> {
    let own = config.variants.get(name);
    let Some(variant) = own.cloned().or_else(|| name.parse().ok().map(Variant::stock)) else {
        return Vec::new();
    };
    let program = Program {
        argv: variant.argv().into_iter().map(Into::into).collect(),
        env: variant.environment().into_iter().collect(),
        cwd: project.to_owned(),
    };
    let Some(first) = program.argv.first() else {
        return vec![Check::ok(name, format!("a {} member", variant.kind))];
    };
    // Only the default agent is needed to start a team.
    let is_default = config.settings.default_agent.as_deref() == Some(name);
    let unusable = if is_default { Status::Error } else { Status::Warning };
    let adapter = paneteam_agents::adapter(variant.kind);

    let Ok(path) = which::which_in(first, program.var("PATH"), project) else {
        let status = if is_default || own.is_some() { unusable } else { Status::Absent };
        return vec![match adapter.filter(|_| variant.program.is_none()) {
            Some(adapter) => {
                let remedy = format!("npm install -g {}", adapter.about().package);
                Check::problem(name, status, "not installed", remedy)
            }
            None => {
                let remedy = format!("correct `program` under [agents.{name}] in your config");
                Check::problem(
                    name,
                    status,
                    format!("there is no program {}", first.display()),
                    remedy,
                )
            }
        }];
    };
    // What another program would make of `--version` is not known, so it is not run.
    let Some(adapter) = adapter else { return vec![Check::ok(name, path.display().to_string())] };

    let mut checks = vec![compare(name, &path, adapter.about(), version(program.command(), limit))];
    checks.extend(obstacles(name, adapter, &program, unusable));
    checks
}

/// A version that is unknown or untested may still work, so neither is an error.
fn compare(name: &str, path: &Path, about: About, found: Result<String, String>) -> Check {
    let (path, About { package, tested_version: tested, .. }) = (path.display(), about);
    let detail = match found {
        Ok(version) if version == tested => {
            return Check::ok(name, format!("{version}, as tested ({path})"));
        }
        Ok(version) => format!("{version}, but {tested} is the tested version ({path})"),
        Err(why) => format!("{path}: {why}"),
    };
    let remedy = format!("if its members misbehave: npm install -g {package}@{tested}");
    Check::problem(name, Status::Warning, detail, remedy)
}

fn obstacles(name: &str, adapter: &dyn Agent, program: &Program, unusable: Status) -> Vec<Check> {
    let check = |obstacle: paneteam_agents::Obstacle| {
        let status = if obstacle.is_fatal { unusable } else { Status::Warning };
        Check::problem(name, status, obstacle.problem, obstacle.remedy)
    };
    adapter.obstacles(program).into_iter().map(check).collect()
}
