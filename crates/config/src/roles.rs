//! Roles, from the Markdown files under `.claude/agents`.
//!
//! A file that cannot be understood still yields a role, with its problem, so that spawning with
//! it is refused and never goes ahead without its tool limits. A role needs no trust: its
//! hooks and servers are not read, and its permission mode is capped by the lead's.

mod front_matter;
mod tools;

use std::path::{Path, PathBuf};

use paneteam_model::{Result, Role, limits};
use walkdir::WalkDir;

use self::front_matter::FrontMatter;
use crate::Places;
use crate::source::Source;

/// Every role, and a warning for each file that cannot be used. Of two roles with one name, the
/// one nearer the project wins.
pub(crate) fn load(places: &Places) -> (Vec<Role>, Vec<String>) {
    let of_project = places.project_levels().filter_map(|dir| places.claude_dir_in(dir));
    let (mut roles, mut warnings) = (Vec::<Role>::new(), Vec::new());
    for dir in of_project.chain([places.claude_dir.clone()]) {
        let nearer = roles.len();
        for path in files(&dir.join("agents")) {
            let Some(role) = read(&path) else { continue };
            let named = |other: &Role| other.name.to_lowercase() == role.name.to_lowercase();
            if let Some(earlier) = roles.iter().position(named) {
                if earlier >= nearer {
                    let (path, name) = (path.display(), &role.name);
                    warnings.push(format!(
                        "{path} is left out: another file has the role {name:?}; rename one"
                    ));
                }
                continue;
            }
            warnings.extend(role.problem.clone());
            roles.push(role);
        }
    }
    (roles, warnings)
}

fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    // The depth bounds a link that leads to some vast directory.
    let entries =
        WalkDir::new(dir).follow_links(true).max_depth(6).sort_by_file_name().into_iter().flatten();
    let paths =
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    paths.filter(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
    })
}

/// `None` for the README of a collection.
fn read(path: &Path) -> Option<Role> {
    let stem = path.file_stem()?.to_string_lossy();
    let mut role = Role { name: stem.to_string(), stem: stem.into(), ..Role::default() };
    let filled = Source::read(path, limits::TEXT_BYTES).and_then(|source| fill(&mut role, &source));
    if let Err(error) = filled {
        if role.name.eq_ignore_ascii_case("readme") {
            return None;
        }
        role.tools.allow = Some(Vec::new());
        role.problem = Some(error.with_hint());
    }
    Some(role)
}

fn fill(role: &mut Role, source: &Source) -> Result<()> {
    // A file that fails here must still answer to its name, or that would be a label with every tool.
    let front = FrontMatter::parse(source).inspect_err(|_| {
        let written = source.text.lines().find_map(|line| line.strip_prefix("name:"));
        let name = written.map(|name| name.trim().trim_matches(['"', '\'']));
        if let Some(name) = name.filter(|_| !role.stem.eq_ignore_ascii_case("readme")) {
            role.name = name.into();
        }
    })?;
    if let Some(name) = front.text("name") {
        role.name = name;
    }
    role.description = front.text("description").unwrap_or_default();
    role.prompt = front.body.trim().to_owned();
    role.model = front.text("model").and_then(model_name);
    role.effort = front.text("effort").map(|effort| effort.to_lowercase());
    role.colour =
        front.text("color").or_else(|| front.text("colour")).map(|colour| colour.to_lowercase());
    role.worktree = front.text("isolation").is_some_and(|how| how.eq_ignore_ascii_case("worktree"));
    let mode = front.text("permissionmode").map(|mode| mode.parse()).transpose();
    role.permission_mode =
        mode.map_err(|error| source.locate(front.place("permissionmode"), error))?;
    role.tools = tools::limits(&front)?;
    Ok(())
}

/// A model as its agent spells it: an alias in lower case, a full id untouched, `inherit` as none.
pub(crate) fn model_name(written: String) -> Option<String> {
    let alias = written.bytes().all(|byte| byte.is_ascii_alphabetic());
    Some(if alias { written.to_lowercase() } else { written }).filter(|model| model != "inherit")
}
