//! What a host is told to run, and in which environment.

use std::env;
use std::path::Path;

use paneteam_config::Variant;
use paneteam_model::Member;
use paneteam_ops::REPOSITORY_VARIABLES;
use paneteam_ops::wire::Commission;
use paneteam_store::Layout;

pub fn write(
    layout: &Layout,
    member: &Member,
    mark: &str,
    variant: Option<&Variant>,
    paneteam: &Path,
) -> Commission {
    let variant = variant.cloned().unwrap_or(Variant::stock(member.kind));
    let argv = [variant.argv(), member.args.clone()].concat();
    let mut env = variant.environment();
    if member.worktree {
        env.retain(|name, _| !REPOSITORY_VARIABLES.iter().any(|variable| name == variable));
    }
    // Members call `paneteam`, also when it was started by its path.
    let path = env.entry("PATH".into()).or_insert_with(|| "/usr/bin:/bin".into());
    if let Ok(longer) =
        env::join_paths(env::split_paths(path).chain(paneteam.parent().map(Into::into)))
    {
        *path = longer;
    }
    Commission {
        home: layout.home.path().into(),
        team: layout.name.clone(),
        member: member.name.clone(),
        mark: mark.into(),
        argv,
        env: env.into_iter().collect(),
    }
}
