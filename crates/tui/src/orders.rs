//! Carries out what the person asks for, through the same operations as the command line.

use std::slice;
use std::sync::mpsc::{self, Sender};
use std::thread;

use paneteam_model::{Error, Interrupt, Name, Outgoing, Result, TaskEdit, text};
use paneteam_ops::{Ops, Stopping};

use crate::view::{Input, Order};

/// Starts a thread that carries orders out in turn, and tells `view` how each ended.
pub fn clerk(team: Ops, view: Sender<Input>) -> Sender<Order> {
    let (clerk, orders) = mpsc::channel::<Order>();
    thread::spawn(move || {
        for order in orders {
            // Those that wait on a process must not hold up the rest.
            let waits = matches!(order, Order::Spawn(_) | Order::Restart(_) | Order::Stop { .. });
            let (team, view) = (team.clone(), view.clone());
            let job = move || {
                let outcome = carry_out(&team, &order);
                drop(view.send(Input::Outcome(order, outcome)));
            };
            if waits { drop(thread::spawn(job)) } else { job() }
        }
    });
    clerk
}

/// Returns what to tell the person, which is nothing where the screen shows the result.
fn carry_out(ops: &Ops, order: &Order) -> Result<String> {
    Ok(match order {
        Order::Focus(name) => ops.focus(name).map(|()| String::new())?,
        Order::Peek(name) => ops.peek(name)?,
        Order::Send(Some(to), text) => match ops.send(to, &Outgoing::new(text))?.reader {
            Some(state) if state.is_gone() => {
                format!("{to} is {state}; the message is kept for it")
            }
            _ => format!("Sent to {to}"),
        },
        Order::Send(None, text) => {
            format!(
                "Sent to {}",
                text::plural(ops.broadcast(&Outgoing::new(text))?.len(), "member")
            )
        }
        Order::MarkRead(letters) => {
            ops.apply(|team, reader| {
                team.require_person(reader, "read the person's mail")?;
                team.mark_read(reader, letters)
            })?;
            String::new()
        }
        Order::AddTask(draft) => {
            format!("Added #{}", ops.add_tasks(slice::from_ref(draft), true)?[0].id)
        }
        Order::Assign(id, owner) => {
            let edit = TaskEdit { owner: Some(owner.clone()), ..TaskEdit::default() };
            ops.with_task(|team, actor| team.edit_task(actor, *id, &edit))?;
            format!("#{id} is for {}", owner.as_ref().map_or("anyone", Name::as_str))
        }
        Order::Retry(id) => {
            ops.with_task(|team, actor| team.retry(actor, *id))?;
            format!("#{id} is back on the board")
        }
        Order::Spawn(spec) => {
            ops.spawn(slice::from_ref(spec))?;
            started(ops, &spec.name)?
        }
        Order::Restart(name) => {
            ops.require_running()?;
            ops.apply(|team, actor| team.restart(actor, name, false))?;
            started(ops, name)?
        }
        Order::Interrupt(name) => {
            match ops.apply(|team, actor| team.interrupt(actor, name, Interrupt::Pause))? {
                true => format!("Interrupted {name}; a message lets it go on"),
                false => format!("{name} has no turn to interrupt"),
            }
        }
        Order::Stop { name, force } => {
            ops.request_stop(slice::from_ref(name), *force)?;
            if let Stopping::Declined(reason) = ops.wait_for_stop(name, true, None)? {
                let hint = "press x and then f to stop it anyway";
                return Err(Error::refused(format!("{name} declined: {reason}"), hint));
            }
            format!("{name} has stopped")
        }
        Order::StopTeam => ops.stop_team(None).map(|()| String::new())?,
        Order::Answer(id, answer) => {
            let asked = ops.apply(|team, actor| team.answer(actor, *id, answer))?;
            let verb = if answer.approve { "Approved" } else { "Denied" };
            format!("{verb} {}'s {}", asked.member, asked.kind)
        }
    })
}

fn started(ops: &Ops, name: &Name) -> Result<String> {
    ops.wait_for_start(slice::from_ref(name), None)?;
    match ops.member(name)? {
        member if member.state.is_gone() => {
            let why = member.detail.unwrap_or_else(|| "it exited".into());
            Err(Error::failed(format!("{name} could not start"), why))
        }
        _ => Ok(format!("{name} has started")),
    }
}
