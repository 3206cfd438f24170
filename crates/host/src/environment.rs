//! A member's environment: the lead's, but for what describes the pane it is shown in.

use std::env;
use std::ffi::OsStr;

use paneteam_ops::wire::Commission;
use paneteam_ops::{MEMBER_VARIABLE, TEAM_VARIABLE};
use paneteam_process::MARK;
use paneteam_store::Home;

const OF_THE_PANE: [&str; 10] = [
    "TERM",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "TERM_SESSION_ID",
    "ITERM_SESSION_ID",
    "COLORTERM",
    "TMUX",
    "TMUX_PANE",
    "LINES",
    "COLUMNS",
];

/// Makes the member's environment this process's own, so that agent, gates and git all inherit it.
#[expect(unsafe_code, reason = "changing the environment")]
pub fn adopt(commission: &Commission) {
    let of_the_pane = |name: &OsStr| OF_THE_PANE.iter().any(|own| name == *own);
    let settable = |name: &OsStr| !name.is_empty() && !name.as_encoded_bytes().contains(&b'=');
    let Commission { home, team, member, mark, env: inherited, .. } = commission;
    // SAFETY: `run` calls this while the process has one thread.
    unsafe {
        for (name, _) in env::vars_os().filter(|(name, _)| settable(name) && !of_the_pane(name)) {
            env::remove_var(name);
        }
        for (name, value) in
            inherited.iter().filter(|(name, _)| settable(name) && !of_the_pane(name))
        {
            env::set_var(name, value);
        }
        env::remove_var("PWD");
        env::set_var(Home::VARIABLE, home);
        env::set_var(TEAM_VARIABLE, team.as_str());
        env::set_var(MEMBER_VARIABLE, member.as_str());
        env::set_var(MARK, mark);
    }
    paneteam_process::tree::brand(mark);
}
