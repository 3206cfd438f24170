//! `paneteam task graph`.

use std::path::PathBuf;

use paneteam_config::TeamFile;
use paneteam_model::{Result, Task};
use paneteam_tui::Graph;
use serde_json::json;

use crate::cli::Global;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A team file to draw without running it [default: the team's board]
    pub file: Option<PathBuf>,
    /// Print a Mermaid flowchart, which GitHub draws in Markdown
    #[arg(long)]
    mermaid: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<()> {
    let graph = match &args.file {
        // The goal is not known yet, so it stands for itself.
        Some(file) => Graph::planned(&TeamFile::load(file, Some("{goal}"))?.tasks).into(),
        None => paneteam_tui::graph(&*global.look()?)?,
    };
    if args.mermaid {
        let chart = graph.mermaid();
        return global.show(&json!({ "mermaid": chart }), || chart);
    }
    let row = |(stage, Task { id, subject, status, owner, blocked_by, .. }): (usize, &Task)| json!({ "id": id, "subject": subject, "status": status, "owner": owner, "blockedBy": blocked_by, "stage": stage });
    let rows: Vec<_> = graph.staged().map(row).collect();
    if rows.is_empty() && !global.json {
        output::note("There are no tasks.");
    }
    global.show(&rows, || graph.text())
}
