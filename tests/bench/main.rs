//! Times paneteam beside its alternatives and prints Markdown. Run it through `scripts/bench`.
//!
//! A group is one file with one function, listed in [`GROUPS`]. It adds rows to a
//! [`Table`], and panics if the work that it timed did not really happen.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "the tables are its output")]

mod commands;
mod contenders;
mod fixtures;
mod graph;
mod handover;
mod history;
mod host;
mod native;
mod screen;
mod stand_in;
mod swarm;
mod sweep;
mod table;
mod timing;
mod views;
mod worktrees;

use std::process::ExitCode;
use std::time::Instant;
use std::{env, thread};

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use table::Table;

/// Its name on the command line, its heading, and what measures it.
type Group = (&'static str, &'static str, fn(&mut Table));

const GROUPS: &[Group] = &[
    ("graph", "The six-task graph", graph::measure),
    ("handover", "How soon work changes hands", handover::measure),
    ("commands", "Mail from the command line", commands::measure),
    ("host", "What a host adds", host::measure),
    ("views", "The dashboard and in-process mode", views::measure),
    ("history", "A team with a long history", history::measure),
    ("swarm", "Many small tasks", swarm::measure),
    ("worktrees", "Worktrees in a repository of 10,000 files", worktrees::measure),
    ("every-command", "Every command", sweep::commands),
    ("every-tool", "Every tool", sweep::tools),
    ("every-mode", "Every display mode", sweep::modes),
    ("every-agent", "Every agent", sweep::agents),
];

fn main() -> ExitCode {
    let chosen: Vec<String> = env::args().skip(1).collect();
    if let Some(unknown) = chosen.iter().find(|name| GROUPS.iter().all(|group| group.0 != *name)) {
        eprintln!("no group is called {unknown}\nusage: scripts/bench [GROUP]...");
        GROUPS.iter().for_each(|(name, heading, _)| eprintln!("  {name:15} {heading}"));
        return ExitCode::from(2);
    }
    println!("{}", machine());
    let mut outcome = ExitCode::SUCCESS;
    for &(name, heading, measure) in GROUPS {
        if !chosen.is_empty() && !chosen.iter().any(|chosen| chosen == name) {
            continue;
        }
        let (start, mut table) = (Instant::now(), Table::default());
        // On a thread, so that a group that fails costs no other its figures.
        let finished = thread::scope(|scope| scope.spawn(|| measure(&mut table)).join().is_ok());
        let load = System::load_average().map_or(f64::NAN, |load| load.one);
        let took = start.elapsed().as_secs();
        println!("\n### {heading}\n\n`scripts/bench {name}` ({took} s, load {load:.1})\n\n{table}");
        if !finished {
            println!("**This group failed before its end.**");
            outcome = ExitCode::FAILURE;
        }
    }
    outcome
}

fn machine() -> String {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted).expect("the hardware");
    format!(
        "Machine: {} cores of {}, {} GiB, {}.",
        thread::available_parallelism().map_or(1, usize::from),
        system.cpus().first().map_or("an unknown processor", |cpu| cpu.brand().trim()),
        system.total_memory().div_ceil(1 << 30),
        System::kernel_long_version().unwrap_or_default(),
    )
}
