//! `paneteam run`.

use std::fmt::Write;
use std::path::PathBuf;

use paneteam_config::TeamFile;
use paneteam_model::{Error, Name, Purpose, Result, TaskStatus};
use paneteam_ops::{Founding, Ops};
use serde_json::json;

use crate::cli::Global;
use crate::launch::{self, Display, Preparation};

#[derive(clap::Args)]
pub struct Args {
    /// The team file
    #[arg(default_value = paneteam_config::TEAM_FILE)]
    pub file: PathBuf,
    /// The text that stands for {goal} in the file
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub goal: Option<String>,
    #[command(flatten)]
    pub display: Display,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let (preparation, ops) = prepare(global, args)?;
    preparation.launch(global, &ops)
}

/// Makes the team that a file describes.
pub fn prepare(global: &Global, args: Args) -> Result<(Preparation, Ops)> {
    let file = TeamFile::load(&args.file, args.goal.as_deref())?;
    let preparation = Preparation::new(launch::current_dir()?, Some(&file), args.display)?;
    let names: Vec<_> = file.teammates.iter().map(|spec| spec.name.clone()).collect();
    let founding = Founding {
        preferred_name: file.name,
        delegate: file.delegate,
        runs_to_end: true,
        members: file.lead.into_iter().chain(file.teammates).collect(),
        tasks: file.tasks,
        ..preparation.founding(global)?
    };
    let ops = preparation.found(founding)?;
    ops.unseen_changes(&names)?.iter().for_each(crate::output::warn);
    Ok((preparation, ops))
}

/// Prints the results of a team that has ended. Fails unless every task is completed.
pub fn report(global: &Global, ops: &Ops) -> Result<()> {
    let tasks = ops.tasks(None)?;
    let (answers, stuck) = ops.store.transact(|team| {
        let mailbox = team.roster()?.mailbox(&Name::person());
        let mut answers = team.open_unread(&mailbox)?;
        answers.retain(|message| message.purpose != Purpose::Notice);
        Ok((answers, team.desk()?.stuck.clone()))
    })?;
    let mail: Vec<_> = answers.iter().map(|message| super::send::json(message)).collect();
    let branches = ops.branches()?;
    global.show(
        &json!({ "team": ops.name(), "tasks": tasks, "mail": mail, "branches": branches }),
        || {
            let mut report = String::new();
            for task in &tasks {
                let _ = writeln!(report, "{}", super::task::heading(task));
                for line in task.result.iter().flat_map(|result| result.lines()) {
                    let _ = writeln!(report, "    {line}");
                }
            }
            for message in &answers {
                let _ = writeln!(report, "\n{}:\n{}", message.from, message.text);
            }
            report + &crate::unmerged::kept_by(ops.name(), &branches)
        },
    )?;
    let unfinished = tasks.iter().filter(|task| task.status != TaskStatus::Completed).count();
    if unfinished == 0 {
        return Ok(());
    }
    let (team, why) = (ops.name(), stuck.map(|why| format!(": {why}")).unwrap_or_default());
    Err(Error::failed(
        format!("{unfinished} of {} tasks did not complete{why}", tasks.len()),
        format!(
            "mend the cause, `paneteam task retry ID --team {team}` any that failed, then `paneteam resume --team {team}`"
        ),
    ))
}
