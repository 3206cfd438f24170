//! `paneteam clean`.

use paneteam_model::{Error, Result, text};
use paneteam_store::Home;
use serde_json::json;

use crate::cli::Global;
use crate::launch::current_dir;

/// Removes the named team, or else this project's ended teams and those whose project has gone.
pub fn run(global: &Global) -> Result<()> {
    let home = Home::from_env()?;
    if let Some((_, member)) = paneteam_ops::hosted_caller(&home) {
        return Err(Error::refused(
            format!("only the person may remove teams, and this is {member}"),
            "ask the person",
        ));
    }
    let names = match global.named_team()? {
        Some(name) => vec![name],
        None => {
            let here = current_dir()?;
            let teams: Vec<_> = paneteam_ops::summaries(&home)?.into_iter().flatten().collect();
            // A team that ran further up, as in the home directory, is another project's.
            let project =
                here.ancestors().find(|dir| teams.iter().any(|team| team.project == *dir));
            teams
                .into_iter()
                .filter(|team| !team.running)
                .filter(|team| project == Some(&team.project) || !team.project.exists())
                .map(|team| team.team)
                .collect()
        }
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
            super::merge::kept(&kept, |branch| format!("git merge {}", branch.name))
        ),
    })
}
