//! `paneteam clean`.

use paneteam_model::{Error, Result, text};
use paneteam_store::Home;
use serde_json::json;

use crate::cli::Global;
use crate::launch::current_dir;

/// Removes the named team, or else this project's ended teams and those whose project has gone.
pub fn run(global: &Global) -> Result<()> {
    let home = Home::from_env()?;
    if let Some(member) = paneteam_ops::calling_member(&home) {
        return Err(Error::refused(
            format!("only the person may remove teams, and this is {member}"),
            "ask the person",
        ));
    }
    let names = match global.named_team()? {
        Some(name) => vec![name],
        None => paneteam_ops::ended_teams(&home, &current_dir()?)?,
    };
    let kept = names
        .iter()
        .map(|name| paneteam_ops::clean(&home, name))
        .collect::<Result<Vec<_>>>()?
        .concat();
    global.show(&json!({ "removed": names, "kept": kept }), || match names.is_empty() {
        true => "This project has no ended team. Name another with --team.".into(),
        false => format!(
            "Removed {}.{}",
            text::list(&names),
            crate::unmerged::kept(&kept, |branch| format!("git merge {}", branch.name))
        ),
    })
}
