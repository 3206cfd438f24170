//! `paneteam merge`.

use std::fmt::Write;

use paneteam_model::{Result, text};
use paneteam_ops::{Holder, Preview};
use serde_json::json;

use crate::cli::Global;
use crate::output;
use crate::unmerged::branch_table;

const LINES_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// Show what would land, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(global: &Global, Args { dry_run }: Args) -> Result<()> {
    let ops = global.connect()?;
    let (preview, branches) = ops.preview_merge()?;
    let (from, into) = (branches.integration(), preview.into.as_deref().unwrap_or("HEAD"));
    if !global.json && !preview.is_empty() {
        output::print(&text::printable(&listing(&preview)))?;
    }
    if dry_run { branches.check(&preview) } else { ops.merge(&branches, &preview) }?;
    let mut left = ops.branches()?;
    let has_branch = left.iter().any(|branch| branch.holder == Holder::Team);
    left.retain(|branch| branch.holder != Holder::Team && !branch.is_merged());
    let files: Vec<_> = preview.files.iter().map(|file| file.to_string_lossy()).collect();
    let merged = !dry_run && !preview.is_empty();
    let report = json!({
        "merged": merged, "branch": from, "into": into, "commits": preview.commits, "files": files, "unfinished": left,
    });
    global.show(&report, || {
        let verdict = match (preview.is_empty(), dry_run) {
            (true, _) if !has_branch => {
                format!("There is nothing to merge: {from} has gone, as it does once a branch of yours has its work.")
            }
            (true, _) => {
                format!("There is nothing to merge: {into} has all of the team's completed work.")
            }
            (false, true) => format!("{from} can be merged into {into}."),
            (false, false) => format!("Merged {from} into {into}."),
        };
        if left.is_empty() {
            verdict
        } else {
            format!(
                "{verdict}\nThis work belongs to no completed task, and is left out:\n{}",
                branch_table(&left)
            )
        }
    })
}

fn listing(Preview { commits, files, .. }: &Preview) -> String {
    let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    let mut listing = String::new();
    for (title, lines) in [("Commits", commits), ("Files", &files)] {
        let _ = writeln!(listing, "{title} ({}):", lines.len());
        lines.iter().take(LINES_SHOWN).for_each(|line| _ = writeln!(listing, "  {line}"));
        listing.push_str(if lines.len() > LINES_SHOWN { "  ...\n" } else { "" });
    }
    listing
}
