//! `paneteam join`, and the lead process of the mirror that it runs.

use paneteam_config::Config;
use paneteam_lead::{Lead, Setup};
use paneteam_model::{Error, Kind, MemberSpec, Mode, Result};
use paneteam_native::{Bridge, NativeTeam, claude_home};
use paneteam_ops::Ops;
use paneteam_panes::Place;
use paneteam_store::Store;

use super::spawn;
use crate::cli::Global;
use crate::launch::{self, Display, Preparation};
use crate::{leading, output};

pub fn run(global: &Global, args: spawn::Args) -> Result<()> {
    let here = launch::current_dir()?;
    let native = NativeTeam::find(&claude_home(), global.named_team()?.as_ref(), &here)?;
    let (spec, patience) = args.into_spec();
    let (name, spec) = (spec.name.clone(), MemberSpec { auto_claim: false, ..spec });
    if spec.worktree || spec.plan {
        let hint = "leave out --worktree and --plan";
        return Err(Error::usage(
            "Claude Code's lead cannot merge a branch or review a plan of ours",
            hint,
        ));
    }

    // Beside Claude Code's panes the lead process needs none of its own.
    let is_beside = paneteam_native::panes_beside(&native).is_some();
    let teammate_mode = Some(if is_beside { Mode::Headless } else { Mode::Auto });
    let display = Display { teammate_mode, detach: true, patience };
    let preparation = Preparation::new(here, None, display)?;
    let earlier =
        Store::open(preparation.home.team(&native.mirror_name()?)).map(Ops::as_person).ok();
    if let Some(earlier) = &earlier
        && !earlier.roster()?.mirrored
    {
        let cause = format!("paneteam has a team of its own called {}", earlier.name());
        return Err(Error::refused(cause, "stop it, and remove it with `paneteam clean`"));
    }
    let ops = match earlier {
        Some(ops) if ops.is_running() => add(&ops, spec).map(|()| ops)?,
        ended => {
            ended
                .iter()
                .try_for_each(|ops| paneteam_ops::clean(&preparation.home, ops.name()).map(drop))?;
            let founding = preparation.founding(global)?;
            let ops = paneteam_native::found_mirror(&native, &preparation.home, founding)?;
            add(&ops, spec).inspect_err(|_| drop(ops.store.remove()))?;
            preparation.announce();
            preparation.start_elsewhere(&ops)?;
            ops
        }
    };

    ops.wait_until("its place in the team", patience.timeout, |team| {
        let is_gone = team.presence(&name)?.state.is_gone() || !ops.is_running();
        Ok((is_gone || native.has_guest(&name)?).then_some(()))
    })?;
    spawn::show_started(global, &ops, name.clone(), patience)?;
    output::note(format!(
        "Tell the lead of {} that {name} has joined; it can then send it mail and tasks.",
        native.name()
    ));
    if !native.lead_reads_mail()? {
        output::warn(format!(
            "Claude Code's lead watches its mail only once it has spawned a teammate of its own. \
             Ask it to spawn one; until then, what {name} sends it is kept."
        ));
    }
    Ok(())
}

fn add(ops: &Ops, spec: MemberSpec) -> Result<()> {
    let specs = paneteam_ops::locate(&[spec], ".".as_ref())?;
    ops.apply(|team, person| {
        team.spawn(person, &specs)?;
        if team.member(&specs[0].name)?.kind == Kind::External {
            return Err(Error::usage("an external member cannot join", "use `--agent command`"));
        }
        Ok(())
    })
}

/// Runs a mirror until Claude Code's team ends or our last teammate leaves it.
pub fn lead(ops: &Ops, place: Place, config: Config) -> Result<()> {
    let native = NativeTeam::find(&claude_home(), Some(ops.name()), &launch::current_dir()?)?;
    let beside = paneteam_native::panes_beside(&native).filter(|_| place == Place::Headless);
    let _bridge = Bridge::start(native, ops.store.clone())?;
    let Some(tmux) = beside else { return leading::lead_here(ops, place, config) };
    let setup = Setup {
        store: ops.store.clone(),
        mode: Mode::Tmux,
        tmux_socket: Some(tmux.socket().to_owned()),
        panes: Box::new(tmux),
        lead_here: false,
        variants: config.variants,
    };
    // Whoever waits for the team to stop is waiting for this process to be gone.
    Lead::take(setup)?.run().map(std::mem::forget)
}
