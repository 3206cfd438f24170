//! Mail between scripts, beside hcom, a message bus for agents that is also written in Rust.

use std::fs::File;
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use paneteam_tests::{Cmd, Sandbox, tools_dir};

use crate::table::{Samples, Table, Target};
use crate::timing::{Reader, in_turn, run, time};

const SENDS: usize = 200;
const WAITS: usize = 40;
const SENDERS: [&str; 8] = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal"];
const SENDS_EACH: usize = 40;
const OURS: usize = 0;

/// hcom, which `scripts/bench` installs.
pub fn hcom(sandbox: &Sandbox, args: &[&str]) -> Cmd {
    sandbox.command(tools_dir().join("peers/bin/hcom")).args(args)
}

pub fn measure(table: &mut Table) {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    for name in SENDERS.into_iter().chain(["reader"]) {
        sandbox.add_external(&[name]);
        hcom(&sandbox, &["start", "--as", name]).ok();
    }
    let send = |side, from: &str, words: &str| match side {
        OURS => sandbox.cli(&["send", "reader", words]).member(from),
        _ => hcom(&sandbox, &["send", "@reader", "--name", from, "--quiet", "--", words]),
    };
    let read = |side| match side {
        OURS => sandbox.cli(&["inbox", "--wait", "--json"]).member("reader"),
        _ => hcom(&sandbox, &["listen", "60", "--name", "reader", "--json"]),
    };
    let all_arrived = |side, count| {
        let mut read_so_far = 0;
        while read_so_far < count {
            read_so_far += read(side).ok().lines().count();
        }
        assert_eq!(read_so_far, count);
    };

    let [ours, theirs] = in_turn(SENDS, |side, _| run(send(side, "ann", "Hello.")).0);
    (0..2).for_each(|side| all_arrived(side, SENDS));
    table
        .row("`send`, flushed to disk", ours.clone())
        .beside("hcom", theirs)
        .target(Target::Less(3.0));
    table.row("The same", ours).beside("floor", floor(&sandbox)).target(Target::Under(4.0));

    let [ours, theirs] = in_turn(WAITS, |side, round| {
        let (mut reader, words) = (Reader::start(read(side)), format!("word-{round}"));
        thread::sleep(Duration::from_millis(60));
        let (sending, start) = (send(side, "ann", &words), Instant::now());
        let sender = Reader::start(sending);
        let took = reader.prints(&words) - start;
        [sender, reader].into_iter().for_each(Reader::finish);
        took
    });
    table
        .row("Send, until a waiting `inbox` prints it", ours)
        .beside("hcom", theirs)
        .target(Target::Less(3.0));

    let total = SENDERS.len() * SENDS_EACH;
    let crowd = |side| {
        let keep_sending =
            |from| (0..SENDS_EACH).for_each(|_| drop(run(send(side, from, "Hello."))));
        let took = time(|| {
            thread::scope(|scope| {
                SENDERS.map(|from| scope.spawn(move || keep_sending(from))).map(drop)
            });
        });
        all_arrived(side, total);
        total as f64 / took.as_secs_f64()
    };
    let rates: Vec<_> = (0..3).map(|_| [0, 1].map(crowd)).collect();
    let [ours, theirs] =
        [0, 1].map(|side| Samples::new("a second", rates.iter().map(|it| it[side])));
    table.row("Eight senders at once", ours).beside("hcom", theirs).target(Target::More(3.0));
}

/// What any flushed send costs: starting a program that does nothing, and one flushed append.
fn floor(sandbox: &Sandbox) -> Samples {
    let mut file = File::create(sandbox.root().join("floor")).expect("a file");
    let mut append = || file.write_all(&[b' '; 600]).and_then(|()| file.sync_data()).expect("room");
    (0..SENDS).map(|_| run(sandbox.command("/usr/bin/true")).0 + time(&mut append)).collect()
}
