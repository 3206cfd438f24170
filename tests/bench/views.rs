//! The dashboard and in-process mode, under load.

use std::thread;
use std::time::{Duration, Instant};

use paneteam_tests::{Sandbox, json};

use crate::fixtures;
use crate::screen::Screen;
use crate::stand_in;
use crate::table::{Table, Target};
use crate::timing::{in_turn, run};

const SAMPLES: usize = 200;
const TASKS: usize = 10_000;
/// Prints coloured lines that all differ, as fast as its terminal takes them.
const FLOOD: &str = "\x1b[32mflooding\x1b[m the screen with line %.0f of many";

pub fn measure(table: &mut Table) {
    echo_under_flood(table);
    large_dashboard(table);
}

fn echo_under_flood(table: &mut Table) {
    let sandbox = Sandbox::new();
    stand_in::install(&sandbox);
    let team = sandbox.cli(&["claude", "--teammate-mode", "in-process"]);
    let mut screens =
        [team, sandbox.command("claude")].map(|command| Screen::of_stand_in(&sandbox, command));
    run(sandbox.cli(&["spawn", "loud", "--agent", "command", "--", "seq", "-f", FLOOD, "1e12"]));
    let mut echoes = |view: &str, screens: &mut [Screen; 2]| {
        let [ours, bare] = in_turn(SAMPLES, |side, round| {
            // Long enough for a frame of the flood to fall between two keys.
            thread::sleep(Duration::from_millis(11));
            screens[side].echo(round)
        });
        assert!(sandbox.cli(&["peek", "loud"]).ok().contains("flooding the screen"));
        table
            .row(format!("In-process keystroke echo while a teammate floods {view}"), ours)
            .beside("no paneteam", bare)
            .target(Target::Adds(5.0));
    };
    echoes("out of view", &mut screens);
    screens[0].press("\x1bOR");
    screens[0].shows("flooding the screen");
    echoes("beside it in the grid", &mut screens);
}

fn large_dashboard(table: &mut Table) {
    let sandbox = fixtures::team();
    fixtures::add_crowd(&sandbox);
    let mut ann = sandbox.mcp("ann");
    fixtures::add_tasks(&mut ann, TASKS);
    let open = || {
        let start = Instant::now();
        let mut screen = Screen::open(sandbox.cli(&["watch"]));
        (screen.shows(&format!("0/{TASKS} tasks")) - start, screen)
    };
    let size = "50 members and 10,000 tasks";
    table.row(format!("`watch` opens on {size}"), (0..5).map(|_| open().0).collect());

    let (_, mut screen) = open();
    let keys = ["\t", "\x1b[Z"].into_iter().zip(["o assign", "m message"]).cycle().take(SAMPLES);
    let moves = keys.map(|(key, shown)| {
        let start = Instant::now();
        screen.press(key);
        screen.shows(shown) - start
    });
    table.row("A key there, until it shows", moves.collect()).target(Target::Under(16.0));

    let changes = (0..20).map(|round| {
        thread::sleep(Duration::from_millis(150));
        let (subject, start) = (format!("Renamed {round}."), Instant::now());
        ann.call("TaskUpdate", json!({"taskId": "1", "subject": subject}));
        screen.shows(&subject) - start
    });
    table.row("A change to a task there, until it shows", changes.collect());
}
