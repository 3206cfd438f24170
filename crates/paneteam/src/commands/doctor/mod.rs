//! `paneteam doctor`.

mod agents;
mod machine;

use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use paneteam_model::{Error, Result, text};
use paneteam_store::Home;
use serde::Serialize;
use serde_json::json;

use crate::cli::Global;
use crate::launch;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 only if something stops paneteam from working.")]
pub struct Args {
    /// How long each agent, and git, may take to give its version
    #[arg(long, value_name = "SECS", value_parser = crate::cli::seconds, default_value = "20")]
    timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// It is not there, and nothing calls for it.
    Absent,
    /// Something will not work, or may not.
    Warning,
    /// paneteam will not work.
    Error,
}

/// One finding. A subject with several problems has several.
#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
    remedy: Option<String>,
}

impl Check {
    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, detail: detail.into(), remedy: None }
    }

    fn problem(
        name: &str,
        status: Status,
        detail: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { status, remedy: Some(remedy.into()), ..Self::ok(name, detail) }
    }

    /// What was found, or the error with `status`.
    fn of(name: &str, found: Result<String, impl Into<Error>>, status: Status) -> Self {
        match found.map_err(Into::into) {
            Ok(detail) => Self::ok(name, detail),
            Err(error) => Self::problem(name, status, error.message, error.hint),
        }
    }

    fn show(&self, width: usize) -> String {
        let mark = match self.status {
            Status::Ok => '✓',
            Status::Absent => '-',
            Status::Warning => '!',
            Status::Error => '✗',
        };
        let remedy = self.remedy.iter().map(|remedy| format!("\n→ {remedy}")).collect::<String>();
        let indent = format!("\n  {:width$}  ", "");
        let body = format!("{}{remedy}", self.detail.trim()).replace('\n', &indent);
        format!("{mark} {:width$}  {body}\n", self.name)
    }
}

pub fn run(global: &Global, Args { timeout }: Args) -> Result<()> {
    let (home, project) = (Home::from_env()?, launch::current_dir()?);
    let (config, mut checks) = machine::settings(&home, &project);
    let found = thread::scope(|scope| {
        let probes = [
            scope.spawn(|| agents::check_all(&config, &project, timeout)),
            scope.spawn(|| machine::displays(config.mode)),
            scope.spawn(|| vec![machine::git(timeout)]),
            scope.spawn(|| machine::state(&home, timeout)),
        ];
        probes.map(finished)
    });
    checks.splice(0..0, found.into_iter().flatten());

    let failed = checks.iter().filter(|check| check.status == Status::Error);
    let mut failed: Vec<_> = failed.map(|check| &check.name).collect();
    failed.dedup();
    global.show(&json!({"ok": failed.is_empty(), "checks": checks}), || {
        let width = checks.iter().map(|check| check.name.chars().count()).max().unwrap_or(0);
        checks.iter().map(|check| check.show(width)).collect()
    })?;
    if failed.is_empty() {
        return Ok(());
    }
    let cause = format!("paneteam cannot work here yet, because of: {}", text::list(failed));
    Err(Error::failed(cause, "follow each remedy, then run `paneteam doctor` again"))
}

fn finished<T>(probe: ScopedJoinHandle<T>) -> T {
    probe.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The first dotted number that `command --version` prints, or why there is none.
fn version(mut command: std::process::Command, limit: Duration) -> Result<String, String> {
    command.arg("--version");
    let said = paneteam_process::bounded::run(command, b"", limit)
        .map_err(|error| format!("it cannot be run: {error}"))?;
    if said.timed_out {
        return Err(format!("it gave no version in {limit:?}"));
    }
    let is_version =
        |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    let mut words = said.stdout.split_whitespace().map(|word| word.trim_start_matches('v'));
    match words.find(is_version) {
        Some(version) if said.succeeded() => Ok(text::headline(version, 40)),
        _ => {
            let output = format!("{}\n{}", said.stderr, said.stdout);
            Err(format!("it gave no version. {}", text::headline(output.trim(), 200)))
        }
    }
}
