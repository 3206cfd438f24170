//! `paneteam send`.

use std::io::Read;

use paneteam_model::{Error, Message, MessageId, Outgoing, Result, limits};
use serde_json::{Value, json};

use crate::cli::{Global, Patience, word};
use crate::output;

#[derive(clap::Args)]
#[command(
    override_usage = "paneteam send [OPTIONS] <TO> <TEXT>\n       paneteam send [OPTIONS] --all <TEXT>",
    after_help = "Examples:
  paneteam send alice 'Use the v2 API'
  paneteam send --all '[DECISION] Errors are returned, never thrown'
  git diff | paneteam send reviewer - --wait"
)]
pub struct Args {
    /// A member, lead, or user for the person. Left out with --all
    #[arg(value_name = "TO", allow_hyphen_values = true, value_parser = no_option)]
    first: Option<String>,
    /// The message, or - to read it from standard input
    #[arg(value_name = "TEXT", allow_hyphen_values = true, value_parser = no_option)]
    second: Option<String>,
    /// Send to every other member
    #[arg(long)]
    all: bool,
    /// A short line to show in place of the text
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Start no turn: the message rides along with the reader's next one
    #[arg(long, conflicts_with = "interrupt")]
    no_wake: bool,
    /// Cut the reader's current turn short first
    #[arg(long)]
    interrupt: bool,
    /// The message that this one answers
    #[arg(long, value_name = "ID", value_parser = word::<MessageId>)]
    reply_to: Option<MessageId>,
    /// Return once the reader has it
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    patience: Patience,
}

/// A text may begin with a dash, as a list does, but a misspelt option must not be sent as one.
fn no_option(word: &str) -> Result<String, &'static str> {
    if word.starts_with("--") && !word.contains(char::is_whitespace) {
        return Err("there is no such option; to send that as text, pipe it to -");
    }
    Ok(word.into())
}

/// A message as it is printed.
pub fn json(message: &Message) -> Value {
    let Message { id, from, to, text, summary, timestamp, reply_to, .. } = message;
    json!({ "id": id, "from": from, "to": to, "text": text, "summary": summary, "timestamp": timestamp, "replyTo": reply_to })
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let (to, text) = match (args.all, &args.first, &args.second) {
        (true, Some(text), None) => (None, text),
        (false, Some(to), Some(text)) => (Some(to.parse()?), text),
        _ => {
            return Err(Error::usage(
                "give a reader and a text, or --all and a text",
                "put the text in quotes",
            ));
        }
    };
    let text = if text == "-" { read_stdin()? } else { text.clone() };
    let Args { summary, interrupt, reply_to, .. } = args;
    let mail =
        Outgoing { summary, interrupt, reply_to, ..Outgoing::new(text).waking(!args.no_wake) };
    let ops = global.connect()?;
    let sent = match &to {
        Some(to) => vec![ops.send(to, &mail)?],
        None => ops.broadcast(&mail)?,
    };
    for sent in &sent {
        if let Some(state) = sent.reader.filter(|state| state.is_gone()) {
            output::warn(format!(
                "{} is {state}; the message is kept until it runs again",
                sent.message.to
            ));
        }
    }
    if args.wait {
        ops.wait_for_receipts(&sent, args.patience.timeout)?;
    }
    let mut messages = sent.iter().map(|sent| json(&sent.message));
    let printed =
        if to.is_some() { messages.next().unwrap_or_default() } else { messages.collect() };
    global.show(&printed, || {
        let verb = if args.wait { "delivered to" } else { "queued for" };
        sent.iter()
            .map(|sent| format!("message {} {verb} {}\n", sent.message.id, sent.message.to))
            .collect()
    })
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| {
        Error::failed(
            format!("cannot read standard input: {error}"),
            "give the text as an argument",
        )
    })?;
    if bytes.len() > limits::TEXT_BYTES {
        return Err(limits::too_long("message", limits::TEXT_BYTES));
    }
    String::from_utf8(bytes).map_err(|_| {
        Error::usage("standard input is not UTF-8 text", "convert it, or send its path")
    })
}
