//! `paneteam approvals`, `approve` and `deny`.

use paneteam_model::{Approval, Result};
use serde_json::{Value, json};

use crate::cli::Global;
use crate::output::ago;

#[derive(clap::Args)]
pub struct Answer {
    /// Its id in `paneteam approvals`
    id: String,
    /// The reason or feedback; for a question, the answer
    #[arg(long, visible_alias = "answer", value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

fn json(approval: &Approval) -> Value {
    let Approval { id, member, kind, text, since, .. } = approval;
    json!({ "id": id, "member": member, "kind": kind, "text": text, "since": since })
}

pub fn list(global: &Global) -> Result<()> {
    let desk = global.connect()?.store.transact(|team| team.desk())?;
    global.show(&desk.waiting().map(json).collect::<Value>(), || {
        let entry = |Approval { id, member, kind, text, since, .. }: &Approval| {
            format!(
                "[{id}] {kind} from {member}, waiting {}\n    {}\n",
                ago(*since),
                text.trim().replace('\n', "\n    ")
            )
        };
        let entries: String = desk.waiting().map(entry).collect();
        if entries.is_empty() { "Nothing waits for you.".into() } else { entries }
    })
}

pub fn answer(global: &Global, args: Answer, approve: bool) -> Result<()> {
    let answer = paneteam_model::Answer { approve, text: args.reason };
    let approval = global.connect()?.apply(|team, actor| {
        team.require_person(actor, "answer from the command line")?;
        team.answer(actor, args.id.parse()?, &answer)
    })?;
    let verb = if approve { "Approved" } else { "Denied" };
    global.show(&json(&approval), || format!("{verb} {}'s {}.", approval.member, approval.kind))
}
