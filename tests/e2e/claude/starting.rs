//! The first turn.

use paneteam_tests::{Sandbox, text, tools_dir};

/// The team's server, on a machine so busy that its list of tools takes a second to arrive.
const LATE_SERVER: &str = r#"paneteam mcp | while IFS= read -r line; do
  case $line in *'"tools":['*) sleep 1 && : >"$PANETEAM_MEMBER.late" ;; esac
  printf '%s\n' "$line"
done"#;

#[test]
fn a_first_turn_waits_for_the_teams_tools_whether_mail_or_an_argument_starts_it() {
    let sandbox = Sandbox::new();
    let late = sandbox.install_script("late-server", LATE_SERVER);
    let real = tools_dir().join("bin/claude");
    let swap = format!(r#"sed -i.old 's|"command":"[^"]*"|"command":{late:?}|' "$word""#);
    let claude = format!(
        "for word; do case $word in */mcp.json) {swap} ;; esac; done; exec {real:?} \"$@\""
    );
    sandbox.install_script("claude", &claude);
    sandbox.start_team("tmux");

    for (name, way) in [("ann", "--prompt"), ("bob", "--")] {
        sandbox.model.script(name, [text("Begun.")]);
        sandbox.cli(&["spawn", name, "--agent", "claude", way, "Begin."]).ok();

        let first = sandbox.model.hears(name, "Begin.");
        assert!(first.offers("TaskUpdate") && !first.offers("RollCall"), "{:?}", first.tools);
        assert!(sandbox.read(format!("{name}.late")).is_some());
        assert!(!first.context.contains("UserPromptSubmit"), "{}", first.context);
        let screen = sandbox.pane_of(name).wait_for("Begun.");
        assert!(!screen.contains("hook error"), "{screen}");
    }
}
