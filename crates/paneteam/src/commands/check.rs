//! `paneteam check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use paneteam_config::{Config, TeamFile};
use paneteam_model::{MemberSpec, Result, TaskDraft};
use paneteam_store::Home;
use paneteam_tui::Graph;
use serde_json::{Value, json};

use crate::cli::Global;
use crate::launch;
use crate::output::{self, or_dash, table};

#[derive(clap::Args)]
pub struct Args {
    /// The team file
    #[arg(default_value = paneteam_config::TEAM_FILE)]
    file: PathBuf,
    /// Print only the task graph, as a Mermaid chart
    #[arg(long)]
    mermaid: bool,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let file = TeamFile::preview(&args.file)?;
    let config = launch::load_config(&Home::from_env()?, &launch::current_dir()?, Some(&file))?;
    config.warnings.iter().for_each(output::warn);
    let members: Vec<_> = file.lead.iter().chain(&file.teammates).collect();
    let commands = commands(&file, &config);
    let report = json!({
        "name": file.name,
        "members": members.iter().map(|spec| member(spec)).collect::<Value>(),
        "tasks": file.tasks.iter().map(task).collect::<Value>(),
        "commands": commands,
        "mode": config.mode,
        "permissionMode": config.permission_mode,
        "budget": config.budget,
        "settings": config.settings,
    });
    global.show(&report, || {
        let graph = Graph::planned(&file.tasks);
        if args.mermaid {
            return graph.mermaid();
        }
        let rows = members.iter().map(|spec| {
            let mode = or_dash(spec.permission_mode.or(config.permission_mode));
            [spec.name.to_string(), or_dash(spec.agent.as_ref()), or_dash(spec.role.as_ref()), mode]
        });
        let parts = [
            (!members.is_empty()).then(|| table(["MEMBER", "AGENT", "ROLE", "PERMISSIONS"], rows)),
            (!file.tasks.is_empty()).then(|| graph.text().trim_end().to_owned()),
            (!commands.is_empty()).then(|| {
                let lines = commands
                    .iter()
                    .map(|command| format!("\n  $ {}", command.replace('\n', "\n    ")));
                format!("Running it lets these run unasked:{}", lines.collect::<String>())
            }),
            Some(format!("{} has no mistakes.", file.path().display())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    })
}

/// Every command that a run of the file would start without asking.
fn commands(file: &TeamFile, Config { settings, .. }: &Config) -> BTreeSet<String> {
    let of_tasks = file.tasks.iter().flat_map(|task| task.run.iter().chain(&task.verify));
    let of_worktrees = settings.worktrees.setup.iter().chain(&settings.worktrees.gate);
    let with_args = file.lead.iter().chain(&file.teammates).filter(|spec| !spec.args.is_empty());
    let of_members = with_args.map(|spec| format!("{} (as {})", spec.args.join(" "), spec.name));
    of_tasks
        .chain(of_worktrees)
        .chain(&settings.allowed_commands)
        .cloned()
        .chain(of_members)
        .collect()
}

fn member(spec: &MemberSpec) -> Value {
    json!({
        "name": spec.name,
        "agent": spec.agent,
        "role": spec.role,
        "prompt": spec.prompt,
        "instructions": spec.instructions,
        "model": spec.model,
        "effort": spec.effort,
        "permissionMode": spec.permission_mode,
        "cwd": spec.cwd,
        "worktree": spec.worktree,
        "plan": spec.plan,
        "autoClaim": spec.auto_claim,
        "args": spec.args,
    })
}

fn task(draft: &TaskDraft) -> Value {
    let TaskDraft {
        key, subject, description, blocked_by, owner, role, files, run, verify, ..
    } = draft;
    json!({
        "key": key,
        "subject": subject,
        "description": description,
        "blockedBy": blocked_by,
        "owner": owner,
        "role": role,
        "files": files,
        "run": run,
        "verify": verify,
    })
}
