//! A role's tool limits. Any doubt about them is an error, because to guess could widen them.

use paneteam_model::{Result, ToolLimits, text};
use yaml_serde::Value;

use super::front_matter::FrontMatter;

/// `allowedTools` is not Claude Code's key, but whoever writes it means a limit.
const ALLOW: [&str; 2] = ["tools", "allowedtools"];
const DENY: &str = "disallowedtools";
const FORM: &str = "write it once, at the start of its line, as in `tools: Read, Grep`";

/// Built-in tools, so that `bash` in a role names `Bash`.
const KNOWN: &str = "Agent AskUserQuestion Bash Edit ExitPlanMode Glob Grep LS LSP MultiEdit NotebookEdit Read \
                     Skill Task TodoWrite WebFetch WebSearch Write";

pub(super) fn limits(front: &FrontMatter) -> Result<ToolLimits> {
    let keys = || ALLOW.into_iter().chain([DENY]);
    let doubt =
        |key: &str, why: &str| front.source.error(front.place(key), format!("`{key}` {why}"), FORM);
    if let Some(key) = front.swallowed.iter().find(|key| keys().any(|limit| limit == *key)) {
        return Err(doubt(key, "is inside the value of an earlier key"));
    }
    let mut limits = ToolLimits::default();
    let mut allowed = false;
    for (key, value) in &front.entries {
        if !keys().any(|limit| limit == key) {
            if text::nearest(key, keys()).is_some() && key != "hooks" {
                return Err(doubt(key, "looks like a misspelling of `tools` or `disallowedTools`"));
            }
            continue;
        }
        if key == DENY && value.is_null() {
            continue;
        }
        let names = names(value).ok_or_else(|| doubt(key, "is not a list of tools"))?;
        if key == DENY {
            limits.deny.extend(names);
        } else if std::mem::replace(&mut allowed, true) {
            return Err(doubt(key, "gives the role's tools a second time"));
        } else if !matches!(&names[..], [all] if all == "*" || all.eq_ignore_ascii_case("all")) {
            limits.allow = Some(names);
        }
    }
    Ok(limits)
}

fn names(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(line) => split(line),
        Value::Sequence(items) => {
            // `[Agent(a, b)]` is two items to YAML, so they are joined before the real split.
            split(&items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => None,
    }
}

/// Splits at commas and spaces outside parentheses. `None` if a piece is no tool's name.
fn split(line: &str) -> Option<Vec<String>> {
    if line.trim().eq_ignore_ascii_case("all tools") {
        return Some(vec!["*".into()]);
    }
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    let pieces: Vec<&str> =
        line.split(separates).filter(|piece| !piece.is_empty() && *piece != "-").collect();
    pieces.into_iter().map(spell).collect::<Option<_>>().filter(|_| depth == 0)
}

fn spell(entry: &str) -> Option<String> {
    let (name, scope) = entry.split_at(entry.find('(').unwrap_or(entry.len()));
    let is_name =
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-*/.:@".contains(c));
    let known = KNOWN.split_whitespace().find(|known| known.eq_ignore_ascii_case(name));
    is_name.then(|| format!("{}{scope}", known.unwrap_or(name)))
}
