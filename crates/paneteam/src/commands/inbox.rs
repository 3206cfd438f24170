//! `paneteam inbox`.

use std::rc::Rc;

use paneteam_model::{Message, Result, text};
use paneteam_store::Topic;

use crate::cli::{Global, Patience};
use crate::{launch, output};

#[derive(clap::Args)]
pub struct Args {
    /// If there is no mail, wait for some
    #[arg(long, conflicts_with = "follow")]
    wait: bool,
    /// Go on printing mail as it arrives
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    patience: Patience,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let ops = global.connect()?;
    let mailbox = ops.own_mailbox()?;
    let show = |messages: &[Rc<Message>]| {
        let line = |message: &Rc<Message>| match global.json {
            true => format!("{}\n", super::send::json(message)),
            // Indented, a message's own lines cannot pass for another's heading.
            false => format!(
                "[{}] {}: {}\n",
                message.id,
                message.from,
                text::printable(message.text.trim_end()).replace('\n', "\n    ")
            ),
        };
        output::write(&messages.iter().map(line).collect::<String>()).map_err(output::cannot_print)
    };
    let look = || {
        let shown = ops.read_mail(&mailbox, show)?;
        Ok((!args.follow && (shown > 0 || !args.wait)).then_some(shown))
    };
    let done = ops.store.wait_for(&Topic::Member(mailbox.clone()), args.patience.timeout, look)?;
    let shown = done.ok_or_else(|| paneteam_ops::timed_out("mail"))?;
    if shown == 0 && !global.json && launch::has_terminal() {
        output::note("You have no unread mail.");
    }
    Ok(())
}
