//! The rules, tested with no process and no file: a team in memory, and the test in place of its hosts.

mod commands;
mod dispatch;
mod finishing;
mod gates;
mod graph;
mod holds;
mod leaving;
mod machine;
mod mail;
mod plans;
mod shell;
mod waking;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use crate::*;

const LEAD: &str = "team-lead";
const PERSON: &str = "user";

#[derive(Default)]
struct World {
    records: BTreeMap<Key, String>,
    /// The members whose host has been prompted to look for orders.
    rung: BTreeSet<Name>,
}

impl Source for World {
    fn read(&self, key: &Key) -> Result<Option<Vec<u8>>> {
        Ok(self.records.get(key).map(|record| record.clone().into_bytes()))
    }

    fn unread(&self, mailbox: &Name) -> Result<Vec<Letter>> {
        let letter = |key: &Key| match key {
            Key::Message(name, letter) if name == mailbox => Some(*letter),
            _ => None,
        };
        Ok(self.records.keys().filter_map(letter).collect())
    }

    fn task_ids(&self) -> Result<Vec<TaskId>> {
        let id = |key: &Key| if let Key::Task(id) = key { Some(*id) } else { None };
        Ok(self.records.keys().filter_map(id).collect())
    }

    fn salvage(&self, key: &Key) -> Result<Salvage> {
        Ok(Salvage {
            kept_at: self.records.contains_key(key).then(|| self.path(key)),
            last_good: None,
        })
    }

    fn path(&self, key: &Key) -> PathBuf {
        format!("{key:?}").into()
    }
}

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

fn spec(member: &str) -> MemberSpec {
    MemberSpec::new(name(member))
}

fn of_kind(member: &str, kind: Kind) -> MemberSpec {
    MemberSpec { agent: Some(kind.to_string()), ..spec(member) }
}

fn prompted(member: &str, prompt: &str) -> MemberSpec {
    MemberSpec { prompt: Some(prompt.into()), ..spec(member) }
}

fn draft(subject: &str) -> TaskDraft {
    TaskDraft { subject: subject.into(), key: Some(subject.into()), ..TaskDraft::default() }
}

fn owned(subject: &str, owner: &str) -> TaskDraft {
    TaskDraft { owner: Some(name(owner)), ..draft(subject) }
}

fn after(subject: &str, blocker: &str) -> TaskDraft {
    TaskDraft { blocked_by: vec![blocker.into()], ..draft(subject) }
}

fn question(text: &str) -> Outgoing {
    Outgoing { expect_reply: true, ..Outgoing::new(text) }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

impl World {
    /// A running team of idle models. Without [`LEAD`] among them, the person leads.
    fn of(members: &[&str]) -> Self {
        let mut world = Self::default();
        let roster = Roster::new(name("t"), "/project".into(), Timestamp::UNIX_EPOCH);
        let settings = Settings { default_agent: Some("claude".into()), ..Settings::default() };
        world.run(|team| team.found(roster, settings, None));
        let specs: Vec<_> = members.iter().map(|member| spec(member)).collect();
        world.run(|team| team.spawn(&Name::person(), &specs));
        world.run(|team| team.open_team(Mode::Headless, 1, None));
        world.launch();
        world
    }

    /// One transaction, which stores nothing if it fails.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Team) -> Result<T>) -> Result<T> {
        let mut team = Team::new(self, Timestamp::UNIX_EPOCH);
        let value = rule(&mut team)?;
        let changes = team.finish().expect("what follows from a rule cannot fail");
        self.rung.extend(changes.ring);
        for (key, content) in changes.writes {
            let Some(content) = content else {
                self.records.remove(&key);
                continue;
            };
            if let Key::Message(mailbox, _) = &key {
                self.rung.insert(mailbox.clone());
            }
            self.records.insert(key, content);
        }
        Ok(value)
    }

    #[track_caller]
    fn run<T>(&mut self, rule: impl FnOnce(&mut Team) -> Result<T>) -> T {
        self.attempt(rule).unwrap()
    }

    #[track_caller]
    fn refusal<T: std::fmt::Debug>(&mut self, rule: impl FnOnce(&mut Team) -> Result<T>) -> String {
        let error = self.attempt(rule).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Refused, "{error}");
        error.message
    }

    /// Gives a host and a ready agent to each member that waits for one.
    fn launch(&mut self) {
        for (member, _) in self.run(|team| team.hosts_to_start(|| "mark".into())) {
            self.signal(member.as_str(), Signal::Session("conversation".into()));
            self.signal(member.as_str(), Signal::Ready);
        }
    }

    #[track_caller]
    fn spawn(&mut self, by: &str, specs: &[MemberSpec]) {
        self.run(|team| team.spawn(&name(by), specs));
        self.launch();
    }

    #[track_caller]
    fn add(&mut self, by: &str, drafts: &[TaskDraft]) {
        self.run(|team| team.add_tasks(&name(by), drafts, false));
    }

    #[track_caller]
    fn send(&mut self, from: &str, to: &str, mail: Outgoing) {
        self.run(|team| team.send(&name(from), &name(to), &mail));
    }

    #[track_caller]
    fn tell(&mut self, from: &str, to: &str, text: &str) {
        self.send(from, to, Outgoing::new(text));
    }

    #[track_caller]
    fn complete(&mut self, member: &str, id: u64, result: &str) {
        self.run(|team| team.complete(&name(member), TaskId(id), Some(result)));
    }

    fn signal(&mut self, member: &str, signal: Signal) {
        self.run(|team| team.signal(&name(member), &signal));
    }

    fn end_turn(&mut self, member: &str, words: &str) {
        self.signal(member, Signal::TurnEnded { last_words: words.into(), background: false });
    }

    fn orders(&mut self, member: &str) -> Orders {
        self.run(|team| team.orders(&name(member), Wants::Waking))
    }

    /// Hands over what would wake the member, and returns what its model reads.
    #[track_caller]
    fn wake(&mut self, member: &str) -> String {
        let Some(delivery) = self.orders(member).delivery else { panic!("nothing wakes {member}") };
        self.run(|team| team.received(&name(member), &delivery));
        self.run(|team| team.saved(&name(member), &delivery.letters));
        delivery.text
    }

    #[track_caller]
    fn assert_not_woken(&mut self, member: &str) {
        assert_eq!(self.orders(member).delivery.map(|delivery| delivery.text), None);
    }

    fn presence(&mut self, member: &str) -> Rc<Presence> {
        self.run(|team| team.presence(&name(member)))
    }

    fn state(&mut self, member: &str) -> State {
        self.presence(member).state
    }

    fn task(&mut self, id: u64) -> Rc<Task> {
        self.run(|team| team.task(TaskId(id)))
    }

    fn task_of(&mut self, member: &str) -> Option<u64> {
        self.run(|team| team.board()).task_of(&name(member)).map(|id| id.0)
    }

    fn kill_host(&mut self, member: &str) {
        self.run(|team| team.host_gone(&name(member)));
    }
}
