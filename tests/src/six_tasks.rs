//! A scripted lead and three teammates that work through a graph of six tasks: an interface, three
//! providers that can be written at once, a migration and its tests.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::{Gate, LEAD, Reply, Request, Sandbox, bash, team_tool, text};

/// Each task's subject and the ids it waits on. Its own id is its position, from 1.
const GRAPH: [(&str, &[usize]); 6] = [
    ("Define the provider interface", &[]),
    ("Email provider", &[1]),
    ("SMS provider", &[1]),
    ("Push provider", &[1]),
    ("Migrate the callers", &[2, 3, 4]),
    ("Integration tests", &[5]),
];
const PROVIDERS: [usize; 3] = [2, 3, 4];

/// How the scripted team behaves.
#[derive(Clone)]
pub struct SixTasks {
    /// Each teammate's name and kind of agent.
    pub teammates: [(&'static str, &'static str); 3],
    /// The shell command that stands for the work of one task.
    pub work: String,
    /// How long the model takes over every reply.
    pub thinking: Duration,
    /// No provider is finished until all three are begun, so a run ends only if they overlap.
    pub providers_meet: bool,
    /// As it begins its provider, each teammate sends the next one a [`SixTasks::note_from`] it.
    pub peers_confer: bool,
}

impl Default for SixTasks {
    fn default() -> Self {
        Self {
            teammates: [("alice", "claude"), ("bob", "claude"), ("carol", "claude")],
            work: "true".into(),
            thinking: Duration::ZERO,
            providers_meet: true,
            peers_confer: false,
        }
    }
}

impl SixTasks {
    /// What the person asks of the lead. Any first prompt will do.
    pub const PROMPT: &str = "Refactor the notifications with three teammates.";
    /// The lead's last words, once it has read the results and stopped its teammates.
    pub const SUMMARY: &str = "All six tasks are done.";

    /// What this teammate tells its peer.
    pub fn note_from(name: &str) -> String {
        format!("{name} is changing the interface.")
    }

    /// Gives the model its part. The run begins when the lead is prompted.
    pub fn script(self, sandbox: &Sandbox) -> SixTaskRun<'_> {
        let run = SixTaskRun { sandbox, begun: Arc::default() };
        let all_providers_begun = Gate::new();
        if !self.providers_meet {
            all_providers_begun.open();
        }
        let peers = self.teammates.into_iter().cycle().skip(1);
        for ((name, _), (peer, _)) in self.teammates.into_iter().zip(peers) {
            let note = json!({"to": peer, "message": Self::note_from(name)});
            let mut teammate = Teammate {
                work: self.work.clone(),
                note: self.peers_confer.then(|| team_tool("SendMessage", note)),
                current: None,
                begun: run.begun.clone(),
                all_providers_begun: all_providers_begun.clone(),
            };
            sandbox.model.policy(name, move |request| teammate.reply(request).after(self.thinking));
        }
        sandbox.model.script(LEAD, [self.form_team().after(self.thinking)]);
        sandbox.model.policy(LEAD, move |request| lead(request).after(self.thinking));
        run
    }

    fn form_team(&self) -> Reply {
        let tasks: Vec<_> = (1..)
            .zip(GRAPH)
            .map(|(id, (subject, blockers))| {
                let blockers: Vec<_> = blockers.iter().map(|id| format!("step-{id}")).collect();
                json!({"key": format!("step-{id}"), "subject": subject, "blockedBy": blockers})
            })
            .collect();
        let teammates = self.teammates.map(|(name, agent)| json!({"name": name, "agent": agent}));
        team_tool("TaskCreate", json!({"tasks": tasks}))
            .and(team_tool("SpawnTeammates", json!({"teammates": teammates})))
    }
}

fn lead(request: &Request) -> Reply {
    if request.new_text.contains("Every task is completed") {
        team_tool("StopTeammates", json!({}))
    } else if request.new_text.contains("has stopped") {
        text(SixTasks::SUMMARY)
    } else {
        text("The team is at work.")
    }
}

/// Each task's id with the request that handed it over, in order of arrival.
type Begun = Arc<Mutex<Vec<(usize, String)>>>;

struct Teammate {
    work: String,
    note: Option<Reply>,
    current: Option<usize>,
    begun: Begun,
    all_providers_begun: Gate,
}

impl Teammate {
    fn reply(&mut self, request: &Request) -> Reply {
        if let Some(id) = request.task_given().and_then(|id| id.parse().ok()) {
            self.current = Some(id);
            let mut begun = self.begun.lock().unwrap();
            begun.push((id, request.new_text.clone()));
            if PROVIDERS.iter().all(|provider| begun.iter().any(|(id, _)| id == provider)) {
                self.all_providers_begun.open();
            }
            let note = self.note.take_if(|_| PROVIDERS.contains(&id));
            return note.into_iter().fold(bash(&self.work), Reply::and);
        }
        let Some(id) = self.current.take() else { return text("Done for now.") };
        let update = json!({"taskId": id.to_string(), "status": "completed", "result": result(id)});
        let finish = team_tool("TaskUpdate", update);
        if PROVIDERS.contains(&id) { finish.held(&self.all_providers_begun) } else { finish }
    }
}

fn result(id: usize) -> String {
    format!("the outcome of step {id}")
}

/// A scripted run of [`SixTasks`].
pub struct SixTaskRun<'a> {
    sandbox: &'a Sandbox,
    begun: Begun,
}

impl SixTaskRun<'_> {
    /// Waits for the lead's summary. Requires that each task was worked once and with its
    /// blockers' results, and that the lead was woken once, with every result.
    #[track_caller]
    pub fn finish(&self) {
        let model = &self.sandbox.model;
        model.hears(LEAD, "has stopped").answered();

        let mut begun = self.begun.lock().unwrap().clone();
        begun.sort();
        assert_eq!(begun.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6]);
        for ((id, assignment), (_, blockers)) in begun.iter().zip(GRAPH) {
            for &blocker in blockers {
                assert!(assignment.contains(&result(blocker)), "task {id} began as {assignment}");
            }
        }

        let requests = model.requests(LEAD);
        let [_prompt, _team_formed, woken, _team_stopped] = &requests[..] else {
            panic!("the lead needs four requests, but made {requests:#?}");
        };
        assert!((1..=6).all(|id| woken.new_text.contains(&result(id))), "{woken:?}");
    }
}
