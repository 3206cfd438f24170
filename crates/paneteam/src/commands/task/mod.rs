//! `paneteam task`.

mod fields;
mod graph;
mod show;

use paneteam_model::{Result, TaskStatus};

use crate::cli::{Global, Patience, word};
use crate::looking::Looking;
use fields::Fields;
pub use show::{heading, in_full};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Create a task
    #[command(after_help = "Examples:
  paneteam task add 'Email provider' --blocked-by 1 --files 'src/email/**'
  paneteam task add 'Fix the parser' --owner alice --verify 'cargo test'
  paneteam task add Lint --run 'cargo clippy'")]
    #[command(alias = "create")]
    Add {
        /// A short title
        subject: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// List the tasks
    List {
        /// Only those that are pending, in_progress, completed or failed
        #[arg(long, value_parser = word::<TaskStatus>)]
        status: Option<TaskStatus>,
    },
    /// Show one task
    Show {
        /// Its id in `paneteam task list`
        id: String,
    },
    /// Show what blocks what, as text or as a Mermaid chart
    Graph(graph::Args),
    /// Start a task: the one named, or the next that suits you
    Claim {
        /// Its id in `paneteam task list` [default: the next that is ready]
        id: Option<String>,
        /// Wait until it is ready
        #[arg(long)]
        wait: bool,
        #[command(flatten)]
        patience: Patience,
    },
    /// Complete your task
    Done {
        /// Its id in `paneteam task list`
        id: String,
        /// What you made, for the lead and for the tasks that wait on it
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        result: Option<String>,
    },
    /// Give up on your task; those that wait on it stay blocked
    Fail {
        /// Its id in `paneteam task list`
        id: String,
        /// Why
        #[arg(long, visible_alias = "reason", value_name = "TEXT", allow_hyphen_values = true)]
        result: Option<String>,
    },
    /// Put a task back for anyone to take
    Release {
        /// Its id in `paneteam task list`
        id: String,
    },
    /// Make a failed task pending again
    Retry {
        /// Its id in `paneteam task list`
        id: String,
    },
    /// Change a task; an empty value clears a field
    Edit {
        /// Its id in `paneteam task list`
        id: String,
        /// A short title
        #[arg(long)]
        subject: Option<String>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Remove a task; those that wait on it wait no longer
    Delete {
        /// Its id in `paneteam task list`
        id: String,
    },
}

pub fn run(global: &Global, command: Command) -> Result<()> {
    let ops = match &command {
        Command::Graph(args) => return graph::run(global, args),
        Command::List { .. } | Command::Show { .. } => global.look()?,
        _ => Looking::Ours(global.connect()?),
    };
    let deletes = matches!(command, Command::Delete { .. });
    let in_full = matches!(command, Command::Show { .. } | Command::Claim { .. });
    let task = match command {
        Command::List { status } => {
            let tasks = ops.tasks(status)?;
            return global.show(&tasks, || show::list(&tasks));
        }
        Command::Graph(args) => return graph::run(global, &args),
        Command::Add { subject, fields } => {
            ops.add_tasks(&[fields.draft(subject)?], false)?.remove(0)
        }
        Command::Show { id } => ops.with_task(|team, _| team.task(id.parse()?))?,
        Command::Claim { id, wait, patience } => {
            let id = id.map(|id| id.parse()).transpose()?;
            if wait { ops.claim_when_ready(id, patience.timeout) } else { ops.claim(id) }?
        }
        Command::Done { id, result } => ops.complete(id.parse()?, result.as_deref(), false)?.task,
        Command::Fail { id, result } => ops.fail(id.parse()?, result.as_deref(), false)?.task,
        Command::Release { id } => ops.with_task(|team, actor| team.release(actor, id.parse()?))?,
        Command::Retry { id } => ops.with_task(|team, actor| team.retry(actor, id.parse()?))?,
        Command::Edit { id, subject, fields } => {
            let edit = fields.edit(subject)?;
            ops.with_task(|team, actor| team.edit_task(actor, id.parse()?, &edit))?
        }
        Command::Delete { id } => {
            ops.with_task(|team, actor| team.delete_task(actor, id.parse()?))?
        }
    };
    global.show(&task, || match (deletes, in_full) {
        (true, _) => format!("#{} is deleted", task.id),
        (_, true) => show::in_full(&task),
        _ => show::heading(&task),
    })
}
