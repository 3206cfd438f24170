//! A team at one moment, as plain data. Views draw from this and never touch the disk.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use paneteam_model::{
    Approval, ApprovalId, Event, Message, Mode, Name, State, Subject, TaskId, Usage, text,
};
use paneteam_ops::MemberView;
use ratatui::style::Style;

use crate::graph::{Graph, Standing};
use crate::look;

/// Failed tasks listed among the needs. The task list shows the rest.
const FAILURES_LISTED: usize = 20;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub name: Name,
    pub mode: Mode,
    pub running: bool,
    pub members: Vec<MemberView>,
    pub graph: Arc<Graph>,
    pub approvals: Vec<Approval>,
    /// The latest of the person's unread mail, oldest first.
    pub mail: Vec<Arc<Message>>,
    /// Why the board cannot move.
    pub stuck: Option<String>,
    pub usage: Usage,
    pub budget: Option<u64>,
    pub branches: Vec<BranchView>,
    /// The latest events worth reading, oldest first, each with a number that only rises.
    pub feed: VecDeque<(u64, Arc<Event>)>,
    pub zone: TimeZone,
}

/// A git branch of the team and the work that exists only there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchView {
    pub name: String,
    /// Absent for the integration branch and for work that was set aside.
    pub member: Option<Name>,
    pub commits: usize,
    pub files: usize,
}

/// Something on the dashboard that can be selected. It stays the same while its row moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Approval(ApprovalId),
    /// Everything unread from one sender.
    Mail(Name),
    Member(Name),
    Task(TaskId),
    Event(u64),
    Budget,
    Stuck,
}

/// Something that waits for the person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    pub item: Item,
    pub who: String,
    /// One word for its kind.
    pub what: &'static str,
    pub text: String,
    pub since: Option<Timestamp>,
}

impl Snapshot {
    pub fn member(&self, name: &Name) -> Option<&MemberView> {
        self.members.iter().find(|member| member.name == *name)
    }

    /// There is no lead agent.
    pub fn person_leads(&self) -> bool {
        self.member(&Name::lead()).is_none()
    }

    /// The person's time of day at `time`.
    pub fn clock(&self, time: Timestamp) -> String {
        self.zone.to_datetime(time).strftime("%T").to_string()
    }

    /// The style of a name: its member's colour, if it is a member's.
    pub fn style_of(&self, name: &str) -> Style {
        let member = self.members.iter().find(|member| member.name.as_str() == name);
        member.map_or(look::BOLD, |member| look::member(&member.colour))
    }

    /// A member's task, or else the reason for its state.
    pub fn occupation(&self, member: &MemberView) -> String {
        match member.task.and_then(|id| self.graph.task(id)) {
            Some(task) => format!("#{} {}", task.id, look::one_line(&task.subject)),
            None => look::one_line(member.detail.as_deref().unwrap_or_default()),
        }
    }

    /// What waits for the person, with whatever holds a member up first.
    pub fn needs(&self) -> Vec<Need> {
        let need = |item, who: &dyn ToString, what, text: &str, since| Need {
            item,
            who: who.to_string(),
            what,
            text: look::one_line(text),
            since,
        };
        let mut needs = Vec::new();
        for Approval { id, member, kind, text, since, .. } in &self.approvals {
            needs.push(need(Item::Approval(*id), member, kind.as_str(), text, Some(*since)));
        }
        for MemberView { name, state, detail, since, .. } in &self.members {
            let itself = Some(Subject::Member(name.clone()));
            let asks = self.approvals.iter().any(|it| it.member == *name || it.subject == itself);
            let remedy = match state {
                State::Blocked if !asks => "waits for you in its pane",
                State::Failed => "its turn ended in an error",
                State::Dead if self.running => "its process has gone",
                _ => continue,
            };
            let text = detail.as_deref().unwrap_or(remedy);
            needs.push(need(Item::Member(name.clone()), name, state.as_str(), text, *since));
        }
        if self.budget.is_some_and(|budget| self.usage.tokens() >= budget) {
            let spent = format!("spent: {}", look::spending(&self.usage, self.budget));
            needs.push(need(Item::Budget, &"team", "budget", &spent, None));
        }
        needs.extend(self.stuck.iter().map(|why| need(Item::Stuck, &"team", "stuck", why, None)));
        // A lead agent is woken to deal with a failed task.
        if self.person_leads() {
            let failed = self.graph.nodes.iter().filter(|node| node.standing == Standing::Failed);
            for task in failed.take(FAILURES_LISTED).map(|node| &node.task) {
                let why = task.result.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
                let (who, text) = (format!("#{}", task.id), format!("{}{why}", task.subject));
                needs.push(need(Item::Task(task.id), &who, "failed", &text, Some(task.since)));
            }
        }
        // A notice of trouble that is listed above would say it twice.
        let is_listed = |subject: &Subject| {
            let item = match subject {
                Subject::Task(id) => Item::Task(*id),
                Subject::Member(name) => Item::Member(name.clone()),
            };
            needs.iter().any(|need| need.item == item)
        };
        let unlisted: Vec<_> =
            self.mail.iter().filter(|mail| !mail.about.as_ref().is_some_and(is_listed)).collect();
        let latest: BTreeMap<_, _> = unlisted.iter().map(|mail| (&mail.from, mail)).collect();
        for (from, mail) in latest {
            let count = unlisted.iter().filter(|mail| mail.from == *from).count();
            let more = if count > 1 { format!("({count}) ") } else { String::new() };
            let text = more + &look::one_line(&mail.text);
            needs.push(need(Item::Mail(from.clone()), from, "mail", &text, Some(mail.timestamp)));
        }
        needs
    }
}

impl BranchView {
    /// What would be lost with the branch; nothing if all is merged.
    pub fn unmerged(&self) -> Option<String> {
        let parts = [(self.commits, "commit"), (self.files, "file")];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts.map(|(count, thing)| text::plural(*count, thing)).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
