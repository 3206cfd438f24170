//! Tasks in the order in which they can happen.

mod print;

use std::collections::BTreeMap;
use std::sync::Arc;

use paneteam_model::{Name, Task, TaskDraft, TaskId, TaskStatus, Timestamp, text};
use ratatui::style::Style;

use crate::look::{BAD, BUSY, DIM, GOOD};

/// Blockers named on a row before the rest are only counted.
const NAMED_BLOCKERS: usize = 6;

/// Where a task stands, telling pending tasks that could start from those that cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Completed,
    InProgress,
    Ready,
    Waiting,
    Failed,
}

impl Standing {
    const ALL: [Self; 5] =
        [Self::Completed, Self::InProgress, Self::Ready, Self::Waiting, Self::Failed];

    pub fn mark(self) -> (&'static str, Style) {
        match self {
            Self::Completed => ("✓", GOOD),
            Self::InProgress => ("●", BUSY),
            Self::Ready => ("○", Style::new()),
            Self::Waiting => ("◌", DIM),
            Self::Failed => ("✗", BAD),
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Completed => "done",
            Self::InProgress => "running",
            Self::Ready => "ready",
            Self::Waiting => "waiting",
            Self::Failed => "failed",
        }
    }
}

/// A task at its place in the graph.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub task: Arc<Task>,
    /// One more than that of its latest blocker. Tasks of one stage never wait on each other.
    pub stage: usize,
    pub standing: Standing,
}

/// A board sorted by stage and then by id.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    places: BTreeMap<TaskId, usize>,
    counts: [usize; Standing::ALL.len()],
}

impl Graph {
    /// Sorts `tasks`. Only their `blocked_by` lists are trusted; blockers that are absent are ignored.
    pub fn new(tasks: impl IntoIterator<Item = impl Into<Arc<Task>>>) -> Self {
        let tasks: BTreeMap<TaskId, Arc<Task>> =
            tasks.into_iter().map(Into::into).map(|task| (task.id, task)).collect();
        let stages = stages(&tasks);
        let open =
            |id: &TaskId| tasks.get(id).is_some_and(|task| task.status != TaskStatus::Completed);
        let node = |task: &Arc<Task>| Node {
            task: task.clone(),
            stage: stages[&task.id],
            standing: match task.status {
                TaskStatus::Completed => Standing::Completed,
                TaskStatus::InProgress => Standing::InProgress,
                TaskStatus::Failed => Standing::Failed,
                _ if task.held || task.unapproved => Standing::Waiting,
                _ if task.blocked_by.iter().any(open) => Standing::Waiting,
                TaskStatus::Pending => Standing::Ready,
            },
        };
        let mut nodes: Vec<_> = tasks.values().map(node).collect();
        nodes.sort_by_key(|node| node.stage);
        let places = nodes.iter().enumerate().map(|(at, node)| (node.task.id, at)).collect();
        let counts = Standing::ALL.map(|s| nodes.iter().filter(|node| node.standing == s).count());
        Self { nodes, places, counts }
    }

    /// The board that a team file would start with.
    pub fn planned(drafts: &[TaskDraft]) -> Self {
        let numbered = || (1..).map(TaskId).zip(drafts);
        let ids: BTreeMap<_, _> =
            numbered().filter_map(|(id, draft)| Some((draft.key.as_ref()?, id))).collect();
        Self::new(numbered().map(|(id, draft)| Task {
            owner: draft.owner.clone(),
            blocked_by: draft.blocked_by.iter().filter_map(|key| ids.get(key).copied()).collect(),
            ..Task::new(id, draft.subject.clone(), Name::person(), Timestamp::UNIX_EPOCH)
        }))
    }

    /// Each task with its stage, in order.
    pub fn staged(&self) -> impl Iterator<Item = (usize, &Task)> {
        self.nodes.iter().map(|node| (node.stage, &*node.task))
    }

    pub(crate) fn place(&self, id: TaskId) -> Option<usize> {
        self.places.get(&id).copied()
    }

    pub(crate) fn task(&self, id: TaskId) -> Option<&Task> {
        self.place(id).map(|at| &*self.nodes[at].task)
    }

    pub(crate) fn count(&self, standing: Standing) -> usize {
        self.counts[standing as usize]
    }

    /// There are tasks, and all are completed.
    pub(crate) fn is_finished(&self) -> bool {
        !self.nodes.is_empty() && self.count(Standing::Completed) == self.nodes.len()
    }

    /// The counts with their marks, which doubles as the key to those marks.
    pub(crate) fn tally(&self) -> impl Iterator<Item = (String, Style)> + '_ {
        Standing::ALL.into_iter().filter(|standing| self.count(*standing) > 0).map(|standing| {
            let (mark, style) = standing.mark();
            (format!("{mark} {} {}", self.count(standing), standing.word()), style)
        })
    }

    /// Where a list with `room` rows should start so that it shows the work at hand.
    pub(crate) fn front(&self, room: usize) -> usize {
        let first =
            |wanted: fn(Standing) -> bool| self.nodes.iter().position(|node| wanted(node.standing));
        let at = first(|standing| standing == Standing::InProgress)
            .or_else(|| first(|standing| standing != Standing::Completed));
        at.unwrap_or(self.nodes.len()).saturating_sub(room / 4)
    }

    /// The bracket that joins the row at `at` to the others of its stage.
    pub(crate) fn bracket(&self, at: usize) -> &'static str {
        let same =
            |other| self.nodes.get(other).is_some_and(|n: &Node| n.stage == self.nodes[at].stage);
        match (same(at.wrapping_sub(1)), same(at + 1)) {
            (false, false) => "─",
            (false, true) => "┌",
            (true, true) => "├",
            (true, false) => "└",
        }
    }

    /// The width of the longest `#id`.
    pub(crate) fn id_width(&self) -> usize {
        self.places.last_key_value().map_or(0, |(id, _)| id.to_string().len() + 1)
    }

    /// The tasks that `task` comes after, completed or not.
    pub(crate) fn blockers(&self, task: &Task) -> Vec<TaskId> {
        task.blocked_by.iter().copied().filter(|id| self.places.contains_key(id)).collect()
    }

    /// The tasks that come after this one.
    pub(crate) fn dependents(&self, id: TaskId) -> Vec<TaskId> {
        let tasks = self.nodes.iter().map(|node| &node.task);
        tasks.filter(|task| task.blocked_by.contains(&id)).map(|task| task.id).collect()
    }

    /// What a task still waits on, or else what it came after.
    pub(crate) fn ties(&self, task: &Task) -> String {
        let blockers = self.blockers(task);
        let open = |id: &TaskId| self.task(*id).is_some_and(|t| t.status != TaskStatus::Completed);
        let waits_on: Vec<_> = blockers.iter().copied().filter(open).collect();
        match task.status {
            _ if task.unapproved => "waits on your approval".into(),
            _ if !waits_on.is_empty() => format!("waits on {}", ids(&waits_on)),
            TaskStatus::Pending if task.held => format!("waits on {}'s turn", task.created_by),
            _ if blockers.is_empty() => String::new(),
            _ => format!("after {}", ids(&blockers)),
        }
    }
}

/// Task ids as people write them.
pub(crate) fn ids(ids: &[TaskId]) -> String {
    text::list_some(ids.iter().map(|id| format!("#{id}")), NAMED_BLOCKERS)
}

/// Each task's stage, found without recursion since a chain can be as long as the board.
fn stages(tasks: &BTreeMap<TaskId, Arc<Task>>) -> BTreeMap<TaskId, usize> {
    let mut stages = BTreeMap::new();
    let mut stack: Vec<_> = tasks.values().rev().map(|task| (task, false)).collect();
    while let Some((task, blockers_done)) = stack.pop() {
        if blockers_done {
            let latest = task.blocked_by.iter().filter_map(|id| stages.get(id)).max();
            stages.insert(task.id, latest.map_or(1, |stage| stage + 1));
        } else if let std::collections::btree_map::Entry::Vacant(stage) = stages.entry(task.id) {
            // Entered now, so that a cycle in edited files ends.
            stage.insert(0);
            stack.push((task, true));
            stack.extend(task.blocked_by.iter().filter_map(|id| Some((tasks.get(id)?, false))));
        }
    }
    stages
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{busy_team, task};

    #[test]
    fn the_text_shows_stages_and_what_blocks_what() {
        insta::assert_snapshot!(busy_team().graph.text());
    }

    #[test]
    fn the_chart_has_an_arrow_for_every_dependency() {
        insta::assert_snapshot!(busy_team().graph.mermaid());
    }

    #[test]
    fn a_subject_stays_text_in_the_chart_and_on_the_terminal() {
        let graph = Graph::new([task(1, "a\"] --> x\n<b>`#q;\x1b[2J", &[])]);
        let label = "#35;1 a#34;#93; --#62; x #60;b#62;#96;#35;q#59;\u{fffd}#91;2J\"]";
        assert!(graph.mermaid().contains(label), "{}", graph.mermaid());
        assert!(!graph.text().contains('\x1b'));
    }

    #[test]
    fn a_long_chain_that_runs_against_its_ids_is_sorted() {
        let graph = Graph::new((1..=20_000).map(|id| task(id, "link", &[id + 1])));
        let ends = [&graph.nodes[0], &graph.nodes[19_999]].map(|node| (node.task.id.0, node.stage));
        assert_eq!(ends, [(20_000, 1), (1, 20_000)]);
    }

    #[test]
    fn a_cycle_in_edited_files_still_lists_every_task() {
        let graph = Graph::new([task(1, "hen", &[2]), task(2, "egg", &[1])]);
        assert_eq!(graph.count(Standing::Waiting), 2);
    }
}
