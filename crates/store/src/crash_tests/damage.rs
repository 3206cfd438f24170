//! Any one file is mangled or deleted, with or without a journal and a reboot.

use std::sync::LazyLock;

use paneteam_mangle::{damage, seeded};
use proptest::prelude::*;
use proptest::sample::Index;

use super::power_cuts::{Files, files_under, home_with};
use super::*;

fn bob() -> Name {
    "bob".parse().unwrap()
}

/// The files of a team that has every kind of record, before and after a checkpoint.
static TEAMS: LazyLock<[Files; 2]> = LazyLock::new(|| {
    let (home, store) = founded();
    WORK[..5].iter().for_each(|work| work(&store).unwrap());
    let stock = |team: &mut Team| {
        let spec = MemberSpec { agent: Some("claude".into()), ..MemberSpec::new(bob()) };
        team.spawn(&Name::person(), &[spec])?;
        team.hosts_to_start(|| "mark".into())?;
        team.signal(&bob(), &Signal::Ready)?;
        team.send(&bob(), &ann(), &Outgoing::new("[DECISION] green"))?;
        team.send(&ann(), &bob(), &Outgoing { expect_reply: true, ..Outgoing::new("why?") })?;
        let unapproved = TaskDraft { verify: Some("make".into()), ..task("e", &[]) };
        team.add_tasks(&bob(), &[unapproved], true).map(drop)
    };
    store.transact(stock).unwrap();
    let with_journal = files_under(home.path(), home.path());
    store.checkpoint().unwrap();
    [with_journal, files_under(home.path(), home.path())]
});

/// What a team goes on to do. None of it reads mail or deletes a task.
const LATER: [fn(&mut Team) -> Result<()>; 12] = [
    |team| team.send(&Name::person(), &ann(), &Outgoing::new("later")).map(drop),
    |team| team.add_tasks(&Name::person(), &[task("later", &[])], true).map(drop),
    |team| team.orders(&bob(), Wants::Everything).map(drop),
    |team| prose::reminder_of_team(team, &bob()).map(drop),
    |team| {
        let total = Usage { input_tokens: 5, ..Usage::default() };
        team.signal(&bob(), &Signal::Used { session: "s".into(), total })
    },
    |team| team.signal(&bob(), &Signal::Limited("429".into())),
    |team| {
        team.answer(&Name::person(), ApprovalId(1), &Answer { approve: true, text: None }).map(drop)
    },
    |team| team.agent_crashed(&bob(), "signal 9").map(drop),
    |team| team.host_gone(&bob()),
    |team| {
        let id = team.claim(&ann(), None)?.id;
        team.complete(&ann(), id, None).map(drop)
    },
    |team| team.outlook().map(drop),
    |team| team.open_team(Mode::Headless, 1, None),
];

/// What a message or task file says, which nothing in [`LATER`] changes.
fn words(bytes: &[u8]) -> Option<String> {
    let record: serde_json::Value = serde_json::from_slice(bytes).ok()?;
    record["subject"].as_str().or(record["text"].as_str()).map(str::to_owned)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn damage_to_one_file_stops_nothing_and_spreads_to_no_other(
        checkpointed: bool,
        reboots: bool,
        victim: Index,
        damage in proptest::option::weighted(0.9, damage()),
    ) {
        let good = &TEAMS[usize::from(checkpointed)];
        let (victim, content) = good.iter().nth(victim.index(good.len())).unwrap();
        let home = home_with(good);
        if reboots {
            fs::write(store_in(home.path()).layout.lock(), "another boot").unwrap();
        }
        let damaged = damage.map(|damage| damage.done_to(content));
        match &damaged {
            Some(damaged) => fs::write(home.path().join(victim), damaged).unwrap(),
            None => fs::remove_file(home.path().join(victim)).unwrap(),
        }
        let case = format!("{victim:?} as {:?}", damaged.as_deref().map(String::from_utf8_lossy));

        let store = match Store::open(Home::at(home.path()).unwrap().team(&"t".parse().unwrap())) {
            Err(error) if error.message.contains("is stored in format") => return Ok(()),
            opened => opened.unwrap(),
        };
        for rule in LATER {
            // Well-formed damage can rename a member or finish a task, so a rule may be refused.
            if let Err(error) = store.transact(rule) {
                prop_assert_ne!(error.kind, ErrorKind::Failed, "{}: {}", error, case);
            }
        }
        let mut log = EventReader::from_start(&store.layout);
        while log.next_event().unwrap().is_some() {}

        let now = files_under(home.path(), home.path());
        for (path, content) in good.iter().filter(|(path, _)| *path != victim) {
            let said = now.get(path).and_then(|content| words(content));
            prop_assert!(words(content).is_none_or(|words| said == Some(words)), "{:?}: {}", path, case);
        }
    }
}

#[test]
fn a_lost_index_counter_or_member_record_loses_no_task_result_or_message() {
    for (files, record) in TEAMS.iter().flat_map(|files| {
        ["board.json", "sequence.json", "members/ann.json"].map(|record| (files, record))
    }) {
        for remains in [None, Some(""), Some("1"), Some("1\n"), Some("{\"lastId\":")] {
            let outcome = |is_damaged: bool| {
                let home = home_with(files);
                let store = store_in(home.path());
                let path = store.layout.dir.join(record);
                match remains {
                    _ if !is_damaged => {}
                    Some(remains) => fs::write(path, remains).unwrap(),
                    None => fs::remove_file(path).unwrap(),
                }
                store.transact(|team| team.presence(&ann())).unwrap();
                LATER[..2].iter().for_each(|rule| store.transact(rule).unwrap());
                store.transact(tasks_and_mail).unwrap()
            };
            assert_eq!(outcome(true), outcome(false), "{record} as {remains:?}");
        }
    }
}

fn tasks_and_mail(team: &mut Team) -> Result<(Board, State, Vec<String>)> {
    let mut texts = Vec::new();
    for mailbox in [ann(), bob()] {
        for letter in team.unread(&mailbox)? {
            texts.extend(team.open(&mailbox, letter)?.map(|message| message.text.clone()));
        }
    }
    let mut board = Board::clone(&*team.board()?);
    board.ready.sort_by_key(|queue| queue.tasks.first());
    Ok((board, team.presence(&ann())?.state, texts))
}

#[test]
fn a_journal_line_with_one_wrong_letter_is_reported_and_spoils_no_file() {
    let home = home_with(&TEAMS[0]);
    let store = store_in(home.path());
    let journal = store.layout.dir.join("journal.jsonl");
    let damaged = fs::read_to_string(&journal).unwrap().replacen("first", "fyrst", 1);
    fs::write(journal, &damaged).unwrap();
    fs::write(store.layout.lock(), "another boot").unwrap();

    let told = contents(&store).join("\n");

    let copy = fs::read_dir(store.layout.dir.join("damaged")).unwrap().next().unwrap().unwrap();
    assert_eq!(fs::read_to_string(copy.path()).unwrap(), damaged);
    assert!(told.contains(copy.path().to_str().unwrap()) && told.contains("first"), "{told}");
}

#[test]
fn a_team_that_no_lead_process_tends_keeps_its_journal_and_log_bounded() {
    let (_home, store) = founded();
    let grow = |name: &str, length: u64| {
        let file = fs::File::options().append(true).open(store.layout.dir.join(name)).unwrap();
        file.set_len(length).unwrap();
    };
    grow("events.jsonl", 33 << 20);
    grow("journal.jsonl", 65 << 20);
    let mark = fs::read_to_string(store.layout.lock()).unwrap();
    fs::write(store.layout.lock(), format!("{}{:20}\n", &mark[..40], 65 << 20)).unwrap();

    send(&store, "first").unwrap();
    send(&store, "second").unwrap();

    let length = |name| store.layout.dir.join(name).metadata().map_or(0, |found| found.len());
    assert!(length("journal.jsonl") + length("journal.1.jsonl") + length("events.jsonl") < 4096);
    assert!(length("events.1.jsonl") > 33 << 20);
    assert_eq!(store.transact(|team| team.unread(&ann())).unwrap().len(), 2);
}
