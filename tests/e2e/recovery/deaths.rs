//! A death is noticed, its task goes on, and nothing that the dead member started survives.

use paneteam_tests::{Gate, bash, computed, json, text, tool, tools_dir, wait_until};

use super::*;

#[test]
fn a_killed_hosts_children_end_and_its_task_goes_to_another_with_a_note() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();
    let child = spawn_stubborn(&sandbox, "ann");
    sandbox.wait_task("1", "in_progress");
    let gate = Gate::new();
    sandbox.model.script("bob", [text("Painting.").held(&gate)]);
    spawn_claude(&sandbox, "bob");

    kill(&sandbox.member("ann")["pid"]);

    let assignment = sandbox.model.hears("bob", "Paint the fence");
    assert!(assignment.new_text.contains("begun by"), "{assignment:?}");
    assert!(!processes::alive(child), "the task had two live owners");
    assert_eq!(sandbox.member("ann")["state"], "dead");
    assert!(told(&sandbox, "ann is dead").contains("task 1 is released"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_with_no_parent_terminal_or_environment_goes_with_its_killed_host() {
    let sandbox = team();
    let host = sandbox.cli(&["spawn", "ann", "--agent", "shell"]).json()["pid"].clone();
    let detach = "env -i setsid --fork sh -c 'echo $$ >daemon; exec sleep 600' >/dev/null 2>&1";
    sandbox.cli(&["task", "add", "Detach", "--run", detach]).ok();
    sandbox.wait_task("1", "completed");
    let daemon = || sandbox.read("daemon")?.trim().parse().ok();
    let daemon = wait_for("the daemon", daemon, Option::is_some).unwrap();
    assert!(processes::alive(daemon));

    kill(&host);

    processes::wait_gone(&[daemon]);
}

#[test]
fn nothing_outlives_a_killed_lead() {
    let sandbox = team();
    let child = spawn_stubborn(&sandbox, "ann");
    assert!(sandbox.processes().contains(&child));

    kill(&sandbox.status()["leadPid"]);

    processes::wait_gone(&sandbox.processes());
    wait_until_ended(&sandbox);
}

#[test]
fn a_crashed_program_gets_its_task_back_twice_and_is_then_dead() {
    let sandbox = team();
    for subject in ["First", "Second"] {
        sandbox.cli(&["task", "add", subject]).ok();
    }
    spawn_stubborn(&sandbox, "ann");
    for launches in 1..=3 {
        let claims = || sandbox.read("ann.claims").unwrap_or_default();
        wait_for("its claim", claims, |claims| claims.matches("First").count() == launches);
        let running = |member: &Value| member["agentPid"].is_u64() && member["state"] != "starting";
        kill(&sandbox.wait_member("ann", "to run", running)["agentPid"]);
    }

    told(&sandbox, "kept crashing");
    assert_eq!(sandbox.member("ann")["state"], "dead");
    assert_eq!(sandbox.status()["tasks"]["pending"], 2);
    assert!(!processes::alive(sandbox.read("ann.child").unwrap().trim().parse().unwrap()));
}

#[test]
fn a_crashed_claude_is_resumed_in_place_with_its_conversation_and_task() {
    let sandbox = team();
    let never = Gate::new();
    sandbox.model.script(
        "ann",
        [bash("echo half-$((20+22))"), text("...").held(&never), text("...").held(&never)],
    );
    sandbox.claude_settings(json!({"permissions": {"allow": ["Bash"]}}));
    let before = spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();
    sandbox.model.hears("ann", "half-42");
    // Claude Code saves its conversation a moment late, and can resume only what it has saved.
    let saved = || sandbox.shell("grep -rq half-42 ~/.claude/projects").run().code;
    wait_for("its transcript", saved, |code| *code == Some(0));

    kill(&before["agentPid"]);

    let resumed = sandbox.model.hears("ann", "You were restarted");
    assert!(resumed.context.matches("Paint the fence").count() >= 2, "{resumed:?}");
    assert!(resumed.context.contains("half-42"), "{resumed:?}");
    let after = sandbox.member("ann");
    assert_eq!((&after["pid"], &after["task"]), (&before["pid"], &json!("1")));
}

#[test]
fn mail_that_claude_was_killed_while_reading_is_in_its_resumed_conversation() {
    let sandbox = team();
    let agent = pid(&spawn_claude(&sandbox, "ann")["agentPid"]);
    let kill_it = computed(move |_| {
        processes::signal(agent, Signal::SIGKILL);
        text("Too late.")
    });
    sandbox.model.script("ann", [kill_it]);

    sandbox.cli(&["send", "ann", "Use the blue paint"]).ok();

    let resumed = sandbox.model.nth("ann", 1);
    assert!(resumed.context.contains("Use the blue paint"), "{resumed:?}");
}

#[test]
fn mail_is_kept_for_as_long_as_its_reader_has_not_acted_on_it() {
    let sandbox = team();
    let is_kept =
        |name| team_file(&sandbox, &format!("inboxes/{name}")).read_dir().unwrap().count() > 0;
    let gate = Gate::new();
    sandbox.model.script("ann", [text("Blue it is.").held(&gate)]);
    for name in ["ann", "bob"] {
        spawn_claude(&sandbox, name);
        sandbox.cli(&["send", name, "Use the blue paint", "--wait"]).ok();
    }

    // Bob read his later, so it is not for want of time that hers stays.
    wait_until("bob's mail to go", || !is_kept("bob"));
    assert!(is_kept("ann"));
    gate.open();
    wait_until("ann's mail to go", || !is_kept("ann"));
}

#[test]
fn mail_not_yet_acted_on_is_kept_when_its_reader_does_not_leave_as_asked() {
    let sandbox = team();
    let real = tools_dir().join("bin/claude");
    sandbox.install_script("claude", &format!("trap '' TERM HUP; {real:?} \"$@\"; sleep 600"));
    sandbox.model.script("ann", [text("Never said.").held(&Gate::new())]);
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["send", "ann", "Use the blue paint", "--wait"]).ok();

    assert_eq!(sandbox.cli(&["stop", "ann", "--force"]).json()["unread"], 1);
}

#[test]
fn a_task_that_kills_two_owners_fails() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "Poison", "--run", "kill -9 $PPID"]).ok();
    for name in ["ann", "bob"] {
        sandbox.cli(&["spawn", name, "--agent", "shell"]).run();
    }
    assert!(sandbox.wait_task("1", "failed")["result"].to_string().contains("2 owners died"));
}

#[test]
fn a_member_that_ignores_a_request_to_stop_is_reported_and_force_ends_it_whole() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "Endless"]).ok();
    let child = spawn_stubborn(&sandbox, "ann");
    sandbox.wait_task("1", "in_progress");
    let agent = pid(&sandbox.member("ann")["agentPid"]);

    assert!(sandbox.cli(&["stop", "ann", "--timeout", "0.2"]).fails(5).contains("--force"));
    sandbox.cli(&["stop", "ann", "--force"]).ok();

    assert!(!processes::alive(agent) && !processes::alive(child));
    assert_eq!(sandbox.task("1")["status"], "pending");
}

#[test]
fn idle_waiting_and_dead_members_are_told_apart() {
    let sandbox = team();
    let job = tool("Bash", json!({"command": "sleep 600", "run_in_background": true}));
    sandbox.model.script("bob", [job, text("It is running.")]);
    sandbox.cli(&["spawn", "ann", "--agent", "shell"]).ok();
    sandbox.cli(&["spawn", "bob", "--agent", "claude", "--prompt", "Start the job."]).ok();
    kill(&sandbox.cli(&["spawn", "cat", "--agent", "shell"]).json()["pid"]);
    sandbox.wait_state("bob", "waiting");

    let states = ["ann", "bob", "cat"].map(|name| sandbox.member(name)["state"].clone());
    assert_eq!(states, ["idle", "waiting", "dead"]);

    let host = &sandbox.member("bob")["pid"];
    let has_job =
        |all: &Vec<u32>| all.iter().any(|&pid| processes::command_line(pid) == "sleep 600");
    let family = wait_for("the job", || processes::descendants(pid(host)), has_job);
    kill(host);
    processes::wait_gone(&family);
}

#[test]
fn an_owner_that_forgets_its_task_is_reminded_once_and_then_the_lead_hears() {
    let sandbox = team();
    sandbox.model.script("ann", [text("I will get to it."), text("Some other day.")]);
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();

    assert!(told(&sandbox, "task 1 open").contains("Some other day."));
    sandbox.wait_state("ann", "idle");
    assert_eq!(sandbox.model.requests("ann").len(), 2);
}

#[test]
fn ten_spawns_at_once_leave_no_ghost_when_one_fails_and_one_is_killed() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux_at(sandbox.start_team("tmux")["tmuxSocket"].as_str().unwrap());
    let spawn =
        |name: &str, kind: &[&str]| sandbox.cli(&["spawn", name, "--agent"]).args(kind).spawn();
    let good: Vec<_> = (0..8).map(|number| spawn(&format!("m{number}"), &["shell"])).collect();
    let broken = spawn("broken", &["command", "--", "no-such-program"]);
    let killed = spawn("killed", &["shell"]);
    sandbox.wait_member("killed", "to be listed", Value::is_object);
    processes::signal(killed.pid(), Signal::SIGKILL);

    good.into_iter().for_each(|spawn| drop(spawn.finish().expect_code(0)));
    assert!(broken.finish().expect_code(1).stderr.contains("no-such-program"));
    sandbox.wait_member("killed", "to start", |it| it["state"] == "idle" && it["pane"].is_string());

    let status = sandbox.status();
    let living: Vec<_> =
        status["members"].as_array().unwrap().iter().filter(|m| m["state"] == "idle").collect();
    assert_eq!(living.len(), 9);
    for member in living {
        assert_eq!(tmux.pane(member["pane"].as_str().unwrap()).pid(), pid(&member["pid"]));
    }
    assert_eq!(tmux.panes().len(), 10);
}
