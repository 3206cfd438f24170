//! What must be true of a team at every moment, worked out from its task files and not from the rules' own index.

use super::*;

type Tasks = BTreeMap<TaskId, Rc<Task>>;

fn is_ready(task: &Task, tasks: &Tasks) -> bool {
    let unblocked = task.blocked_by.iter().all(|id| tasks[id].status == TaskStatus::Completed);
    task.status == TaskStatus::Pending && unblocked && !task.held && !task.unapproved
}

fn started(tasks: &Tasks) -> impl Iterator<Item = &Rc<Task>> {
    tasks.values().filter(|task| task.status == TaskStatus::InProgress)
}

impl Machine {
    pub fn check(&mut self) {
        let ids = self.world.task_ids().unwrap();
        let tasks: Tasks = ids.into_iter().map(|id| (id, self.world.task(id.0))).collect();
        let roster = self.world.run(|team| team.roster());
        self.the_graph_is_sound(&tasks);
        self.the_index_agrees_with(&tasks);
        self.mail_is_kept_until_read_once_and_in_order();
        for member in &roster.members {
            self.an_owner_is_alive_and_fit(member, &tasks, &roster);
            if roster.phase == Phase::Running && self.present(&member.name).is_some() {
                self.nobody_idles_beside_work(member, &tasks);
                self.a_host_with_orders_was_rung(member);
                self.a_question_can_still_be_answered(member, &roster);
            }
        }
    }

    fn the_graph_is_sound(&self, tasks: &Tasks) {
        let mut ordered = BTreeSet::new();
        while let Some(task) = tasks.values().find(|task| {
            !ordered.contains(&task.id) && task.blocked_by.iter().all(|id| ordered.contains(id))
        }) {
            ordered.insert(task.id);
        }
        assert_eq!(ordered.len(), tasks.len(), "a cycle, or a blocker that does not exist");
        for task in tasks.values() {
            let blocks = tasks.values().filter(|other| other.blocked_by.contains(&task.id));
            assert!(blocks.map(|other| &other.id).eq(&task.blocks), "{task:?}");
            if matches!(task.status, TaskStatus::InProgress | TaskStatus::Completed) {
                assert!(
                    task.blocked_by.iter().all(|id| self.completed.contains_key(id)),
                    "{task:?}"
                );
            }
            let finisher = task.owner.as_ref().filter(|_| task.status == TaskStatus::Completed);
            assert_eq!(finisher, self.completed.get(&task.id), "{task:?}");
        }
        assert!(started(tasks).all(|task| task.owner.is_some() && !task.unapproved));
        assert!(
            started(tasks).filter(|task| !task.files.is_empty()).count() <= 1,
            "overlapping files"
        );
    }

    fn the_index_agrees_with(&mut self, tasks: &Tasks) {
        let board = self.world.run(|team| team.board());
        assert!(board.all().iter().eq(tasks.keys().copied()));
        for task in tasks.values() {
            assert!(board.with_status(task.status).contains(task.id), "{task:?}");
            assert_eq!(board.is_ready(task.id), is_ready(task, tasks), "{task:?}");
            assert!(
                !task.held || self.world.presence(task.created_by.as_str()).turn.is_some(),
                "{task:?}"
            );
        }
    }

    fn mail_is_kept_until_read_once_and_in_order(&self) {
        for (mailbox, id) in &self.sent {
            let waits = self.world.unread(mailbox).unwrap().iter().any(|letter| letter.id == *id);
            let was_read = self.read.get(mailbox).is_some_and(|read| read.contains(id));
            assert_ne!(waits, was_read, "message {id} to {mailbox}");
        }
        assert!(self.read.values().all(|read| read.is_sorted_by(|a, b| a < b)), "{:?}", self.read);
    }

    fn an_owner_is_alive_and_fit(&mut self, member: &Member, tasks: &Tasks, roster: &Roster) {
        let own: Vec<_> =
            started(tasks).filter(|task| task.owner.as_ref() == Some(&member.name)).collect();
        let is_gone = !member.wanted
            || (roster.phase == Phase::Running && self.world.state(member.name.as_str()).is_gone());
        let most = if is_gone {
            0
        } else if member.kind.pulls() {
            usize::MAX
        } else {
            1
        };
        assert!(own.len() <= most, "{} has {own:?}", member.name);
        assert!(own.iter().all(|task| task.role.is_none() || task.role == member.role), "{own:?}");
    }

    fn nobody_idles_beside_work(&mut self, member: &Member, tasks: &Tasks) {
        let presence = self.world.presence(member.name.as_str());
        let is_free = presence.state.is_resting() && !presence.typing && presence.leaving.is_none();
        if !is_free || member.kind.pulls() || self.world.task_of(member.name.as_str()).is_some() {
            return;
        }
        let files_are_taken = started(tasks).any(|task| !task.files.is_empty());
        for task in tasks.values().filter(|task| is_ready(task, tasks)) {
            let takes_any = member.auto_claim && !presence.prompt_unread;
            let suits = task.owner.as_ref().map_or(takes_any, |owner| *owner == member.name)
                && (task.role.is_none() || task.role == member.role)
                && task.run.is_some() == (member.kind == Kind::Shell)
                && (task.files.is_empty() || !files_are_taken);
            assert!(!suits, "{} idles beside {task:?}", member.name);
        }
    }

    /// Hosts do not poll, so orders that nobody rang for would wait for the slow rescan.
    fn a_host_with_orders_was_rung(&mut self, member: &Member) {
        let wants = self.wants(member);
        let orders = self.world.run(|team| team.orders(&member.name, wants));
        let has_orders = orders.leave || orders.interrupt || orders.delivery.is_some();
        assert!(
            !has_orders || self.world.rung.contains(&member.name),
            "{} sleeps on {orders:?}",
            member.name
        );
        let state = self.world.state(member.name.as_str());
        assert!(
            orders.delivery.is_none()
                || !matches!(state, State::Paused | State::Blocked | State::Limited)
        );
    }

    fn a_question_can_still_be_answered(&mut self, member: &Member, roster: &Roster) {
        for peer in self
            .world
            .presence(member.name.as_str())
            .awaits
            .iter()
            .filter(|peer| roster.is_model(peer))
        {
            let owes =
                self.world.presence(peer.as_str()).owes.iter().any(|debt| debt.to == member.name);
            let will_read = self.world.unread(peer).unwrap().iter().any(|letter| letter.wake);
            assert!(owes || will_read, "{} waits on {peer} for ever", member.name);
        }
    }

    /// At rest, no model has waking mail left, and unfinished work has been explained.
    pub fn check_rest(&mut self) {
        self.check();
        let (roster, board) = self.world.run(|team| Ok((team.roster()?, team.board()?)));
        for member in roster.members.iter().filter(|member| member.wanted && member.kind.is_model())
        {
            assert!(
                self.world.unread(&member.name).unwrap().iter().all(|letter| !letter.wake),
                "{}",
                member.name
            );
        }
        let (outlook, desk) = self.world.run(|team| Ok((team.outlook()?, team.desk()?)));
        if outlook.quiet {
            assert_eq!(desk.unseen, None, "the lead never saw some output");
            assert!(
                !board.is_open() || (outlook.stuck.is_some() && outlook.stuck == desk.stuck),
                "{outlook:?}"
            );
        }
    }
}
