//! Making and reshaping the task graph.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::overlap;
use crate::{
    Error, EventKind, Key, Name, Result, Task, TaskDraft, TaskEdit, TaskId, TaskStatus, Team,
    limits, text,
};

fn given(text: Option<&String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).cloned()
}

fn check_fields(task: &Task) -> Result<()> {
    if task.subject.trim().is_empty() {
        return Err(Error::usage("a task needs a subject", "give it a short title"));
    }
    limits::check("subject", &task.subject, limits::LINE_BYTES)?;
    limits::check("role", task.role.as_deref().unwrap_or_default(), limits::LINE_BYTES)?;
    limits::check(
        "description",
        task.description.as_deref().unwrap_or_default(),
        limits::TEXT_BYTES,
    )?;
    task.commands()
        .try_for_each(|command| limits::check("command", command, limits::PASSAGE_BYTES))?;
    task.files.iter().try_for_each(|pattern| overlap::check(pattern))
}

impl Team<'_> {
    /// Adds a graph of tasks, all or nothing. A model's are held until its turn ends, unless `start`.
    pub fn add_tasks(
        &mut self,
        actor: &Name,
        drafts: &[TaskDraft],
        start: bool,
    ) -> Result<Vec<TaskId>> {
        let ids = self.reserve_ids(drafts.len())?;
        self.add_reserved(actor, drafts, ids, start)
    }

    /// Sets ids aside, so that hooks can be told them before the tasks exist.
    pub fn reserve_ids(&mut self, count: usize) -> Result<Vec<TaskId>> {
        self.require_own_board()?;
        let next = TaskId(self.board()?.last_id + 1);
        if self.source.read(&Key::Task(next))?.is_some() {
            // The index is behind the files, as when an old copy of it was put back.
            self.rebuild_board()?;
        }
        let board = self.board_mut()?;
        let first = board.last_id + 1;
        board.last_id += count as u64;
        Ok((first..).take(count).map(TaskId).collect())
    }

    /// [`Self::add_tasks`], with an id from [`Self::reserve_ids`] for each draft.
    pub fn add_reserved(
        &mut self,
        actor: &Name,
        drafts: &[TaskDraft],
        ids: Vec<TaskId>,
        start: bool,
    ) -> Result<Vec<TaskId>> {
        let board = self.board()?;
        if board.all().len() + drafts.len() > limits::TASKS {
            return Err(Error::refused(
                format!("a team holds at most {} tasks", limits::TASKS),
                "delete finished tasks, or start another team",
            ));
        }
        drop(board);
        let mut keys = BTreeMap::new();
        for (draft, id) in drafts.iter().zip(&ids) {
            if let Some(key) = draft.key.as_deref().filter(|key| keys.insert(*key, *id).is_some()) {
                return Err(Error::usage(
                    format!("two tasks have the key {key:?}"),
                    "give each its own key",
                ));
            }
        }
        let held = !start && self.roster()?.is_model(actor) && self.presence(actor)?.turn.is_some();
        let mut edges = Vec::new();
        for (draft, &id) in drafts.iter().zip(&ids) {
            let task = Task {
                description: given(draft.description.as_ref()),
                owner: draft.owner.clone(),
                role: given(draft.role.as_ref()),
                files: draft.files.clone(),
                run: given(draft.run.as_ref()),
                verify: given(draft.verify.as_ref()),
                active_form: given(draft.active_form.as_ref()),
                metadata: draft.metadata.clone(),
                held,
                ..Task::new(id, draft.subject.clone(), actor.clone(), self.now)
            };
            check_fields(&task)?;
            self.check_owner(&task)?;
            // On a new board a task's id is its place in the request, so it cannot be misjudged.
            let known_below = if ids[0] == TaskId(1) { id } else { ids[0] };
            for blocker in &draft.blocked_by {
                edges.push((self.resolve_blocker(blocker, &keys, known_below)?, id));
            }
            self.log_task(EventKind::TaskCreated, actor, &task);
            self.put(Key::Task(id), Some(task));
        }
        self.link(&edges)?;
        // Nothing older waits on a new task, so a cycle would lie wholly among the new ones.
        self.refuse_cycles(&ids, |id| id >= ids[0])?;
        self.vet_commands(actor, &ids)?;
        for &id in &ids {
            self.change_task(id, |_| {})?;
        }
        if start {
            self.release_held(actor)?;
        }
        Ok(ids)
    }

    fn resolve_blocker(
        &mut self,
        blocker: &str,
        keys: &BTreeMap<&str, TaskId>,
        known_below: TaskId,
    ) -> Result<TaskId> {
        if let Some(id) = keys.get(blocker) {
            return Ok(*id);
        }
        match blocker.parse() {
            Ok(id) if id < known_below && self.find_task(id)?.is_some() => Ok(id),
            _ => Err(Error::refused(
                format!("there is no task {:?} to wait on", text::clip(blocker, 80)),
                match text::nearest(blocker, keys.keys().copied()) {
                    Some(key) => format!("did you mean {key:?}?"),
                    None => {
                        "name an existing task by its id, or one of the same request by its key"
                            .into()
                    }
                },
            )),
        }
    }

    /// An owner may be named before it is spawned, but one that exists must have the task's role.
    fn check_owner(&mut self, task: &Task) -> Result<()> {
        match &task.owner {
            Some(owner) if self.roster()?.find(owner).is_some() => self.check_role(owner, task),
            _ => Ok(()),
        }
    }

    /// Adds edges from blocker to blocked task.
    fn link(&mut self, edges: &[(TaskId, TaskId)]) -> Result<()> {
        let mut by_task = BTreeMap::<TaskId, (Vec<TaskId>, Vec<TaskId>)>::new();
        for &(blocker, blocked) in edges {
            by_task.entry(blocked).or_default().0.push(blocker);
            by_task.entry(blocker).or_default().1.push(blocked);
        }
        for (id, (blockers, blocks)) in by_task {
            self.change_task(id, |task| {
                for (list, more) in [(&mut task.blocked_by, blockers), (&mut task.blocks, blocks)] {
                    list.extend(more);
                    list.sort();
                    list.dedup();
                }
            })?;
        }
        Ok(())
    }

    fn unlink(&mut self, blocker: TaskId, blocked: TaskId) -> Result<()> {
        if self.find_task(blocker)?.is_some() {
            self.change_task(blocker, |task| task.blocks.retain(|id| *id != blocked))?;
        }
        if self.find_task(blocked)?.is_some() {
            self.change_task(blocked, |task| task.blocked_by.retain(|id| *id != blocker))?;
        }
        Ok(())
    }

    /// Walks the blockers of `from`, without recursion, since chains can be as long as the board.
    fn refuse_cycles(&mut self, from: &[TaskId], within: impl Fn(TaskId) -> bool) -> Result<()> {
        let (mut cleared, mut on_path) = (BTreeSet::new(), BTreeSet::new());
        for &root in from {
            let mut path = vec![(self.task(root)?, 0)];
            on_path.insert(root);
            while let Some((task, next)) = path.last_mut() {
                let Some(&blocker) = task.blocked_by.get(*next) else {
                    on_path.remove(&task.id);
                    cleared.insert(task.id);
                    path.pop();
                    continue;
                };
                *next += 1;
                if on_path.contains(&blocker) {
                    let cycle =
                        path.iter().map(|(task, _)| task).skip_while(|task| task.id != blocker);
                    let names = cycle
                        .take(8)
                        .map(|task| format!("{:?}", text::headline(&task.subject, 40)));
                    return Err(Error::refused(
                        format!(
                            "these tasks would wait on each other in a cycle: {}",
                            text::list(names)
                        ),
                        "remove one of those dependencies",
                    ));
                }
                if within(blocker) && !cleared.contains(&blocker) {
                    on_path.insert(blocker);
                    path.push((self.task(blocker)?, 0));
                }
            }
        }
        Ok(())
    }

    /// A teammate may change a task that it made or owns, or one that is nobody's.
    pub(super) fn check_may_change(&mut self, actor: &Name, task: &Task) -> Result<()> {
        match &task.owner {
            Some(owner) if !actor.directs() && owner != actor && task.created_by != *actor => {
                Err(Error::refused(
                    format!("task {} is {owner}'s", task.id),
                    format!("ask {owner} or the lead to change it"),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Changes a task's fields and dependencies.
    pub fn edit_task(&mut self, actor: &Name, id: TaskId, edit: &TaskEdit) -> Result<Rc<Task>> {
        self.require_own_board()?;
        let before = self.task(id)?;
        self.check_may_change(actor, &before)?;
        let moves = edit.owner.as_ref().is_some_and(|owner| *owner != before.owner);
        if before.status == TaskStatus::Completed && moves {
            return Err(Error::refused(
                format!("task {id} is completed, so its owner says who did it"),
                "add a follow-up task",
            ));
        }
        if before.status == TaskStatus::Completed && (edit.run.is_some() || edit.verify.is_some()) {
            return Err(Error::refused(
                format!("task {id} is completed, so its commands say how it was done and checked"),
                "add a follow-up task",
            ));
        }
        if before.status == TaskStatus::InProgress
            && (moves || edit.files.is_some() || edit.role.is_some() || edit.run.is_some())
        {
            return Err(Error::refused(
                format!(
                    "task {id} is in progress, so its owner, role, files and command are fixed"
                ),
                "release it first",
            ));
        }
        if !actor.is_person()
            && before.verify.is_some()
            && edit.verify.is_some()
            && edit.verify != before.verify
        {
            return Err(Error::refused(
                format!("only the person may change the verify command of task {id}"),
                "make the command pass, or ask the person",
            ));
        }
        let task = self.change_task(id, |task| apply(edit, task))?;
        check_fields(&task)?;
        self.check_owner(&task)?;
        self.vet_edit(actor, &before, &task)?;
        self.edit_edges(actor, &before, edit)?;
        self.log_task(EventKind::TaskEdited, actor, &task);
        let rewritten =
            (&task.subject, &task.description) != (&before.subject, &before.description);
        if let Some(owner) = task.owner.as_ref().filter(|owner| *owner != actor && rewritten)
            && self.presence(owner)?.told == Some(id)
        {
            self.presence_mut(owner)?.told = None;
            self.ring(owner);
        }
        self.task(id)
    }

    fn edit_edges(&mut self, actor: &Name, task: &Task, edit: &TaskEdit) -> Result<()> {
        let kept = edit.blocked_by.as_ref().unwrap_or(&task.blocked_by);
        for &blocker in task.blocked_by.iter().filter(|blocker| !kept.contains(blocker)) {
            self.unlink(blocker, task.id)?;
        }
        let blockers =
            kept.iter().chain(&edit.add_blocked_by).filter(|id| !task.blocked_by.contains(id));
        let blocks = edit.add_blocks.iter().filter(|id| !task.blocks.contains(id));
        let edges: Vec<_> =
            blockers.map(|id| (*id, task.id)).chain(blocks.map(|id| (task.id, *id))).collect();
        for &(blocker, blocked) in &edges {
            self.resolve_blocker(&blocker.to_string(), &BTreeMap::new(), TaskId(u64::MAX))?;
            let blocked = self.task(blocked)?;
            if matches!(blocked.status, TaskStatus::InProgress | TaskStatus::Completed) {
                return Err(Error::refused(
                    format!("task {} has started, so it takes no new blocker", blocked.id),
                    "release it first, or add a follow-up task",
                ));
            }
            if blocked.id != task.id {
                self.log_task(EventKind::TaskEdited, actor, &blocked);
            }
        }
        self.link(&edges)?;
        let completed = self.board()?.completed.clone();
        let blocked: Vec<_> = edges.iter().map(|(_, blocked)| *blocked).collect();
        self.refuse_cycles(&blocked, |id| !completed.contains(id))
    }

    /// Removes a task. Those that waited on it wait no longer.
    pub fn delete_task(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        self.require_own_board()?;
        let task = self.task(id)?;
        if !actor.directs() && task.created_by != *actor {
            return Err(Error::refused(
                format!("task {id} was made by {}", task.created_by),
                "ask the lead",
            ));
        }
        if task.status == TaskStatus::InProgress {
            self.take_from_owner(actor, &task, "deleted")?;
        }
        for &blocker in &task.blocked_by {
            self.unlink(blocker, id)?;
        }
        for &blocked in &task.blocks {
            self.unlink(id, blocked)?;
        }
        self.withdraw_task_approval(id)?;
        self.put::<Task>(Key::Task(id), None);
        let board = self.board_mut()?;
        board.forget(id);
        board.unreported.remove(id);
        if task.held {
            self.ring_for_prompts()?;
        }
        self.log_task(EventKind::TaskDeleted, actor, &task);
        Ok(task)
    }

    /// Lets go of the tasks that `creator` made in the turn that is ending.
    pub(super) fn release_held(&mut self, creator: &Name) -> Result<()> {
        let Some(held) = self.board()?.held.get(creator).cloned() else { return Ok(()) };
        for id in held.iter() {
            let task = self.change_task(id, |task| task.held = false)?;
            self.log_task(EventKind::TaskEdited, creator, &task);
        }
        Ok(())
    }

    /// First prompts wait while any task is held. Call this when one no longer is.
    pub(crate) fn ring_for_prompts(&mut self) -> Result<()> {
        if !self.board()?.held.is_empty() {
            return Ok(());
        }
        for member in &self.roster()?.members {
            if self.presence(&member.name)?.prompt_unread {
                self.ring(&member.name);
            }
        }
        Ok(())
    }
}

fn apply(edit: &TaskEdit, task: &mut Task) {
    let fields = [
        (&edit.description, &mut task.description),
        (&edit.role, &mut task.role),
        (&edit.run, &mut task.run),
        (&edit.verify, &mut task.verify),
        (&edit.active_form, &mut task.active_form),
    ];
    for (new, field) in fields.into_iter().filter(|(new, _)| new.is_some()) {
        *field = given(new.as_ref());
    }
    if let Some(subject) = &edit.subject {
        task.subject.clone_from(subject);
    }
    if let Some(owner) = &edit.owner {
        task.owner.clone_from(owner);
    }
    if let Some(files) = &edit.files {
        task.files = files.iter().filter(|pattern| !pattern.is_empty()).cloned().collect();
    }
    task.metadata.extend(edit.metadata.clone());
    task.metadata.retain(|_, value| !value.is_null());
}
