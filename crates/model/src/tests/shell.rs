//! The reading of shell lines, checked against a real bash that has no program to run.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use paneteam_mangle::{damage, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::shell::{aims_at, only_looks};

/// Each stand-in leaves a file where the real program would change something.
const STAND_INS: &str = r#"
PATH=/nonexistent
ls() { :; }
rm() { : >changed; }
find() { for word; do [ "$word" != -delete ] || rm; done; }
git() { [ "$1" != -C ] || shift 2; [ "$1" != push ] || rm; }
eval "$1"
wait"#;

/// Lines in which only the quoting or spacing at each `%` decides whether something changes.
const FRAMES: &[&str] = &[
    "ls %; rm a; %",
    "ls %\nrm a\n%",
    "ls %#%\nrm a\n%",
    "ls %$%(rm a)%",
    "ls %`rm a`%",
    "ls %<%(rm a)%",
    "ls %>%a%",
    "ls 2%>%&%1%",
    "find . %-del%ete%",
    "find . %{%-delete,%}",
    "git -C % log push",
    "git -C %3%>&1 log push",
    "git -C %2%>&1 push log",
    "git -C <%3%>&1 log push",
    "git -C >&1%2%>&1 log push",
];
/// No slash or dot is among these, so a line that is misjudged still stays in its directory.
const FILLERS: &[&str] =
    &[" ", "\n", "\\", "\\\n", "'", "\"", "#", "$", "&", "|", ";", "<", ">", "@", "a", "\t", "\r"];

fn line() -> impl Strategy<Value = String> {
    // Quotes and continued lines hide the most, so they come more often.
    let filler = prop_oneof![select(FILLERS), select(&["'", "\"", "\\\n"][..])];
    (select(FRAMES), vec(vec(filler, 0..3), 5)).prop_map(|(frame, fillers)| {
        fillers.iter().fold(frame.into(), |line: String, it| line.replacen('%', &it.concat(), 1))
    })
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn a_line_that_is_taken_for_looking_changes_nothing_in_bash(line in line()) {
        if only_looks(&line) {
            let dir = tempfile::tempdir().unwrap();
            let mut bash = Command::new("/bin/bash");
            bash.args(["--norc", "-c", STAND_INS, "bash", &line]).env_clear().current_dir(&dir);
            bash.stdin(Stdio::null()).output().unwrap();
            prop_assert_eq!(fs::read_dir(&dir).unwrap().count(), 0, "{:?}", line);
        }
    }

    #[test]
    fn a_removal_on_the_line_before_is_seen_whatever_follows(line in line(), damage in damage()) {
        let rest = String::from_utf8_lossy(&damage.done_to(line.as_bytes())).into_owned();
        let line = format!("rm a.rs\n{rest}");
        prop_assert!(!only_looks(&line) && aims_at(&line, Path::new("a.rs")));
    }
}
