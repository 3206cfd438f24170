//! The `[[task]]` tables: each by itself, the graph they form, and who could take them.

use std::collections::HashMap;

use paneteam_model::{Error, MemberSpec, Result, TaskDraft, limits, text};
use toml::Spanned;

use super::{GOAL, Reader, lower, word};
use crate::document::{TaskTable, at};
use crate::source::suggest;

impl Reader<'_> {
    pub(super) fn tasks(&mut self, tables: &[Spanned<TaskTable>]) -> Result<Vec<TaskDraft>> {
        if let Some(extra) = tables.get(limits::TASKS) {
            let message = format!("a board holds at most {} tasks", limits::TASKS);
            return Err(self.source.error(
                at(extra),
                message,
                "split the work over several team files",
            ));
        }
        let drafts =
            tables.iter().map(|table| self.task(table.get_ref())).collect::<Result<Vec<_>>>()?;
        let blockers = self.link(tables, &drafts)?;
        match find_cycle(&blockers) {
            Some(cycle) => Err(self.cycle_error(tables, &drafts, &cycle)),
            None => Ok(drafts),
        }
    }

    fn task(&mut self, table: &TaskTable) -> Result<TaskDraft> {
        let Some(subject) = self.prose("subject", Some(&table.subject), limits::LINE_BYTES)? else {
            return Err(self.source.error(
                at(&table.subject),
                "the subject is empty",
                "say what is to be done",
            ));
        };
        let blockers = table.blocked_by.iter().flat_map(|list| list.get_ref().iter());
        Ok(TaskDraft {
            subject,
            description: self.prose(
                "description",
                table.description.as_ref(),
                limits::TEXT_BYTES,
            )?,
            key: lower(table.key.as_ref().map(Spanned::get_ref)),
            blocked_by: blockers.filter_map(|key| lower(Some(key))).collect(),
            owner: table.owner.clone().map(Spanned::into_inner),
            role: lower(table.role.as_ref().map(Spanned::get_ref)),
            files: self.files(table)?,
            run: self.command(table.run.as_ref()),
            verify: self.command(table.verify.as_ref()),
            ..TaskDraft::default()
        })
    }

    fn files(&self, table: &TaskTable) -> Result<Vec<String>> {
        let Some(list) = &table.files else { return Ok(Vec::new()) };
        let patterns: Vec<String> =
            list.get_ref().iter().filter_map(|pattern| word(Some(pattern))).collect();
        for pattern in &patterns {
            limits::check("file pattern", pattern, limits::LINE_BYTES)
                .map_err(|error| self.source.locate(at(list), error))?;
            globset::Glob::new(pattern).map_err(|error| {
                self.source.error(at(list), error, "write a path, or a glob such as src/**/*.rs")
            })?;
        }
        Ok(patterns)
    }

    fn command(&mut self, command: Option<&Spanned<String>>) -> Option<String> {
        let command = command?;
        if command.get_ref().contains(GOAL) {
            let message = format!("{GOAL} is never filled in within a command");
            self.doubt(at(command), message, "put it in the subject or description");
        }
        word(Some(command.get_ref()))
    }

    /// The positions of each task's blockers.
    fn link(&self, tables: &[Spanned<TaskTable>], drafts: &[TaskDraft]) -> Result<Vec<Vec<usize>>> {
        let key_place = |position: usize| tables[position].get_ref().key.as_ref().map_or(0, at);
        let mut positions = HashMap::new();
        for (position, draft) in drafts.iter().enumerate() {
            let Some(key) = draft.key.as_deref() else { continue };
            if let Some(first) = positions.insert(key, position) {
                let message = format!(
                    "line {} already uses the key `{key}`",
                    self.source.line(key_place(first))
                );
                return Err(self.source.error(
                    key_place(position),
                    message,
                    "give each task its own key",
                ));
            }
        }
        let unknown = |table: &Spanned<TaskTable>, key: &str| {
            let keys: Vec<&str> = drafts.iter().filter_map(|draft| draft.key.as_deref()).collect();
            let hint = match keys[..] {
                [] => format!("add `key = \"{key}\"` to the task that this one waits on"),
                _ => suggest(key, "keys", &keys),
            };
            self.source.error(blockers_place(table), format!("no task has the key `{key}`"), hint)
        };
        let link = |(table, draft): (_, &TaskDraft)| {
            let position = |key: &String| {
                positions.get(key.as_str()).copied().ok_or_else(|| unknown(table, key))
            };
            draft.blocked_by.iter().map(position).collect()
        };
        tables.iter().zip(drafts).map(link).collect()
    }

    fn cycle_error(
        &self,
        tables: &[Spanned<TaskTable>],
        drafts: &[TaskDraft],
        cycle: &[usize],
    ) -> Error {
        let keys =
            cycle.iter().chain(&cycle[..1]).filter_map(|position| drafts[*position].key.as_deref());
        let message = format!(
            "tasks wait on each other in a cycle: {}",
            keys.collect::<Vec<_>>().join(" -> ")
        );
        self.source.error(
            blockers_place(&tables[cycle[0]]),
            message,
            "remove one of these from `blocked_by`",
        )
    }

    /// An owner or role may be spawned later, so only what looks like a slip of the hand, in a
    /// team with no lead to spawn anyone, is an error.
    pub(super) fn check_takers(
        &mut self,
        tables: &[Spanned<TaskTable>],
        lead: Option<&MemberSpec>,
        teammates: &[MemberSpec],
    ) -> Result<()> {
        let members = || lead.into_iter().chain(teammates);
        let names: Vec<&str> = members().map(|member| member.name.as_str()).collect();
        let roles: Vec<&str> = members().filter_map(|member| member.role.as_deref()).collect();
        for table in tables.iter().map(Spanned::get_ref) {
            let owner = table.owner.as_ref().filter(|owner| !owner.get_ref().directs());
            let owner =
                owner.map(|owner| (at(owner), "is called", owner.get_ref().to_string(), &names));
            let role = table.role.as_ref();
            let role = role.and_then(|role| {
                Some((at(role), "has the role", lower(Some(role.get_ref()))?, &roles))
            });
            for (at, relation, wanted, known) in owner.into_iter().chain(role) {
                if known.contains(&wanted.as_str()) {
                    continue;
                }
                let message = format!("no teammate {relation} {wanted}");
                if lead.is_none() && text::nearest(&wanted, known.iter().copied()).is_some() {
                    return Err(self.source.error(at, message, suggest(&wanted, "choices", known)));
                }
                self.doubt(at, message, "the task waits until one is spawned");
            }
        }
        Ok(())
    }
}

fn blockers_place(table: &Spanned<TaskTable>) -> usize {
    table.get_ref().blocked_by.as_ref().map_or(at(table), at)
}

/// Tasks of which each waits on the next, and the last on the first. A chain may be as long as
/// the board, so the search keeps its own stack.
fn find_cycle(blockers: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut unvisited: Vec<_> = blockers.iter().map(|blockers| blockers.iter()).collect();
    let mut on_path = vec![false; blockers.len()];
    for start in 0..blockers.len() {
        let mut path = vec![start];
        while let Some(&task) = path.last() {
            on_path[task] = true;
            match unvisited[task].next() {
                Some(&next) if on_path[next] => {
                    return Some(path.into_iter().skip_while(|t| *t != next).collect());
                }
                Some(&next) => path.push(next),
                None => {
                    on_path[task] = false;
                    path.pop();
                }
            }
        }
    }
    None
}
