//! Adding members, and settling how each is run. An agent gains no authority by spawning one.

use crate::{
    ApprovalKind, Batch, Error, EventKind, Key, Kind, Member, MemberSpec, Name, Outgoing,
    PermissionMode, Phase, Presence, Purpose, Result, Roster, State, Subject, Team, limits, text,
};

const COLOURS: [&str; 8] = ["blue", "green", "yellow", "purple", "orange", "pink", "cyan", "red"];

/// These become an agent's arguments, so they must not be able to pass for a flag.
pub(super) fn check_word(what: &str, word: Option<&String>) -> Result<()> {
    let plain = |word: &String| {
        word.len() <= 256
            && word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@[]".contains(c))
    };
    match word {
        Some(word) if !plain(word) => Err(Error::usage(
            format!("{:?} is not a {what}", text::clip(word, 80)),
            format!("give the {what} as the agent's own command line spells it"),
        )),
        _ => Ok(()),
    }
}

/// Refuses what only a member with a model can do, rather than seem to have granted it.
fn check_abilities(kind: Kind, spec: &MemberSpec) -> Result<()> {
    let asked = [
        (spec.plan, "be held to a plan", "plan"),
        (spec.permission_mode.is_some(), "be held to a permission mode", "permission mode"),
        (spec.model.is_some(), "be given a model", "model"),
        (spec.effort.is_some(), "be given an effort", "effort"),
    ];
    match asked.into_iter().find(|(is_asked, ..)| *is_asked && !kind.is_model()) {
        Some((_, ability, option)) => Err(Error::refused(
            format!("a member of kind {kind} cannot {ability}"),
            format!("leave out the {option} option"),
        )),
        None => Ok(()),
    }
}

/// The mode that the lead was started in.
fn launch_mode(roster: &Roster) -> Option<PermissionMode> {
    roster.lead().and_then(|lead| lead.permission_mode).or(roster.permission_mode)
}

fn too_loose(mode: PermissionMode, ceiling: PermissionMode) -> Error {
    Error::refused(
        format!("{mode} is looser than the lead's permission mode, {ceiling}"),
        "only the person can grant that",
    )
}

impl Team<'_> {
    /// Adds members, all or none. The lead process then opens their panes.
    pub fn spawn(&mut self, actor: &Name, specs: &[MemberSpec]) -> Result<()> {
        let phase = self.roster()?.phase;
        self.require_director(actor, "spawn teammates", "ask the lead for help")?;
        let asker = if phase == Phase::Preparing { Name::lead() } else { actor.clone() };
        let mut batch = Batch { asker, waiting: Default::default() };
        for spec in specs {
            self.check_vacancy(&spec.name, phase)?;
            let member = self.resolve(actor, spec)?;
            let doubt = if actor.is_person() { None } else { self.doubt_about(&member)? };
            let (name, kind) = (&spec.name, member.kind);
            self.enrol(Member { wanted: doubt.is_none(), ..member })?;
            if let Some(doubt) = doubt {
                self.set_state(
                    name,
                    State::Blocked,
                    Some("waits for the person's approval".into()),
                )?;
                self.queue_approval(
                    actor,
                    ApprovalKind::Spawn,
                    doubt,
                    Some(Subject::Member(name.clone())),
                )?;
            }
            if let Some(prompt) = spec.prompt.as_ref().filter(|prompt| !prompt.trim().is_empty()) {
                limits::check("prompt", prompt, limits::TEXT_BYTES)?;
                self.post(actor, name, Purpose::Prompt, Outgoing::new(prompt))?;
                self.presence_mut(name)?.prompt_unread = kind.is_model();
                batch.waiting.extend((kind.is_model() && !name.is_lead()).then(|| name.clone()));
            }
        }
        if !batch.waiting.is_empty() {
            self.desk_mut()?.batches.push(batch);
        }
        Ok(())
    }

    fn check_vacancy(&mut self, name: &Name, phase: Phase) -> Result<()> {
        let roster = self.roster()?;
        if name.is_person() || name.is_runtime() || (name.is_lead() && phase != Phase::Preparing) {
            return Err(Error::refused(
                format!("the name {name} is reserved"),
                "choose another name",
            ));
        }
        // One that stopped with its team is still wanted, and keeps its task for `resume`.
        let state = self.presence(name)?.state;
        if roster
            .find(name)
            .is_some_and(|old| !state.is_gone() || (old.wanted && state == State::Stopped))
        {
            return Err(Error::refused(
                format!("{name} is already in the team"),
                format!("send {name} a message, or choose another name"),
            ));
        }
        self.check_room(name)
    }

    pub(super) fn check_room(&mut self, newcomer: &Name) -> Result<()> {
        let roster = self.roster()?;
        let awaiting =
            self.desk()?.waiting().filter(|approval| approval.kind == ApprovalKind::Spawn).count();
        let others =
            roster.members.iter().filter(|member| member.wanted && member.name != *newcomer);
        if others.count() + awaiting >= limits::MEMBERS {
            return Err(Error::refused(
                format!("a team has at most {} members", limits::MEMBERS),
                "stop one first",
            ));
        }
        Ok(())
    }

    /// The kind behind an agent's name, which is a kind itself or one of the person's variants.
    fn kind_of(&mut self, agent: &str) -> Result<Kind> {
        let settings = self.settings()?;
        settings.variants.get(agent).copied().map_or_else(|| agent.parse(), Ok).map_err(
            |error: Error| {
                let variants: String =
                    settings.variants.keys().map(|name| format!(", {name}")).collect();
                let kinds = Kind::ALL.iter().map(|kind| kind.as_str());
                let known = kinds.chain(settings.variants.keys().map(String::as_str));
                let hint = match text::nearest(agent, known) {
                    Some(nearest) => format!("did you mean {nearest}?"),
                    None => error.hint + &variants,
                };
                Error { hint, ..error }
            },
        )
    }

    fn resolve(&mut self, actor: &Name, spec: &MemberSpec) -> Result<Member> {
        let (roster, settings) = (self.roster()?, self.settings()?);
        let lead = roster.lead().filter(|lead| lead.kind.is_model());
        let names_program = spec.args.first().is_some_and(|first| !first.starts_with('-'));
        let agent = (spec.agent.as_ref().map(|agent| agent.to_lowercase()))
            .or_else(|| (names_program && !spec.name.is_lead()).then(|| Kind::Command.to_string()))
            .or_else(|| lead.map(|lead| lead.agent.clone()))
            .or_else(|| settings.default_agent.clone())
            .ok_or_else(|| {
                Error::failed(
                    "no agent CLI is installed: found none of claude, codex and opencode",
                    "install one (npm install -g @anthropic-ai/claude-code), or try `paneteam demo`, which needs none",
                )
            })?;
        let kind = self.kind_of(&agent)?;
        if kind == Kind::Command && spec.args.is_empty() && !settings.variants.contains_key(&agent)
        {
            return Err(Error::usage("a command member needs a program", "give it after --"));
        }
        limits::check("role", spec.role.as_deref().unwrap_or_default(), limits::LINE_BYTES)?;
        let role = spec.role.as_ref().map_or(Ok(None), |role| settings.usable_role(role))?;
        let like_lead = lead.filter(|lead| lead.agent == agent);
        // A role file names Claude's models, which mean nothing to another agent.
        let claude_role = role.filter(|_| kind == Kind::Claude);
        let model = spec
            .model
            .clone()
            .or_else(|| claude_role?.model.clone())
            .filter(|model| model != "inherit");
        let model = model.or_else(|| like_lead?.model.clone());
        let effort = spec
            .effort
            .clone()
            .or_else(|| claude_role?.effort.clone())
            .or_else(|| like_lead?.effort.clone());
        check_word("model", model.as_ref())?;
        check_word("effort", effort.as_ref())?;
        limits::check(
            "text of the instructions",
            spec.instructions.as_deref().unwrap_or_default(),
            limits::PASSAGE_BYTES,
        )?;
        let (permission_mode, in_plan_mode) =
            self.settle_mode(actor, spec, role.and_then(|role| role.permission_mode))?;
        check_abilities(kind, spec)?;
        let plans = kind.is_model() && (spec.plan || in_plan_mode);
        let place = roster
            .members
            .iter()
            .position(|member| member.name == spec.name)
            .unwrap_or(roster.members.len());
        Ok(Member {
            name: spec.name.clone(),
            agent,
            kind,
            cwd: spec.cwd.clone().unwrap_or_else(|| roster.project.clone()),
            colour: role
                .and_then(|role| role.colour.clone())
                .unwrap_or_else(|| COLOURS[place % COLOURS.len()].into()),
            wanted: true,
            auto_claim: spec.auto_claim && !spec.name.is_lead(),
            role: spec.role.clone().filter(|role| !role.is_empty()),
            instructions: spec.instructions.clone(),
            model,
            effort,
            permission_mode,
            worktree: spec.worktree || role.is_some_and(|role| role.worktree),
            plans,
            needs_plan: plans,
            awaits_mode: plans && in_plan_mode,
            args: spec.args.clone(),
        })
    }

    /// The mode a member runs in, and whether it starts read-only. Our guard enforces a teammate's
    /// plan mode, so the mode it is launched in is the one that approval grants.
    fn settle_mode(
        &mut self,
        actor: &Name,
        spec: &MemberSpec,
        of_role: Option<PermissionMode>,
    ) -> Result<(Option<PermissionMode>, bool)> {
        let roster = self.roster()?;
        if spec.name.is_lead() {
            return Ok((spec.permission_mode.or(roster.permission_mode), false));
        }
        let lead = self.presence(&Name::lead())?;
        let launched = launch_mode(&roster);
        let current = lead.mode.or(launched).or(actor.is_lead().then_some(PermissionMode::Manual));
        let granted = lead.working_mode.or(launched).filter(|mode| *mode != PermissionMode::Plan);
        let ceiling = current.unwrap_or(PermissionMode::Manual);
        let mode = match spec.permission_mode {
            Some(asked) if asked > ceiling && !actor.is_person() => {
                return Err(too_loose(asked, ceiling));
            }
            Some(asked) => Some(asked),
            None => of_role.map(|mode| mode.min(ceiling)).or(current),
        };
        Ok(match mode {
            Some(PermissionMode::Plan) => (Some(granted.unwrap_or(PermissionMode::Manual)), true),
            mode => (mode, false),
        })
    }

    /// Why a member that an agent asked for needs the person's approval.
    fn doubt_about(&mut self, member: &Member) -> Result<Option<String>> {
        let (roster, settings) = (self.roster()?, self.settings()?);
        let Member { name, agent, cwd, args, .. } = member;
        let is_leads = roster.lead().is_some_and(|lead| lead.agent == *agent);
        let doubted = !args.is_empty()
            || !(is_leads || settings.allowed_agents.contains(agent))
            || !cwd.starts_with(&roster.project);
        let args =
            if args.is_empty() { String::new() } else { format!(" with the arguments {args:?}") };
        Ok(doubted.then(|| format!("Spawn {name}, running {agent}{args} in {}", cwd.display())))
    }

    /// Refuses to let the lead bring back a stopped member that it could not now spawn unasked.
    pub(super) fn check_revival(&mut self, member: &Member) -> Result<()> {
        let current = self.presence(&Name::lead())?.mode.or(launch_mode(&*self.roster()?));
        let ceiling = current.unwrap_or(PermissionMode::Manual);
        let mode = self.presence(&member.name)?.mode.max(member.permission_mode);
        if let Some(mode) = mode.filter(|mode| *mode > ceiling && member.kind.is_model()) {
            return Err(too_loose(mode, ceiling));
        }
        self.doubt_about(member)?.map_or(Ok(()), |_| {
            let message = format!("{} is stopped, and needs the person's approval", member.name);
            Err(Error::refused(message, "spawn it again, which asks for that"))
        })
    }

    fn enrol(&mut self, member: Member) -> Result<()> {
        let (name, kind) = (member.name.clone(), member.kind);
        self.log(EventKind::Spawned, Some(&name), &member.agent);
        let members = &mut self.roster_mut()?.members;
        match members.iter_mut().find(|old| old.name == name) {
            Some(old) => *old = member,
            None => members.push(member),
        }
        let usage = self.presence(&name)?.usage;
        self.put(
            Key::Presence(name.clone()),
            Some(Presence { since: self.now, usage, ..Presence::default() }),
        );
        self.await_host(&name, kind)
    }
}
