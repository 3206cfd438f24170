use paneteam_mangle::{damage, seeded};
use paneteam_model::{PermissionMode, Role};
use proptest::prelude::*;

use super::*;

fn role_from(content: impl AsRef<[u8]>) -> Role {
    let disk = Disk::new();
    disk.write("home/.claude/agents/team/file.md", content);
    let config = disk.config();
    let role = config.settings.roles[0].clone();
    assert_eq!(config.warnings, Vec::from_iter(role.problem.clone()));
    role
}

fn role_with(lines: &str) -> Role {
    role_from(format!("---\nname: checker\n{lines}\n---\nCheck things.\n"))
}

const NOT_YAML: &str = "description: Use it when: unsure. <example>user: \"hi\"</example>";

#[test]
fn a_role_reads_the_same_however_it_was_saved() {
    let text = format!(
        "---\nname: Code Checker\n{NOT_YAML}\n\n  and naïvely wrapped\nmodel: Sonnet\neffort: HIGH\n\
         color: \"#4ECDC4\"\nisolation: worktree\npermissionMode: Plan\ntools: read, Grep\n---\n\nOne.\n---\nTwo.\n"
    );
    let role = role_from(&text);
    assert_eq!((&*role.name, &*role.prompt), ("Code Checker", "One.\n---\nTwo."));
    assert!(
        role.description.starts_with("Use it when: unsure")
            && role.description.ends_with("naïvely wrapped")
    );
    assert_eq!(
        [&role.model, &role.effort, &role.colour].map(|text| text.clone().unwrap()),
        ["sonnet", "high", "#4ecdc4"]
    );
    assert!(role.worktree && role.permission_mode == Some(PermissionMode::Plan));
    assert_eq!(role.tools.allow.as_ref().unwrap(), &["Read", "Grep"]);
    for form in saved_forms(&text) {
        assert_eq!(role_from(form), role);
    }
}

#[test]
fn tools_are_read_in_every_form_with_or_without_valid_yaml() {
    let forms: [(&str, Option<&[&str]>); 10] = [
        ("model: inherit", None),
        ("tools: *", None),
        ("tools: []", Some(&[])),
        (
            "tools: Read, Agent(a, b), Bash(git diff:*)",
            Some(&["Read", "Agent(a, b)", "Bash(git diff:*)"]),
        ),
        ("tools: [Read, Agent(a, b)]", Some(&["Read", "Agent(a, b)"])),
        ("tools:\n  - Read\n  - mcp__db__query # a note", Some(&["Read", "mcp__db__query"])),
        ("tools:\n- Read\n\n- Grep", Some(&["Read", "Grep"])),
        ("allowed-tools: Read Grep", Some(&["Read", "Grep"])),
        ("Tools:Read", Some(&["Read"])),
        (
            "tools: edit/editFiles, runCommands\nhooks:\n  pre: [ls]",
            Some(&["edit/editFiles", "runCommands"]),
        ),
    ];
    for (lines, allowed) in forms {
        for description in ["description: >\n  Folded\n  text.", NOT_YAML] {
            let role = role_with(&format!("{description}\n{lines}\ndisallowedTools: write"));
            assert_eq!((role.problem, role.model), (None, None), "{lines}");
            assert_eq!(
                role.tools.allow,
                allowed.map(|names| names.iter().map(|name| name.to_string()).collect())
            );
            assert_eq!(role.tools.deny, ["Write"]);
        }
    }
}

#[test]
fn a_doubtful_file_is_named_and_never_widens_the_tools() {
    let doubtful = [
        "tools: [Read, Grep",
        "tools:",
        "tools:\n  write: false",
        "tool: Read",
        "disalowedTools: Bash",
        "disallowedTools: Bash(rm",
        "permissionMode: pln",
    ];
    for lines in doubtful {
        let role = role_with(lines);
        assert!(role.problem.unwrap().contains("file.md:3: "), "{lines}");
        assert_eq!((&*role.name, role.tools.allow), ("checker", Some(vec![])));
    }
    let others = [
        role_with(&format!("{NOT_YAML}\n tools: Read")),
        role_with("tools: Read\ntools: Bash"),
        role_from("---\nname: checker\ntools: Read\n"),
        role_from("# Title\n---\ntools: Read\n---\n"),
        role_from(b"---\nname: caf\xe9\n---\n"),
    ];
    for role in others {
        assert!(role.problem.is_some() && role.tools.allow == Some(vec![]), "{role:?}");
    }
}

#[test]
fn the_nearest_role_wins_and_a_readme_is_no_role() {
    let mut disk = Disk::new();
    disk.places.project.push("deep");
    disk.write("project/.git/HEAD", "");
    disk.write("project/.claude/agents/README.md", "# Roles\n\n---\n");
    disk.write(".claude/agents/outside.md", "---\nname: outside\n---\n");
    for dir in ["home", "project"] {
        disk.write(
            &format!("{dir}/.claude/agents/{dir}.md"),
            format!("---\nname: checker\n---\n{dir}"),
        );
    }
    let config = disk.config();
    let prompts: Vec<_> = config.settings.roles.iter().map(|role| &role.prompt).collect();
    assert_eq!(prompts, ["project"]);
    assert!(config.warnings.is_empty());
}

#[test]
fn a_role_answers_to_its_name_and_its_files_even_if_its_front_matter_never_ends() {
    let disk = Disk::new();
    disk.write("project/.claude/agents/good-file.md", "---\nname: good\ntools: Read\n---\n");
    disk.write("project/.claude/agents/bad-file.md", "---\nname: bad\ntools: Read\nCheck.\n");
    let settings = disk.config().settings;
    let is_usable = |name| settings.role(name).unwrap().problem.is_none();
    assert_eq!(["good", "good-file", "bad", "bad-file"].map(is_usable), [true, true, false, false]);
}

#[test]
fn a_team_file_with_an_unusable_role_is_refused() {
    let disk = Disk::new();
    disk.write("project/.claude/agents/a.md", "---\nname: checker\ntools: [Read\n---\n");
    let error = disk.team("[[teammate]]\nname = 'a'\nrole = 'Checker'").unwrap_err();
    assert!(error.message.contains("team.toml:3") && error.hint.contains("a.md:3"), "{error:?}");
}

#[test]
fn a_limit_between_two_stray_quotes_is_not_lost() {
    let role = role_with("model: 'sonnet\ntools: Read\ncolor: red'");
    assert!(role.problem.unwrap().contains("`tools` is inside the value"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_damage_to_the_rest_of_a_role_widens_its_tools(
        is_yaml: bool,
        before in damage(),
        after in damage(),
    ) {
        let description = if is_yaml { "description: >\n  Checks\n  things" } else { NOT_YAML };
        let head = format!("name: checker\n{description}\nmodel: 'sonnet'");
        let tail = "color: \"red\"\nhooks:\n  pre: [ls]\n---\nCheck things.\n";
        let (head, tail) = (before.done_to(head.as_bytes()), after.done_to(tail.as_bytes()));
        // A new fence ends the front matter, and what follows it is rightly the prompt.
        if String::from_utf8_lossy(&head).contains("---") {
            return Ok(());
        }

        let file = [b"---\n", &head[..], b"\ntools: Read\n", &tail].concat();
        let allowed = role_from(&file).tools.allow;

        let is_limited = allowed.is_some_and(|tools| !tools.iter().any(|tool| tool == "*"));
        prop_assert!(is_limited, "{:?}", String::from_utf8_lossy(&file));
    }
}
