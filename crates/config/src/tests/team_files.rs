use paneteam_model::{ErrorKind, limits};
use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};

use super::*;

const TEAM: &str = r#"name = "Notifications"
budget.tokens = 2_000_000

[lead]
agent = "Claude"
delegate = true
prompt = """
Review each résumé.
The goal: {goal}"""

[[teammate]]
name = "builder"
count = 2
permission_mode = "ACCEPT-EDITS"

[[task]]
key = "Interface"
subject = "Define {goal}"
files = "src/provider.rs"
verify = "echo {goal}"

[[task]]
subject = "Email provider"
blocked_by = ["interface"]
owner = "Builder-2"
"#;

#[test]
fn a_team_file_becomes_members_tasks_and_settings() {
    let (file, config) = Disk::new().team(TEAM).unwrap();
    assert_eq!(file.name.unwrap().as_str(), "notifications");
    let lead = file.lead.unwrap();
    assert_eq!(lead.prompt.unwrap(), "Review each résumé.\nThe goal: ship it");
    assert!(file.delegate && !lead.auto_claim && lead.agent.unwrap() == "claude");
    let names: Vec<_> = file.teammates.iter().map(|teammate| teammate.name.as_str()).collect();
    assert_eq!(names, ["builder-1", "builder-2"]);
    assert_eq!(file.tasks[0].subject, "Define ship it");
    assert_eq!(file.tasks[1].blocked_by, [file.tasks[0].key.clone().unwrap()]);
    assert_eq!(config.budget, Some(2_000_000));
}

#[test]
fn the_goal_never_reaches_a_command() {
    let (file, config) = Disk::new().team(TEAM).unwrap();
    assert_eq!(file.tasks[0].verify.as_deref(), Some("echo {goal}"));
    assert!(
        config.warnings[0].contains("team.toml:20: {goal} is never filled in"),
        "{:?}",
        config.warnings
    );
}

#[test]
fn a_goal_that_is_needed_or_unused_is_reported() {
    let disk = Disk::new();
    let error = TeamFile::load(&disk.write("team.toml", TEAM), None).unwrap_err();
    assert!(error.message.contains("team.toml:7") && error.hint.contains("--goal"), "{error:?}");
    assert!(disk.team("name = 'a'").unwrap().1.warnings[0].contains("nobody is told the goal"));
}

#[test]
fn a_team_file_reads_the_same_however_it_was_saved() {
    let disk = Disk::new();
    let read = |content: &[u8]| {
        disk.team(content).map(|(file, _)| (file.lead, file.teammates, file.tasks))
    };
    for form in saved_forms(TEAM) {
        assert_eq!(read(&form), read(TEAM.as_bytes()));
    }
}

#[test]
fn each_mistake_is_named_with_its_line_and_fix() {
    let task = |key: &str, blocker: &str| {
        format!("[[task]]\nsubject = 's'\nkey = '{key}'\nblocked_by = [{blocker}]\n")
    };
    let cases = [
        ("\nbugdet.tokens = 1", ":2: unknown key `bugdet`", "did you mean `budget`"),
        ("[[task]]\nsubject = 's'\nblockedBy = []", ":3: unknown key", "did you mean `blocked_by`"),
        ("[[task]]\nkey = 'a'", ":1: this table has no `subject`", "subject = "),
        ("[task]\nsubject = 's'", ":1: this is one table", "double brackets"),
        ("name = “a”", ":1: ", "straight quotes"),
        ("name\u{a0}= 'a'", ":1: this line has the character U+00A0", "plain spaces"),
        (
            "gate_seconds = '9'",
            ":1: invalid type: string \"9\", expected a whole number",
            "numbers",
        ),
        ("budget = 5", ":1: invalid type", "TOML"),
        ("mode = 'tmxu'", ":1: unknown teammate mode", "use one of: auto, tmux"),
        (
            &(task("build", "") + &task("b", "'biuld'")),
            ":8: no task has the key `biuld`",
            "`build`",
        ),
        (
            &(task("a", "'b'") + &task("b", "'c'") + &task("c", "'b'")),
            ":8: tasks wait on each other in a cycle: b -> c -> b",
            "remove",
        ),
        (&(task("a", "") + &task("A", "")), ":7: line 3 already uses the key", "own key"),
        (
            "[[teammate]]\nname = 'a'\ncount = 2\n[[teammate]]\nname = 'A-2'",
            ":5: line 2 already has",
            "rename",
        ),
        ("[[teammate]]\nname = 'a'\ncount = 999999999999", ":3: a team has at most 64", "fewer"),
        ("[[teammate]]\nname = 'lead'", ":2: the name team-lead is reserved", "[lead]"),
        ("[[teammate]]\nname = 'café'", ":2: \"café\" is not a valid name", "ASCII"),
        ("[[teammate]]\nname = 'a'\nagent = 'cluade'", ":3: unknown agent", "`claude`"),
        ("[[teammate]]\nname = 'a'\nagent = 'command'", ":1: a has no program", "args = "),
        (
            "[[teammate]]\nname = 'alice'\n[[task]]\nsubject = 's'\nowner = 'alcie'",
            ":5: no teammate is called",
            "`alice`",
        ),
        ("[[task]]\nsubject = 's'\nfiles = ['src/[']", ":3: error parsing glob", "glob"),
        ("constraints = 'rules.md'", ":1: cannot read", "check the path"),
        ("[agents.mine]\nkind = 'claude'", ":1: a team file cannot set `agents`", "config.toml"),
    ];
    let disk = Disk::new();
    for (content, message, hint) in cases {
        let error = disk.team(content).unwrap_err();
        assert!(error.message.contains(&format!("team.toml{message}")), "{content}: {error:?}");
        assert!(
            error.hint.contains(hint) && error.kind == ErrorKind::Usage,
            "{content}: {error:?}"
        );
    }
    assert!(
        disk.team(b"\nname = 'caf\xe9'")
            .unwrap_err()
            .message
            .ends_with(":2: this line is not UTF-8")
    );
}

#[test]
fn an_endless_file_is_refused_at_the_limit() {
    assert_eq!(TeamFile::load("/dev/zero".as_ref(), None).unwrap_err().kind, ErrorKind::Refused);
}

#[test]
fn a_long_chain_of_blockers_is_checked_without_recursion() {
    let length = limits::TASKS / 5;
    let task = |n| {
        format!("[[task]]\nsubject = 's'\nkey = 'k{n}'\nblocked_by = 'k{}'\n", (n + 1) % length)
    };
    let error = Disk::new().team((0..length).map(task).collect::<String>()).unwrap_err();
    assert!(error.message.contains("cycle: k0 -> k1 -> k2") && error.message.len() <= 2000);
}

proptest! {
    #![proptest_config(Runs { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_damaged_team_file_is_read_or_refused_with_a_remedy(cut in 0..TEAM.len(), length in 0..9usize, patch: Vec<u8>) {
        let mut bytes = TEAM.as_bytes().to_vec();
        bytes.splice(cut..TEAM.len().min(cut + length), patch.into_iter().take(3));
        if let Err(error) = Disk::new().team(bytes) {
            prop_assert!(error.message.contains("team.toml:") && !error.hint.is_empty(), "{error:?}");
        }
    }
}
