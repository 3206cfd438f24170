//! `paneteam cost`.

use paneteam_model::{Result, Usage, text};
use serde_json::json;

use crate::cli::Global;
use crate::output::{or_dash, table};

#[derive(clap::Args)]
pub struct Args {
    /// Set the team's budget, or with 0 remove it. A team that it had paused goes on
    #[arg(long, value_name = "TOKENS", value_parser = tokens)]
    budget: Option<u64>,
}

fn tokens(text: &str) -> Result<u64, &'static str> {
    text.replace('_', "").parse().or(Err("give a whole number, such as 3000000 or 3_000_000"))
}

fn row(name: String, usage: &Usage) -> [String; 5] {
    let money = or_dash(usage.cost_usd.map(|cost| format!("${cost:.2}")));
    [
        name,
        usage.input_tokens.to_string(),
        usage.output_tokens.to_string(),
        usage.cached_tokens.to_string(),
        money,
    ]
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let ops = global.connect()?;
    if let Some(budget) = args.budget {
        ops.apply(|team, actor| team.set_budget(actor, (budget > 0).then_some(budget)))?;
    }
    let status = ops.status()?;
    let mut tasks = ops.tasks(None)?;
    tasks.retain(|task| task.usage != Usage::default());
    let report = json!({
        "total": status.usage,
        "tokens": status.usage.tokens(),
        "budget": status.budget,
        "members": status.members.iter().map(|member| json!({ "name": member.name, "usage": member.usage })).collect::<Vec<_>>(),
        "tasks": tasks.iter().map(|task| json!({ "id": task.id, "usage": task.usage })).collect::<Vec<_>>(),
    });
    global.show(&report, || {
        let members =
            status.members.iter().map(|member| row(member.name.to_string(), &member.usage));
        let members = members.chain([row("total".into(), &status.usage)]);
        let mut parts = vec![table(["MEMBER", "INPUT", "OUTPUT", "CACHED", "COST"], members)];
        if !tasks.is_empty() {
            let rows = tasks.iter().map(|task| {
                row(format!("#{} {}", task.id, text::headline(&task.subject, 40)), &task.usage)
            });
            parts.push(table(["TASK", "INPUT", "OUTPUT", "CACHED", "COST"], rows));
        }
        parts.extend(status.budget.map(|budget| {
            format!("Used {} of a budget of {budget} tokens.", status.usage.tokens())
        }));
        parts.join("\n\n")
    })
}
