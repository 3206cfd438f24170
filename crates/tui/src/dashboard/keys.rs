//! The dashboard's keys. Those listed on the screen are the ones that apply to the selected row.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use paneteam_model::{Mode, Name, Task, TaskStatus};

use super::{Dashboard, Seat, details};
use crate::dialog::{Form, Note};
use crate::snapshot::Item;
use crate::view::{Effect, Order};

const HELP: &str = "\
↑ ↓, PageUp, PageDown, Home, End   move
Tab, Shift+Tab                     next or previous section
Enter, or a second click           go to a member's pane, or read in full

m   message the selected member    a   add a task
M   message everyone               o   give the selected task an owner
s   spawn a teammate               r   retry a task, or restart a member
p   peek at a member's screen      i   interrupt a member's turn
x   stop a member                  q   quit

Tasks in one bracket can run side by side.
✓ done   ● running   ○ ready   ◌ waiting   ✗ failed";

impl Dashboard {
    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        let (section, row) = (self.section, self.row);
        let page = usize::from(self.shown[section as usize].area.height);
        match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                return self.quit(Note::stop_team_on_interrupt());
            }
            _ if !(key.modifiers - KeyModifiers::SHIFT).is_empty() => {}
            KeyCode::Up | KeyCode::Char('k') if row > 0 => self.select(section, row - 1),
            KeyCode::Down | KeyCode::Char('j') if row + 1 < self.count(section) => {
                self.select(section, row + 1);
            }
            KeyCode::Up | KeyCode::Char('k') | KeyCode::BackTab => self.leave_section(false),
            KeyCode::Down | KeyCode::Char('j') | KeyCode::Tab => self.leave_section(true),
            KeyCode::PageUp => self.select(section, row.saturating_sub(page)),
            KeyCode::PageDown => self.select(section, row + page),
            KeyCode::Home => self.select(section, 0),
            KeyCode::End => self.select(section, usize::MAX),
            KeyCode::Esc => self.rewind(),
            KeyCode::Enter => return self.open(),
            KeyCode::Char('q') => return self.quit(Note::stop_team()),
            KeyCode::Char(letter) => return self.act(letter).map(Effect::Order),
            _ => {}
        }
        None
    }

    fn act(&mut self, letter: char) -> Option<Order> {
        let team = self.team.clone();
        let task = match self.selected() {
            Some(Item::Task(id)) => team.graph.task(id),
            _ => None,
        };
        match (letter, self.selected(), task) {
            ('?', ..) => self.dialogs.open(Note::new("Keys", HELP)),
            ('a', ..) => self.dialogs.open(Form::add_task()),
            ('s', ..) => self.dialogs.open(Form::spawn()),
            ('M', ..) => self.dialogs.open(Form::send(None)),
            ('m', ..) => self.dialogs.open(Form::send(self.concerned(task).as_ref())),
            ('p', ..) => return self.concerned(task).map(Order::Peek),
            ('o', _, Some(task)) => self.dialogs.open(Form::assign(task)),
            ('r', _, Some(task)) => return Some(Order::Retry(task.id)),
            ('r', Some(Item::Member(name)), _) => {
                let body = "Its agent starts again, with the same conversation and task.";
                let note = Note::new(format!("Restart {name}?"), body);
                self.dialogs.open(note.or("y", "restart", Order::Restart(name)));
            }
            ('i', Some(Item::Member(name)), _) => return Some(Order::Interrupt(name)),
            ('x', Some(Item::Member(name)), _) => self.dialogs.open(Note::stop(&name)),
            _ => {}
        }
        None
    }

    /// The member that the selected row is about.
    fn concerned(&self, task: Option<&Task>) -> Option<Name> {
        let team = &self.team;
        let name = match self.selected()? {
            Item::Member(name) | Item::Mail(name) => name,
            Item::Approval(id) => team.approvals.iter().find(|a| a.id == id)?.member.clone(),
            Item::Event(_) => team.feed.get(self.row)?.1.member.clone()?,
            _ => task?.owner.clone()?,
        };
        team.member(&name).map(|_| name)
    }

    /// Goes to the selected member, or shows the selected row in full.
    pub(super) fn open(&mut self) -> Option<Effect> {
        match self.selected()? {
            Item::Member(name) if self.can_visit(&name) => {
                return Some(Effect::Order(match self.team.mode {
                    Mode::Headless => Order::Peek(name),
                    _ => Order::Focus(name),
                }));
            }
            item => self.dialogs.open(details::of(&item, &self.team)?),
        }
        None
    }

    fn can_visit(&self, name: &Name) -> bool {
        self.team.member(name).is_some_and(|member| !member.state.is_gone())
    }

    fn quit(&mut self, question: Note) -> Option<Effect> {
        if self.seat == Seat::Leading {
            self.dialogs.open(question);
        }
        (self.seat != Seat::Leading).then_some(Effect::Quit)
    }

    /// The keys worth showing now, most useful first.
    pub(super) fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let mut keys = match self.selected() {
            Some(Item::Approval(_)) => vec![("Enter", "review and answer")],
            Some(Item::Member(name)) if self.can_visit(&name) => {
                let visit = if self.team.mode == Mode::Headless { "peek" } else { "open" };
                vec![("Enter", visit), ("m", "message")]
            }
            Some(Item::Member(_)) => vec![("Enter", "read"), ("r", "restart")],
            Some(Item::Task(id)) => match self.team.graph.task(id).map(|task| task.status) {
                Some(TaskStatus::Failed) => vec![("Enter", "read"), ("r", "retry")],
                Some(TaskStatus::Completed) => vec![("Enter", "read")],
                _ => vec![("Enter", "read"), ("o", "assign")],
            },
            Some(_) => vec![("Enter", "read")],
            None => Vec::new(),
        };
        keys.extend([("a", "add task"), ("s", "spawn"), ("q", "quit")]);
        if matches!(self.selected(), Some(Item::Member(name)) if self.can_visit(&name)) {
            keys.extend([("x", "stop"), ("i", "interrupt"), ("p", "peek")]);
        }
        keys.extend([("Tab", "section"), ("M", "message all"), ("?", "keys")]);
        keys
    }
}
