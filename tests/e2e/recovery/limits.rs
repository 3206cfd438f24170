//! Up to each stated limit things work, and past it they are refused with nothing changed.

use paneteam_tests::json;

use super::*;

const MIB: usize = 1 << 20;

#[test]
fn a_message_of_one_mebibyte_arrives_whole_and_an_endless_one_is_refused() {
    let sandbox = team();
    sandbox.add_external(&["eve"]);

    sandbox.cli(&["send", "eve", "-"]).stdin("x".repeat(MIB)).ok();
    assert!(sandbox.shell("yes | paneteam send eve -").fails(4).contains("limit of 1048576 bytes"));

    assert_eq!(mail_of(&sandbox, "eve").iter().map(String::len).collect::<Vec<_>>(), [MIB]);
}

#[test]
fn the_sixty_fifth_member_is_refused_until_one_stops() {
    let sandbox = team();
    for number in 0..64 {
        sandbox.add_external(&[&format!("m{number}")]);
    }

    assert!(sandbox.cli(&["spawn", "extra", "--agent", "external"]).fails(4).contains("64"));
    sandbox.cli(&["stop", "m0"]).ok();
    sandbox.add_external(&["extra"]);
}

#[test]
fn a_team_file_of_too_many_tasks_is_refused_and_leaves_no_team() {
    let sandbox = Sandbox::new();
    let tasks = "[[task]]\nsubject = 'x'\nrun = 'true'\n".repeat(100_001);
    sandbox.write("team.toml", format!("[[teammate]]\nname = 'ann'\nagent = 'shell'\n{tasks}"));

    let refusal = sandbox.cli(&["run", "team.toml"]).run();

    assert!(
        refusal.code != Some(0) && refusal.stderr.replace(',', "").contains("100000"),
        "{refusal:?}"
    );
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
}

#[test]
fn a_backlog_of_ten_thousand_reaches_claude_in_bounded_parts_with_none_lost() {
    const BACKLOG: usize = 10_000;
    let sandbox = team();
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["stop"]).ok();
    let first = sandbox.cli(&["send", "ann", "Copied", "--summary", "Notes"]).json();
    let first: usize = first["id"].as_str().unwrap().parse().unwrap();
    // Copied rather than sent, which would take ten thousand processes.
    let path = |id| team_file(&sandbox, &format!("inboxes/ann/{id:013}.json"));
    let mut message: Value = serde_json::from_str(&sandbox.read(path(first)).unwrap()).unwrap();
    for number in 0..BACKLOG {
        (message["id"], message["text"]) =
            (json!((first + number).to_string()), json!(format!("note {number};")));
        sandbox.write(path(first + number), message.to_string());
    }
    sandbox.write(team_file(&sandbox, "sequence.json"), (first + BACKLOG).to_string());

    sandbox.cli(&["resume", "--detach"]).ok();
    sandbox.model.hears("ann", &format!("note {};", BACKLOG - 1));

    let mut heard = Vec::new();
    for request in sandbox.model.requests("ann") {
        let notes = request
            .new_text
            .split("note ")
            .filter_map(|rest| rest.split_once(';')?.0.parse::<usize>().ok());
        heard.extend(notes);
        // Beside a part of at most 48 KiB, a request has the agent's own additions.
        assert!(request.new_text.len() < 128 << 10, "{} bytes at once", request.new_text.len());
    }
    assert_eq!(heard, (0..BACKLOG).collect::<Vec<_>>());
}
