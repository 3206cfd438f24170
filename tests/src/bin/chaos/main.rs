//! Kills a working team's agents, hosts and lead at random, and checks from outside that no
//! acknowledged message is lost, no task has two live owners, no dependency is broken and no
//! process is orphaned. The seed fixes the graph and the dice, but not the timing.

mod driver;
mod evidence;
mod teammate;

use std::io::Write;

use clap::Parser;

#[derive(Parser)]
#[command(about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(flatten)]
    plan: Plan,
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(clap::Args, Clone, Copy)]
struct Plan {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// One in four is a shell teammate; the others pull their own tasks and mail
    #[arg(long, default_value_t = 16)]
    members: usize,
    #[arg(long, default_value_t = 1000)]
    tasks: usize,
    /// The least that are sent: a task that is done again sends its share again
    #[arg(long, default_value_t = 20_000)]
    messages: usize,
    #[arg(long, default_value_t = 500)]
    kills: usize,
}

/// The parts that this program plays inside the team.
#[derive(clap::Subcommand)]
enum Part {
    #[command(hide = true)]
    Member,
    #[command(hide = true)]
    Work { readers: usize, messages: usize, blockers: Vec<String> },
}

fn main() -> std::io::Result<()> {
    let Arguments { plan, part } = Arguments::parse();
    match part {
        Some(Part::Member) => teammate::pull(),
        Some(Part::Work { readers, messages, blockers }) => {
            teammate::work(readers, messages, &blockers)
        }
        None => writeln!(std::io::stdout(), "{:#}", driver::run(plan)),
    }
}
