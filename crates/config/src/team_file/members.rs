//! The `[lead]` and `[[teammate]]` tables.

use std::collections::BTreeMap;

use paneteam_model::{Kind, MemberSpec, Name, Result, limits};
use toml::Spanned;

use super::{Reader, lower, word};
use crate::document::{MemberTable, at};
use crate::roles::model_name;

impl Reader<'_> {
    pub(super) fn lead(&self, table: &Spanned<MemberTable>) -> Result<MemberSpec> {
        let options = table.get_ref();
        let renamed = options.name.as_ref().filter(|name| !name.get_ref().is_lead()).map(at);
        if let Some(at) = renamed.or(options.count.as_ref().map(at)) {
            return Err(self.source.error(
                at,
                "there is one lead, called team-lead",
                "remove this line",
            ));
        }
        let spec = self.member(Name::lead(), table)?;
        Ok(MemberSpec { auto_claim: options.auto_claim == Some(true), ..spec })
    }

    pub(super) fn teammates(
        &self,
        tables: &[Spanned<MemberTable>],
        led: bool,
    ) -> Result<Vec<MemberSpec>> {
        let mut specs = Vec::new();
        let mut places = BTreeMap::new();
        for table in tables {
            if let Some(delegate) = &table.get_ref().delegate {
                let hint = "move `delegate` to [lead]";
                return Err(self.source.error(
                    at(delegate),
                    "only the lead can be in delegate mode",
                    hint,
                ));
            }
            let room = limits::MEMBERS - usize::from(led) - specs.len();
            for (name, at) in self.names(table, room)? {
                if let Some(first) = places.insert(name.clone(), at) {
                    let message = format!(
                        "line {} already has a teammate called {name}",
                        self.source.line(first)
                    );
                    return Err(self.source.error(
                        at,
                        message,
                        "rename one, or use `count` for several alike",
                    ));
                }
                specs.push(self.member(name, table)?);
            }
        }
        Ok(specs)
    }

    /// The names that one table stands for, each with its place.
    fn names(&self, table: &Spanned<MemberTable>, room: usize) -> Result<Vec<(Name, usize)>> {
        let Some(name) = &table.get_ref().name else {
            return Err(self.source.error(
                at(table),
                "this teammate has no `name`",
                "add a line: name = \"...\"",
            ));
        };
        let (place, name) = (at(name), name.get_ref());
        if name.directs() || name.is_runtime() {
            let hint = "choose another name; the lead goes in a [lead] table";
            return Err(self.source.error(place, format!("the name {name} is reserved"), hint));
        }
        let count = table.get_ref().count.as_ref();
        if count.map_or(1, |count| *count.get_ref()) > room {
            let message = format!("a team has at most {} members", limits::MEMBERS);
            return Err(self.source.error(count.map_or(place, at), message, "use fewer teammates"));
        }
        let Some(count) = count else { return Ok(vec![(name.clone(), place)]) };
        if *count.get_ref() == 0 {
            return Err(self.source.error(
                at(count),
                "`count` is 0",
                "use 1 or more, or remove this teammate",
            ));
        }
        let numbered =
            |n| format!("{name}-{n}").parse().map_err(|error| self.source.locate(place, error));
        (1..=*count.get_ref()).map(|n| Ok((numbered(n)?, place))).collect()
    }

    fn member(&self, name: Name, table: &Spanned<MemberTable>) -> Result<MemberSpec> {
        let options = table.get_ref();
        let agent = lower(options.agent.as_ref().map(Spanned::get_ref));
        if agent.as_deref() == Some(Kind::Command.as_str()) && options.args.is_empty() {
            let hint = "add its command line: args = [\"program\", \"argument\"]";
            return Err(self.source.error(
                at(table),
                format!("{name} has no program to run"),
                hint,
            ));
        }
        Ok(MemberSpec {
            agent,
            role: lower(options.role.as_ref().map(Spanned::get_ref)),
            prompt: self.prose("prompt", options.prompt.as_ref(), limits::TEXT_BYTES)?,
            instructions: self.prose(
                "instruction",
                options.instructions.as_ref(),
                limits::TEXT_BYTES,
            )?,
            model: word(options.model.as_ref()).and_then(model_name),
            effort: lower(options.effort.as_ref()),
            permission_mode: options.permission_mode,
            cwd: options.cwd.clone(),
            worktree: options.worktree,
            plan: options.plan,
            auto_claim: options.auto_claim.unwrap_or(true) && !options.no_auto_claim,
            args: options.args.clone(),
            name,
        })
    }
}
