//! `init` and `check`.

use super::*;

#[test]
fn the_starter_file_is_valid_with_every_comment_taken_up_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.cli(&["init"]).ok();
    let checked = sandbox.cli(&["check"]).run().expect_code(0);
    assert_has(&checked.stdout, &["builder-2", "Design the change", "Review the change"]);
    assert_eq!(checked.stderr, "");

    let is_setting = |line: &&str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let template = sandbox.read("paneteam.toml").unwrap();
    let lines =
        template.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    let edited = lines.collect::<Vec<_>>().join("\n");
    sandbox.write("paneteam.toml", &edited);
    assert_eq!(sandbox.cli(&["check"]).json()["members"][0]["name"], "team-lead");
    sandbox.cli(&["init"]).fails(4);
    assert_eq!(sandbox.read("paneteam.toml").unwrap(), edited);
}

#[test]
fn checking_a_file_runs_nothing_and_names_a_mistake_as_running_it_would() {
    let sandbox = Sandbox::new();
    let team = "[[teammate]]\nname = 'sh'\nagent = 'shell'\n[[task]]\nkey = 'build'\nsubject = 'A'\nrun = 'touch ran'\n";
    sandbox.write("team.toml", team);
    assert_has(&sandbox.cli(&["check", "team.toml"]).ok(), &["touch ran"]);
    assert_eq!((sandbox.read("ran"), sandbox.cli(&["teams"]).json()), (None, json!([])));

    sandbox.write("team.toml", format!("{team}[[task]]\nsubject = 'B'\nblocked_by = ['biuld']"));
    let error = sandbox.cli(&["check", "team.toml"]).json_error(2);
    assert_eq!(
        error,
        json!({"error": "team.toml:10: no task has the key `biuld`", "hint": "did you mean `build`?"})
    );
    assert_eq!(sandbox.cli(&["run", "team.toml"]).json_error(2), error);
}
