//! The graph as text and as a Mermaid chart.

use std::fmt::Write;

use super::{Graph, Node, Standing};
use crate::look;

impl Graph {
    /// One row a task, under the number of its stage.
    pub fn text(&self) -> String {
        let Some(last) = self.nodes.last() else { return String::new() };
        let subject = |node: &Node| look::one_line(&node.task.subject);
        let owner =
            |node: &Node| node.task.owner.as_ref().map(|o| o.to_string()).unwrap_or_default();
        let widest = |cell: &dyn Fn(&Node) -> String| {
            let widths = self.nodes.iter().map(|node| ratatui::text::Span::raw(cell(node)).width());
            widths.max().unwrap_or(0)
        };
        let (subjects, owners) = (widest(&subject).min(60), widest(&owner));
        let (digits, id_width) = (last.stage.to_string().len(), self.id_width());
        let mut out = String::new();
        for (at, node) in self.nodes.iter().enumerate() {
            let bracket = self.bracket(at);
            let stage = match bracket {
                "─" | "┌" => format!("stage {:>digits$}", node.stage),
                _ => " ".repeat("stage ".len() + digits),
            };
            let id = format!("#{}", node.task.id);
            let mut cells = vec![look::column(&subject(node), subjects)];
            cells.extend((owners > 0).then(|| look::column(&owner(node), owners)));
            cells.push(self.ties(&node.task));
            let mark = node.standing.mark().0;
            let row = format!("{stage} {bracket} {mark} {id:id_width$} {}", cells.join("  "));
            let _ = writeln!(out, "{}", row.trim_end());
        }
        let tally: Vec<_> = self.tally().map(|(words, _)| words).collect();
        format!("{out}\n{}\n", tally.join("  "))
    }

    /// A flowchart with an arrow from each task to those that wait on it.
    pub fn mermaid(&self) -> String {
        let mut out = String::from("flowchart LR\n");
        for Node { task, standing, .. } in &self.nodes {
            let (id, subject) = (task.id, mermaid_text(&look::one_line(&task.subject)));
            let owner = task.owner.as_ref().map(|owner| format!("<br>{owner}")).unwrap_or_default();
            let (mark, class) = (standing.mark().0, standing.word());
            let _ = writeln!(out, "    t{id}[\"{mark} #35;{id} {subject}{owner}\"]:::{class}");
        }
        for Node { task, .. } in &self.nodes {
            for blocker in self.blockers(task) {
                let _ = writeln!(out, "    t{blocker} --> t{}", task.id);
            }
        }
        for standing in Standing::ALL.into_iter().filter(|standing| self.count(*standing) > 0) {
            let _ = writeln!(
                out,
                "    classDef {} fill:{},color:#000",
                standing.word(),
                fill(standing)
            );
        }
        out
    }
}

fn fill(standing: Standing) -> &'static str {
    match standing {
        Standing::Completed => "#d3f2d3",
        Standing::InProgress => "#cfeaff",
        Standing::Ready => "#ffffff",
        Standing::Waiting => "#e8e8e8",
        Standing::Failed => "#ffd6d6",
    }
}

/// Punctuation as entity codes, so that a subject can be neither syntax, Markdown nor HTML.
fn mermaid_text(words: &str) -> String {
    let plain = |c: char| !c.is_ascii_punctuation() || ",.-/'?!".contains(c);
    words.chars().map(|c| if plain(c) { c.into() } else { format!("#{};", c as u32) }).collect()
}
