//! Adding tasks, and keeping their graph free of cycles.

use std::collections::{BTreeMap, BTreeSet};

use super::overlap;
use crate::{Error, EventKind, Key, Name, Result, Task, TaskDraft, TaskId, Team, limits, text};

pub(super) fn given(text: Option<&String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).cloned()
}

pub(super) fn check_fields(task: &Task) -> Result<()> {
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

    pub(super) fn resolve_blocker(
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
    pub(super) fn check_owner(&mut self, task: &Task) -> Result<()> {
        match &task.owner {
            Some(owner) if self.roster()?.find(owner).is_some() => self.check_role(owner, task),
            _ => Ok(()),
        }
    }

    /// Adds edges from blocker to blocked task.
    pub(super) fn link(&mut self, edges: &[(TaskId, TaskId)]) -> Result<()> {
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

    /// Walks the blockers of `from`, without recursion, since chains can be as long as the board.
    pub(super) fn refuse_cycles(
        &mut self,
        from: &[TaskId],
        within: impl Fn(TaskId) -> bool,
    ) -> Result<()> {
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
