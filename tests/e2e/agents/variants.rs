//! Agents that are not run the usual way, or do not behave the usual way.

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Sandbox, tools_dir};

use super::{team_with_alice, tell};

#[test]
fn a_variant_runs_with_its_own_program_arguments_and_environment() {
    let sandbox = Sandbox::new();
    let second = sandbox.home().join("second-account");
    let usual = sandbox.read(sandbox.home().join(".codex/config.toml")).unwrap();
    sandbox.write(
        second.join("config.toml"),
        format!("developer_instructions = 'Bill it to work.'\n{usual}"),
    );
    sandbox.install_script("wrapper", r#"echo "$1" >>"$HOME/wrapped"; exec codex "$@""#);
    let config = format!(
        "[agents.work]\nkind = 'codex'\nprogram = 'wrapper'\nargs = ['--model', 'own-model']\nenv.CODEX_HOME = {second:?}"
    );
    sandbox.write(sandbox.home().join(".config/paneteam/config.toml"), config);
    team_with_alice(&sandbox, "work", &[]);

    let request = tell(&sandbox, "Hello there.");

    assert!(request.context.contains("Bill it to work."));
    assert_eq!(request.body["model"], "own-model");
    assert_eq!(sandbox.member("alice")["agent"], "work");
    assert!(
        sandbox.read(sandbox.home().join("wrapped")).unwrap().starts_with("app-server\n--remote")
    );
}

#[test]
fn a_codex_that_has_changed_says_so_and_its_mail_waits_for_one_that_works() {
    let sandbox = Sandbox::new();
    let real = tools_dir().join("bin/codex");
    sandbox.install_script("codex", "echo \"error: unrecognized subcommand '$1'\" >&2; exit 2");
    sandbox.start_team("headless");

    let spawn = ["spawn", "alice", "--agent", "codex", "--prompt", "Review the parser."];
    let complaint = sandbox.cli(&spawn).fails(1);
    for words in
        ["unrecognized subcommand", "did not behave as paneteam expects", "paneteam doctor"]
    {
        assert!(complaint.contains(words), "{complaint}");
    }

    // This one starts, but would let edits go unguarded.
    sandbox.install_script("codex", &format!("exec {real:?} \"$@\" --disable hooks"));
    sandbox.cli(&["restart", "alice"]).ok();
    let blocked = sandbox.wait_state("alice", "blocked");
    assert!(blocked["detail"].as_str().unwrap().contains("will not run the hook"), "{blocked}");
    assert_eq!(blocked["unread"], 1);
    assert!(sandbox.model.requests("alice").is_empty());

    sandbox.install_script("codex", &format!("exec {real:?} \"$@\""));
    sandbox.cli(&["restart", "alice"]).ok();
    sandbox.model.hears("alice", "Review the parser.");
}

#[test]
fn codex_comes_back_when_its_server_dies_but_not_after_ctrl_c() {
    let sandbox = Sandbox::new();
    team_with_alice(&sandbox, "codex", &[]);
    tell(&sandbox, "remember the heron");
    let before = sandbox.wait_state("alice", "idle");
    let own = processes::descendants(before["pid"].as_u64().unwrap() as u32);
    let server = own.iter().find(|&&pid| processes::command_line(pid).contains(" app-server "));

    processes::signal(*server.unwrap(), Signal::SIGKILL);

    processes::wait_gone(&own);
    assert!(tell(&sandbox, "are you there").context.contains("remember the heron"));

    // A second Ctrl-C reaches Codex as this signal, since the first has given the terminal back.
    let interface = sandbox.wait_state("alice", "idle")["agentPid"].as_u64().unwrap() as u32;
    processes::signal(interface, Signal::SIGINT);
    sandbox.wait_state("alice", "stopped");
}

#[test]
fn what_an_agent_cannot_do_is_refused_with_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    let spawn = |line: &str| {
        sandbox.cli(&["spawn", "alice", "--agent"]).args(&line.split(' ').collect::<Vec<_>>())
    };

    for line in [
        "shell --plan",
        "shell --model big",
        "external --effort high",
        "command --permission-mode plan -- cat",
    ] {
        assert!(spawn(line).fails(4).contains("leave out the"), "{line}");
    }
    assert_eq!(sandbox.status()["members"].as_array().unwrap().len(), 0);
    for (line, remedy) in [
        ("claude -- --bare", "leave that option out"),
        ("codex -- --cloud", "drop --cloud"),
        ("opencode -- --pure", "drop --pure"),
        ("opencode --model sonnet", "provider/model"),
    ] {
        let complaint = spawn(line).fails(1);
        assert!(complaint.contains(remedy), "{complaint}");
    }
}
