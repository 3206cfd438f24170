//! `resume` and `restart` bring back the same members, directories, conversations, tasks and mail.

use std::fs;

use paneteam_tests::{Gate, LEAD, Pane, json, text};

use super::*;

const SLOW_TASK: &str = "until [ -e go ]; do sleep 0.05; done; pwd";

/// Gives a running team a teammate at work in its own directory, and unread mail.
fn get_busy(sandbox: &Sandbox) {
    sandbox.wait_running();
    fs::create_dir(sandbox.project().join("annex")).unwrap();
    sandbox.cli(&["spawn", "ann", "--agent", "shell", "--cwd", "annex"]).ok();
    sandbox.add_external(&["eve"]);
    sandbox.cli(&["send", "eve", "Unread"]).ok();
    sandbox.cli(&["task", "add", "Slow", "--run", SLOW_TASK]).ok();
    sandbox.wait_task("1", "in_progress");
}

/// Checks that a resumed team finishes what [`get_busy`] began.
fn assert_goes_on(sandbox: &Sandbox, mode: &str) {
    sandbox.write("annex/go", "");
    let task = sandbox.wait_task("1", "completed");
    assert_eq!(
        (&task["owner"], &task["result"]),
        (&json!("ann"), &json!(sandbox.project().join("annex")))
    );
    assert_eq!(mail_of(sandbox, "eve"), ["Unread"]);
    assert_eq!(sandbox.status()["mode"], mode);
}

fn survives_a_killed_lead(sandbox: &Sandbox, shell: &Pane, mode: &str) {
    shell.submit(&format!(
        "paneteam start --agent none --teammate-mode {mode}; reset; echo ended-$?"
    ));
    get_busy(sandbox);
    kill(&sandbox.status()["leadPid"]);
    shell.wait_for("ended-0");
    wait_until_ended(sandbox);

    shell.submit(&format!("paneteam resume --teammate-mode {mode}"));

    assert_goes_on(sandbox, mode);
}

#[test]
fn a_stopped_team_keeps_its_roster_task_and_unread_mail() {
    let sandbox = team();
    get_busy(&sandbox);
    sandbox.cli(&["stop"]).ok();

    sandbox.cli(&["resume", "--detach"]).ok();

    assert_goes_on(&sandbox, "headless");
}

#[test]
fn a_team_comes_back_after_a_reboot_that_lost_every_unflushed_file() {
    let sandbox = team();
    get_busy(&sandbox);
    kill_everything(&sandbox);
    let lose = "rm -r tasks/project/* teams/project/inboxes/eve/*; : >teams/project/board.json";
    sandbox.shell(lose).cwd(sandbox.state()).ok();
    sandbox.write(team_file(&sandbox, "lock"), "another boot");

    sandbox.cli(&["resume", "--detach"]).ok();

    assert_goes_on(&sandbox, "headless");
}

#[test]
fn a_team_comes_back_in_the_persons_tmux_with_no_stale_pane() {
    let sandbox = Sandbox::new();
    survives_a_killed_lead(&sandbox, &sandbox.tmux().start((200, 50), &["bash"]), "tmux");
    assert_eq!(sandbox.tmux().panes().len(), 2);
}

#[test]
fn a_team_comes_back_in_process() {
    let sandbox = Sandbox::new();
    survives_a_killed_lead(&sandbox, &sandbox.terminal((200, 50), &["bash"]), "in-process");
}

#[test]
fn a_team_comes_back_in_iterm2_with_no_stale_pane() {
    let sandbox = Sandbox::new();
    let iterm2 = sandbox.iterm2((200, 50));
    survives_a_killed_lead(&sandbox, &iterm2.first, "iterm2");
    assert_eq!(iterm2.tmux.panes().len(), 2);
}

#[test]
fn conversations_and_waiting_mail_survive_the_loss_of_the_tmux_server() {
    let sandbox = Sandbox::new();
    let lead = sandbox.start_lead("claude", &[]);
    spawn_claude(&sandbox, "ann");
    lead.submit("The lead's word is heron.");
    sandbox.cli(&["send", "ann", "Ann's word is otter."]).ok();
    for (name, word) in [(LEAD, "heron"), ("ann", "otter")] {
        sandbox.model.hears(name, word);
        sandbox.wait_caught_up(name);
    }
    let everything = sandbox.processes();
    processes::signal(lead.format("#{pid}").parse().unwrap(), Signal::SIGKILL);
    processes::wait_gone(&everything);
    wait_until_ended(&sandbox);
    sandbox.cli(&["send", "--all", "Sent while you were away."]).ok();

    sandbox.cli(&["resume", "--detach"]).ok();

    for (name, word) in [(LEAD, "heron"), ("ann", "otter")] {
        assert!(sandbox.model.hears(name, "while you were away").context.contains(word));
        assert!(sandbox.pane_of(name).exists());
    }
}

#[test]
fn a_resumed_run_repeats_no_completed_task() {
    let sandbox = Sandbox::new();
    let file = format!(
        "[[teammate]]\nname = 'ann'\nagent = 'shell'\n\
         [[task]]\nsubject = 'First'\nrun = 'echo once >>runs'\n\
         [[task]]\nsubject = 'Second'\nrun = '{SLOW_TASK}'\n"
    );
    sandbox.write("team.toml", file);
    sandbox.cli(&["run", "team.toml", "--teammate-mode", "headless", "--detach"]).ok();
    sandbox.wait_task("2", "in_progress");
    kill_everything(&sandbox);
    sandbox.write("go", "");

    let report = sandbox.cli(&["resume"]).ok();

    assert!(report.contains("First") && report.contains("Second"), "{report}");
    assert_eq!(sandbox.read("runs").unwrap(), "once\n");
}

#[test]
fn restart_keeps_the_conversation_unless_it_is_to_be_fresh() {
    let sandbox = team();
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["send", "ann", "The word is otter."]).ok();
    sandbox.model.hears("ann", "otter");
    sandbox.wait_caught_up("ann");

    for (restart, question, remembers) in
        [(&[][..], "First?", true), (&["--fresh"], "Second?", false)]
    {
        sandbox.cli(&["restart", "ann"]).args(restart).ok();
        sandbox.cli(&["send", "ann", question]).ok();
        assert_eq!(sandbox.model.hears("ann", question).context.contains("otter"), remembers);
        sandbox.wait_caught_up("ann");
    }
}

#[test]
fn a_member_whose_conversation_is_gone_starts_a_new_one_with_its_task() {
    let sandbox = team();
    let never = Gate::new();
    sandbox.model.policy("ann", move |_| text("...").held(&never));
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();
    sandbox.model.nth("ann", 0);
    sandbox.cli(&["stop"]).ok();
    sandbox.shell("rm -rf ~/.claude/projects").ok();

    sandbox.cli(&["resume", "--detach"]).ok();

    assert!(sandbox.model.nth("ann", 1).new_text.contains("Paint the fence"));
}

#[test]
fn a_lead_is_briefed_again_after_compaction_and_after_clear() {
    let sandbox = Sandbox::new();
    let lead = sandbox.start_lead("claude", &[]);
    sandbox.cli(&["spawn", "eve", "--agent", "external", "--role", "painter"]).ok();
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();
    lead.submit("Hello.");
    sandbox.model.hears(LEAD, "Hello.");

    for command in ["/compact", "/clear"] {
        sandbox.wait_caught_up(LEAD);
        lead.submit(command);
        let record = || sandbox.read(team_file(&sandbox, "members/team-lead.json")).unwrap();
        wait_for("the lead to forget", record, |record| record.contains("needsBrief"));
        let news = format!("News since {command}");
        sandbox.cli(&["send", "lead", &news]).member("eve").ok();

        let brief = &sandbox.model.hears(LEAD, &news).new_text;
        for fact in [LEAD, "eve", "painter", "Paint the fence"] {
            assert!(brief.contains(fact), "no {fact} after {command}:\n{brief}");
        }
    }
}
