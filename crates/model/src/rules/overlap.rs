//! Whether two tasks' file patterns can name the same file. When in doubt, they can.

use std::path::Path;

use globset::{Glob, GlobBuilder};

use crate::{Error, Result, limits};

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).build()
}

/// Refuses a pattern that is not a glob.
pub fn check(pattern: &str) -> Result<()> {
    limits::check("file pattern", pattern, limits::LINE_BYTES)?;
    glob(pattern)
        .map(drop)
        .map_err(|error| Error::usage(error.to_string(), "give a path, or a glob such as src/**"))
}

/// A pattern is relative to `project`, or else starts with it.
pub fn any(project: &Path, ours: &[String], theirs: &[String]) -> bool {
    let tidy = |pattern| tidy(project, pattern);
    ours.iter().any(|a| theirs.iter().any(|b| overlap(tidy(a), tidy(b))))
}

fn tidy<'a>(project: &Path, pattern: &'a str) -> &'a str {
    let within = Path::new(pattern).strip_prefix(project).ok().and_then(Path::to_str);
    let pattern = within.unwrap_or(pattern);
    if pattern == "." { "" } else { pattern.trim_start_matches("./").trim_end_matches('/') }
}

fn overlap(a: &str, b: &str) -> bool {
    match (ends(a), ends(b)) {
        (None, None) => Path::new(a).starts_with(b) || Path::new(b).starts_with(a),
        (Some((start, _)), None) => covers(a, start, b),
        (None, Some((start, _))) => covers(b, start, a),
        (Some((a_start, a_end)), Some((b_start, b_end))) => {
            (a_start.starts_with(b_start) || b_start.starts_with(a_start))
                && (a_end.ends_with(b_end) || b_end.ends_with(a_end))
        }
    }
}

/// The literal text before the first wildcard and after the last; `None` for a plain path.
fn ends(pattern: &str) -> Option<(&str, &str)> {
    let end = &pattern[pattern.rfind(WILDCARDS)? + 1..];
    Some((&pattern[..pattern.find(WILDCARDS)?], end.trim_start_matches('/')))
}

/// A plain path may be a directory, which overlaps every pattern that can reach into it.
fn covers(pattern: &str, start: &str, path: &str) -> bool {
    let may_be_directory = Path::new(path).extension().is_none();
    path == pattern
        || Path::new(start).starts_with(path)
        || (may_be_directory && path.starts_with(start) && pattern[start.len()..].contains(['/']))
        || glob(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(path))
}

#[cfg(test)]
mod tests {
    use super::any;

    #[test]
    fn patterns_overlap_when_they_can_name_one_file() {
        let cases = [
            ("src/a.rs", "./src/a.rs", true),
            ("src/a.rs", "src/b.rs", false),
            ("src/", "src/a.rs", true),
            ("src/a", "src/ab", false),
            ("src/**", "src/deep/a.rs", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("src/**/*.rs", "src/deep", true),
            ("src/*.rs", "src", true),
            ("src/**", "**/*.rs", true),
            ("src/**", "docs/**", false),
            ("**/*.rs", "**/*.md", false),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ];
        for (a, b, expected) in cases {
            let (a, b) = ([a.to_owned()], [b.to_owned()]);
            assert_eq!(
                (any("/p".as_ref(), &a, &b), any("/p".as_ref(), &b, &a)),
                (expected, expected),
                "{a:?} and {b:?}"
            );
        }
    }
}
