//! `send` and `inbox`.

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Value, assert_has, assert_keys, json, wait_until};

use super::team_of;

fn each<'a>(messages: &'a [Value], key: &str) -> Vec<&'a str> {
    messages.iter().map(|message| message[key].as_str().unwrap()).collect()
}

#[test]
fn text_arrives_as_it_was_sent_from_an_argument_or_standard_input() {
    let sandbox = team_of(&["ann", "bob"]);
    let awkward = "two\nlines, $(ls) 'é' \x1b[2J";
    let sent = sandbox.cli(&["send", "@Ann", "-"]).stdin(awkward).member("bob").json();
    assert_keys(&sent, "id from to text summary timestamp replyTo");
    let id = sent["id"].as_str().unwrap();
    sandbox.cli(&["send", "ann", "- a list", "--summary", "List", "--reply-to", id]).ok();

    let read = sandbox.cli(&["inbox"]).member("ann").json_lines();
    assert_eq!(each(&read, "text"), [awkward, "- a list"]);
    assert_eq!(each(&read, "from"), ["bob", "user"]);
    assert_eq!((&read[0], &read[1]["replyTo"]), (&sent, &sent["id"]));
    assert_eq!(sandbox.cli(&["inbox"]).member("ann").ok(), "");

    sandbox.cli(&["send", "ann", awkward]).ok();
    assert!(!sandbox.cli(&["inbox"]).member("ann").ok().contains('\x1b'));
    sandbox.cli(&["send", "ann", " "]).fails(2);
    sandbox.cli(&["send", "ann"]).fails(2);
    sandbox.cli(&["send", "ann", "-"]).stdin([0xff]).fails(2);
}

#[test]
fn a_broadcast_skips_its_sender_and_mail_to_one_who_left_is_kept_with_a_warning() {
    let sandbox = team_of(&["ann", "bob", "cy"]);
    let sent = sandbox.cli(&["send", "--all", "News."]).member("ann").json();
    assert_eq!(each(sent.as_array().unwrap(), "to"), ["bob", "cy"]);

    sandbox.cli(&["spawn", "hosted", "--agent", "shell"]).ok();
    assert_has(&sandbox.cli(&["inbox"]).member("hosted").fails(4), &["delivered by its host"]);

    sandbox.cli(&["stop", "cy"]).ok();
    let late = sandbox.cli(&["send", "cy", "Later."]).run().expect_code(0);
    assert_has(&late.stderr, &["warning", "cy is stopped"]);
    assert_eq!(sandbox.member("cy")["unread"], 2);
}

#[test]
fn a_misspelt_reader_is_an_error_that_lists_the_members_and_makes_no_mailbox() {
    let sandbox = team_of(&["reviewer", "builder"]);
    let error = sandbox.cli(&["send", "reveiwer", "Hello."]).json_error(3);
    assert_has(&error.to_string(), &["reveiwer", "reviewer", "builder"]);
    assert_eq!(sandbox.shell(r#"find "$PANETEAM_HOME" -name 'reveiwer*'"#).ok(), "");
    sandbox.cli(&["send", "builder", "Hello."]).member("stranger").fails(3);

    for alias in ["lead", "team-lead", "@Lead"] {
        sandbox.cli(&["send", alias, alias]).member("builder").ok();
    }
    assert_eq!(each(&sandbox.cli(&["inbox"]).json_lines(), "text"), ["lead", "team-lead", "@Lead"]);
}

#[test]
fn sender_and_reader_can_each_wait_for_the_other() {
    let sandbox = team_of(&["ann"]);
    sandbox.cli(&["inbox", "--wait", "--timeout", "0.1"]).member("ann").fails(5);
    let late = sandbox.cli(&["send", "ann", "First.", "--wait", "--timeout", "0.1"]).fails(5);
    assert_has(&late, &["is kept"]);

    let follower = sandbox.cli(&["inbox", "--follow"]).member("ann").spawn();
    assert_has(&sandbox.cli(&["send", "ann", "Second.", "--wait"]).ok(), &["delivered to ann"]);
    assert_eq!(follower.wait_for("Second."), "[1] user: First.\n[2] user: Second.\n");

    let waiter = sandbox.cli(&["inbox", "--wait"]).spawn();
    sandbox.cli(&["send", "lead", "Third."]).member("ann").ok();
    assert_has(&waiter.finish().expect_code(0).stdout, &["ann: Third."]);
}

#[test]
fn mail_that_could_not_be_printed_is_still_unread() {
    let sandbox = team_of(&["ann"]);
    // More than a pipe holds, so a reader that takes one byte leaves `inbox` in mid-write.
    let long = "x".repeat(300_000);
    sandbox.cli(&["send", "ann", "-"]).stdin(&*long).ok();

    if cfg!(target_os = "linux") {
        assert_has(&sandbox.shell("paneteam inbox >/dev/full").member("ann").fails(1), &["print"]);
    }
    sandbox.shell("set -o pipefail; paneteam inbox | head -c 1").member("ann").fails(1);
    let stall = "exec paneteam inbox > >(head -c 1 >begun; exec sleep 600)";
    let reader = sandbox.shell(stall).member("ann").spawn();
    wait_until("the printing to begin", || sandbox.read("begun").is_some_and(|it| !it.is_empty()));
    processes::signal(reader.pid(), Signal::SIGKILL);

    assert_eq!(sandbox.cli(&["inbox"]).member("ann").json()["text"], json!(long));
    assert_eq!(sandbox.member("ann")["unread"], 0);
}

#[test]
fn a_member_that_shows_a_peers_launch_line_keeps_its_own_name_and_mail() {
    let sandbox = team_of(&[]);
    let spawn = |name, script| {
        sandbox.cli(&["spawn", name, "--agent", "command", "--", "bash", "-c", script]).json()
    };
    let host = spawn("ann", "exec sleep 600")["pid"].as_u64().unwrap();
    sandbox.write("line", processes::command_line(host.try_into().unwrap()));
    sandbox.cli(&["send", "ann", "For ann."]).ok();

    let script = "cat line; echo PANETEAM_MEMBER=ann; PANETEAM_MEMBER=ann paneteam inbox; \
                  paneteam send lead \"exit $?, mail [$(paneteam inbox)]\"; exec sleep 600";
    spawn("bob", script);

    let told = sandbox.cli(&["inbox", "--wait"]).json();
    assert_eq!((&told["from"], &told["text"]), (&json!("bob"), &json!("exit 4, mail []")));
    assert_eq!(sandbox.member("ann")["unread"], 1);
}
