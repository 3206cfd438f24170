//! Keeps a snapshot current. The event log says which tasks to read again, so the cost of a look
//! follows what has changed and not the size of the board.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use paneteam_model::{
    Board, Event, EventKind, Message, Name, Phase, Result, Task, TaskId, TaskStatus, Team,
};
use paneteam_ops::{Branch, Holder, Ops};
use paneteam_store::{EventReader, Topic};

use crate::graph::Graph;
use crate::snapshot::{BranchView, Snapshot};
use crate::view::Input;

/// The events kept for the feed, and how much of the log is read to fill it at the start.
const FEED: usize = 500;
const FEED_BYTES: u64 = 256 << 10;
/// The person's unread messages that are kept open. Older ones come into view as these are read.
const MAIL: usize = 100;
/// Tasks read under one hold of the team's lock, so that a look keeps nobody waiting.
const PAGE: usize = 200;
/// The least rest between looks. A busy team changes faster than anyone reads.
const REST: Duration = Duration::from_millis(50);
/// The least rest between runs of git. Edits in a worktree raise no event.
const SURVEY_REST: Duration = Duration::from_secs(2);

pub struct Follower {
    team: Ops,
    log: EventReader,
    feed: VecDeque<(u64, Arc<Event>)>,
    tasks: BTreeMap<TaskId, Arc<Task>>,
    /// Tasks to read again. They stay here if a look fails.
    stale: BTreeSet<TaskId>,
    board: Board,
    graph: Arc<Graph>,
    mail: Vec<Arc<Message>>,
    branches: Vec<BranchView>,
}

impl Follower {
    pub fn new(team: Ops) -> Self {
        let log = EventReader::from_end(&team.store.layout, FEED_BYTES);
        let (feed, tasks, stale, board, graph, mail, branches) = Default::default();
        Self { team, log, feed, tasks, stale, board, graph, mail, branches }
    }

    /// Sends a snapshot after each change, until nobody listens or the team has been removed.
    pub fn follow(mut self, view: Sender<Input>) {
        let (changed, changes) = mpsc::sync_channel(1);
        let on_change = changed.clone();
        let watch = self.team.store.watch(&Topic::Team, move || _ = on_change.try_send(()));
        let surveys = survey_branches(self.team.clone(), changed);
        loop {
            let started = Instant::now();
            if let Some(latest) = surveys.try_iter().last() {
                self.branches = latest;
            }
            let input = match self.look() {
                Ok(snapshot) => Input::Team(Arc::new(snapshot)),
                Err(_) if !self.team.store.layout.dir.exists() => Input::End(None),
                Err(error) => Input::Trouble(error),
            };
            if view.send(input).is_err() {
                return;
            }
            thread::sleep(REST.max(started.elapsed() * 4));
            let _ = changes.recv_timeout(watch.rescan());
        }
    }

    /// The team as it is now.
    pub fn look(&mut self) -> Result<Snapshot> {
        self.read_log()?;
        let (status, phase, desk, board, mail, is_moving) = self.team.store.transact(|team| {
            let (status, phase) = (self.team.status_in(team)?, team.roster()?.phase);
            // The desk keeps the last reason that was announced, also after work has gone on.
            let is_moving = phase == Phase::Running && team.outlook()?.stuck.is_none();
            Ok((status, phase, team.desk()?, team.board()?, self.unread(team)?, is_moving))
        })?;
        self.mail = mail;
        if *board != self.board {
            self.board = Board::clone(&board);
            self.check_against_board();
        }
        self.read_stale_tasks()?;
        Ok(Snapshot {
            name: status.team,
            mode: status.mode,
            // The lead process keeps its lock until it exits, which waits for its own view.
            running: status.running && phase != Phase::Stopped,
            members: status.members,
            graph: self.graph.clone(),
            approvals: desk.waiting().cloned().collect(),
            mail: self.mail.clone(),
            stuck: desk.stuck.clone().filter(|_| !is_moving),
            usage: status.usage,
            budget: status.budget,
            branches: self.branches.clone(),
            feed: self.feed.clone(),
            zone: TimeZone::system(),
        })
    }

    fn read_log(&mut self) -> Result<()> {
        while let Some(event) = self.log.next_event()? {
            self.stale.extend(event.task);
            if is_news(&event) {
                let number = self.feed.back().map_or(0, |(last, _)| last + 1);
                self.feed.push_back((number, Arc::new(event)));
                self.feed.drain(..self.feed.len().saturating_sub(FEED));
            }
        }
        Ok(())
    }

    /// Finds the tasks that no event named: all of them at first, and any whose event was lost.
    fn check_against_board(&mut self) {
        for status in TaskStatus::ALL {
            let differs =
                |id: &TaskId| self.tasks.get(id).is_none_or(|task| task.status != *status);
            self.stale.extend(self.board.with_status(*status).iter().filter(differs));
        }
        let all = self.board.all();
        self.stale.extend(self.tasks.keys().filter(|id| !all.contains(**id)));
    }

    fn read_stale_tasks(&mut self) -> Result<()> {
        if self.stale.is_empty() {
            return Ok(());
        }
        for page in Vec::from_iter(&self.stale).chunks(PAGE) {
            self.team.store.transact(|team| {
                for id in page {
                    match team.find_task(**id)? {
                        Some(task) => self.tasks.insert(task.id, Arc::new(Task::clone(&task))),
                        None => self.tasks.remove(id),
                    };
                }
                Ok(())
            })?;
        }
        self.stale.clear();
        self.graph = Arc::new(Graph::new(self.tasks.values().cloned()));
        Ok(())
    }

    fn unread(&self, team: &mut Team) -> Result<Vec<Arc<Message>>> {
        let mailbox = team.roster()?.mailbox(&Name::person());
        let letters = team.unread(&mailbox)?;
        let mut mail = Vec::new();
        for letter in &letters[letters.len().saturating_sub(MAIL)..] {
            match self.mail.iter().find(|message| message.id == letter.id) {
                Some(opened) => mail.push(opened.clone()),
                None => mail
                    .extend(team.open(&mailbox, *letter)?.map(|new| Message::clone(&new).into())),
            }
        }
        Ok(mail)
    }
}

/// Asks git what is unmerged, on a thread of its own and for a small share of the time.
fn survey_branches(team: Ops, changed: SyncSender<()>) -> Receiver<Vec<BranchView>> {
    let (surveyed, surveys) = mpsc::channel();
    let view = |branch: Branch| BranchView {
        member: if let Holder::Member(name) = &branch.holder { name.parse().ok() } else { None },
        commits: branch.unmerged_commits,
        files: branch.uncommitted_files,
        name: branch.name,
    };
    thread::spawn(move || {
        loop {
            let started = Instant::now();
            // A survey that fails, as when a worktree is being made, leaves the last one showing.
            if let Ok(branches) = team.branches() {
                if surveyed.send(branches.into_iter().map(view).collect()).is_err() {
                    return;
                }
                let _ = changed.try_send(());
            }
            thread::sleep(SURVEY_REST.max(started.elapsed() * 20));
        }
    });
    surveys
}

/// Leaves out of the feed what the members' rows already say, and the bookkeeping.
fn is_news(event: &Event) -> bool {
    match event.event {
        EventKind::Usage | EventKind::Received | EventKind::ApprovalClosed => false,
        EventKind::State => {
            !matches!(event.text.as_deref(), Some("starting" | "working" | "idle" | "waiting"))
        }
        _ => true,
    }
}
