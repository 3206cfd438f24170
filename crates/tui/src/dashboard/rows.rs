//! One line for each kind of row. Only rows in view are ever built.

use jiff::Timestamp;
use paneteam_model::{Event, EventKind, Name};
use paneteam_ops::MemberView;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::graph::Standing;
use crate::look::{self, BAD, DIM, GOOD, WARNING, column};
use crate::snapshot::{Need, Snapshot};

/// Longer names are cut, so that one cannot crowd out everything else.
const LONGEST_NAME: usize = 20;

/// The width of a column of the members' names.
pub fn name_width(team: &Snapshot) -> usize {
    let names = team.members.iter().map(|member| member.name.as_str().len());
    names.max().unwrap_or(0).clamp(4, LONGEST_NAME)
}

fn name(team: &Snapshot, name: &str, width: usize) -> Span<'static> {
    Span::styled(column(name, width) + " ", team.style_of(name))
}

/// The need at `place` among `needs`.
pub fn need(team: &Snapshot, needs: &[Need], place: usize, now: Timestamp) -> Line<'static> {
    let need = &needs[place];
    let longest = needs.iter().map(|need| need.who.len()).max().unwrap_or(0).min(LONGEST_NAME);
    let (mark, style) = match need.what {
        "mail" => ("»", Style::new()),
        "failed" | "dead" => ("✗", BAD),
        _ => ("!", WARNING.bold()),
    };
    let age = need.since.map(|since| look::age(since, now)).unwrap_or_default();
    Line::from(vec![
        Span::styled(format!(" {mark} "), style),
        name(team, &need.who, name_width(team).max(longest)),
        Span::styled(format!(" {:10}", need.what), style),
        Span::styled(format!("{age:>4}  "), DIM),
        Span::raw(need.text.clone()),
    ])
}

/// A member's mark, name and state, in columns.
pub fn who(team: &Snapshot, member: &MemberView) -> Vec<Span<'static>> {
    let (mark, style) = look::state(member.state);
    vec![
        Span::styled(format!(" {mark} "), style),
        name(team, member.name.as_str(), name_width(team)),
        Span::styled(format!(" {:8}", member.state), style),
    ]
}

/// The two ends of a member's row: what it is doing, and what it has.
pub fn member(
    team: &Snapshot,
    member: &MemberView,
    width: u16,
    now: Timestamp,
) -> (Line<'static>, Line<'static>) {
    let wide = width >= 120;
    let mut left = who(team, member);
    let age = member.since.map(|since| look::age(since, now)).unwrap_or_default();
    left.push(Span::styled(format!("  {age:>4}  "), DIM));
    left.push(team.occupation(member).into());
    if let (Some(_), Some(detail)) = (member.task, &member.detail) {
        left.push(Span::styled(format!(" · {}", look::one_line(detail)), DIM));
    }

    let mut right = Line::default();
    if member.unread > 0 {
        right.push_span(format!("  {} unread", member.unread));
    }
    let branch = team.branches.iter().find(|b| b.member.as_ref() == Some(&member.name));
    match branch.map(|branch| (branch, branch.unmerged())) {
        Some((_, Some(work))) => right.push_span(Span::styled(format!("  +{work}"), WARNING)),
        Some(_) if !wide => right.push_span(Span::styled("  merged", DIM)),
        _ => {}
    }
    if wide {
        let names = team.branches.iter().filter(|branch| branch.member.is_some());
        let branches = names.map(|branch| branch.name.width()).max().unwrap_or(0).min(48);
        let agents = team.members.iter().map(|member| member.agent.width()).max().unwrap_or(0);
        let branch = column(branch.map_or("", |branch| &branch.name), branches);
        right
            .push_span(Span::styled(format!("  {branch}  {}", column(&member.agent, agents)), DIM));
    }
    if team.usage.tokens() > 0 {
        let spent = Some(member.usage.tokens()).filter(|tokens| *tokens > 0);
        right.push_span(Span::styled(
            format!(" {:>6}", spent.map(look::amount).unwrap_or_default()),
            DIM,
        ));
    }
    right.push_span(" ");
    (left.into(), right)
}

/// The task at `place` in the graph, in `width` columns.
pub fn task(team: &Snapshot, place: usize, width: u16) -> Line<'static> {
    let (graph, width) = (&team.graph, usize::from(width));
    let node = &graph.nodes[place];
    let (mark, style) = node.standing.mark();
    let words = if node.standing == Standing::Completed { DIM } else { Style::new() };
    let (id, id_width) = (format!("#{}", node.task.id), graph.id_width());
    let owners = name_width(team).max(9);
    let owner = node.task.owner.as_ref().map_or("", Name::as_str);
    let ties = graph.ties(&node.task);

    // With little room one column says who has it or, more usefully, what it waits on.
    let last = if width >= 70 { owners + 22 } else { owners.max(14) + 1 };
    let subject = width.saturating_sub(id_width + 8 + last).clamp(8, 60);
    let mut row = Line::from(vec![
        Span::styled(format!(" {} ", graph.bracket(place)), DIM),
        Span::styled(format!("{mark} "), style),
        Span::styled(format!("{id:id_width$} "), DIM),
        Span::styled(column(&look::one_line(&node.task.subject), subject) + "  ", words),
    ]);
    let waits = node.standing == Standing::Waiting;
    if width >= 70 || !waits {
        row.push_span(name(team, owner, owners).patch_style(Style::new().not_bold()));
    }
    if width >= 70 || waits {
        row.push_span(Span::styled(ties, if waits { Style::new() } else { DIM }));
    }
    row
}

/// An event with its time of day.
pub fn event(team: &Snapshot, event: &Event) -> Line<'static> {
    let mut row = happening(event, team);
    let time = format!(" {} ", team.clock(event.time));
    row.spans.insert(0, Span::styled(time, DIM));
    row
}

/// An event as a short sentence.
pub fn happening(event: &Event, team: &Snapshot) -> Line<'static> {
    let named = |who: &Name| match who {
        _ if who.is_person() || (who.is_lead() && team.person_leads()) => name(team, "you", 3),
        _ => name(team, who.as_str(), who.as_str().len()),
    };
    let (verb, style) = match event.event {
        EventKind::Sent => ("→".into(), DIM),
        EventKind::State => ("is".into(), Style::new()),
        EventKind::Spawned => ("joined".into(), Style::new()),
        EventKind::TaskCreated => ("added".into(), Style::new()),
        EventKind::TaskCompleted => ("completed".into(), GOOD),
        EventKind::TaskFailed => ("failed".into(), BAD),
        EventKind::Finished => ("every task is done".into(), GOOD.bold()),
        EventKind::ApprovalAsked => ("asks".into(), WARNING),
        EventKind::Crashed | EventKind::Damaged | EventKind::Stuck | EventKind::Stalled => {
            (event.event.to_string(), BAD)
        }
        other => (other.as_str().trim_start_matches("task_").replace('_', " "), Style::new()),
    };
    let mut row: Line = event.member.iter().map(named).collect();
    row.push_span(Span::styled(verb + " ", style));
    row.extend(event.to.iter().map(named));
    row.extend(event.task.map(|id| Span::raw(format!("#{id} "))));
    let subject = || Some(&team.graph.task(event.task?)?.subject);
    let is_aside = matches!(event.event, EventKind::Spawned | EventKind::TeamStarted);
    row.extend(event.text.as_ref().or_else(subject).map(|text| match look::one_line(text) {
        text if is_aside => Span::styled(format!("({text})"), DIM),
        text => Span::raw(text),
    }));
    row
}
