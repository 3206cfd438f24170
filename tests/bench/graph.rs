//! Three teammates work the six-task graph, from the lead's first request until all have stopped.

use std::sync::Arc;
use std::time::Duration;

use paneteam_tests::{LEAD, Part, Request, SIDE, Sandbox, bash, wait_until};

use crate::contenders::{ALL_DONE, Contender, Job, Paneteam, Step};
use crate::native::{self, Native};
use crate::table::{Samples, Table, Target};

const RUNS: usize = 3;
/// An interface; three providers; a migration; the tests.
const BLOCKERS: [&[usize]; 6] = [&[], &[1], &[1], &[1], &[2, 3, 4], &[5]];
const WORK: &str = "sleep 2";
/// Four tasks lie on the longest path.
const WORK_ITSELF: Duration = Duration::from_secs(8);

struct Run {
    /// Every request but those that do a task's work.
    coordination: Vec<Arc<Request>>,
    beyond_work: Duration,
    whole: Duration,
}

pub fn measure(table: &mut Table) {
    let runs: Vec<_> = (0..RUNS).map(|_| [run(&Paneteam), run(&Native)]).collect();
    let mut row = |measure, unit, figure: fn(&Run) -> f64, target| {
        let side = |side: usize| Samples::new(unit, runs.iter().map(|pair| figure(&pair[side])));
        let row = table.row(measure, side(0)).beside(native::NAME, side(1));
        Option::into_iter(target).for_each(|target| row.target(target));
    };
    let requests = |run: &Run| run.coordination.len() as f64;
    let tokens = |run: &Run| run.coordination.iter().map(|it| it.input_tokens as f64 / 1e3).sum();
    row("Model requests spent on coordination", "requests", requests, Some(Target::Less(3.5)));
    row("Their input", "k tokens", tokens, Some(Target::Less(4.0)));
    let beyond_work = |run: &Run| run.beyond_work.as_secs_f64();
    row("First task to last, beyond the work itself", "s", beyond_work, Some(Target::Less(5.0)));
    row("Start to stopped, with 8 s of work", "s", |run| run.whole.as_secs_f64(), None);
}

fn run(contender: &dyn Contender) -> Run {
    let sandbox = Sandbox::new();
    let steps = BLOCKERS.map(|blockers| Step { blockers: blockers.to_vec(), owner: None });
    let members = &["ann", "bob", "cy"];
    let job = Job { members, steps: steps.into(), work: Some(bash(WORK)), rests: false };
    contender.script(&sandbox, &job);
    let lead = contender.start(&sandbox, "Refactor the notifications with three teammates.");
    let end = sandbox.model.wait(LEAD, |request| request.reply() == [Part::Text(ALL_DONE.into())]);
    wait_until("the teammates' panes to close", || lead.tmux.panes().len() == 1);

    let requests = sandbox.model.all_requests().into_iter().filter(|it| it.agent != SIDE);
    let (working, coordination): (Vec<_>, Vec<_>) =
        requests.partition(|request| request.reply().contains(&Part::Bash(WORK.into())));
    let of_teammates = working.iter().chain(&coordination).filter(|it| it.agent != LEAD);
    let mut given: Vec<_> = of_teammates.filter_map(|it| contender.task_given(it)).collect();
    given.sort_unstable();
    assert_eq!((given, working.len()), (vec![1, 2, 3, 4, 5, 6], 6), "every task is worked once");

    let last = coordination.iter().rfind(|request| completes(request)).expect("a completion");
    let first_to_last = last.answered() - working[0].answered();
    let beyond_work = first_to_last.checked_sub(WORK_ITSELF).expect("the work was done in order");
    Run { whole: end.received - coordination[0].received, beyond_work, coordination }
}

/// Whether the reply to this request completes a task.
pub fn completes(request: &Request) -> bool {
    request.reply().iter().any(|part| {
        matches!(part, Part::Tool(_, input) | Part::TeamTool(_, input) if input["status"] == "completed")
    })
}
