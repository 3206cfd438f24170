//! A scripted model on loopback that speaks each agent's API and records every request.

mod anthropic;
mod chat;
mod http;
pub(crate) mod reply;
pub(crate) mod request;
mod responses;
mod wire;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex};

use reply::{Policy, Reply, text};
use request::{Request, SIDE};

use crate::patience;

/// The lead's name.
pub const LEAD: &str = "team-lead";

/// The model behind every agent of a sandbox.
///
/// A request is answered from its agent's script, else by that agent's policy, else by the
/// default policy, else with `ok`, which ends the turn. See [`Request::agent`] for whose it is.
pub struct Model {
    server: http::Server,
    brain: Arc<Brain>,
}

#[derive(Default)]
struct Brain {
    memory: Mutex<Memory>,
    asked: Condvar,
}

#[derive(Default)]
struct Memory {
    requests: Vec<Arc<Request>>,
    scripts: HashMap<String, VecDeque<Reply>>,
    policies: HashMap<String, Policy>,
    default_policy: Option<Policy>,
}

impl Brain {
    /// Records a request and picks its reply.
    fn consider(&self, request: &Arc<Request>) -> Reply {
        let mut memory = self.memory.lock().unwrap();
        memory.requests.push(request.clone());
        self.asked.notify_all();
        let scripted = memory.scripts.get_mut(&request.agent).and_then(VecDeque::pop_front);
        let default = memory.default_policy.as_ref().filter(|_| request.agent != SIDE);
        let policy = memory.policies.get(&request.agent).or(default).cloned();
        drop(memory);
        scripted.or(policy.map(Reply::from)).unwrap_or_else(|| text("ok")).resolve(request)
    }
}

impl Model {
    pub(crate) fn start() -> Self {
        let brain = Arc::new(Brain::default());
        let served = brain.clone();
        Self { server: http::Server::start(move |call| wire::serve(&served, call)), brain }
    }

    /// Its address, such as `http://127.0.0.1:4321`.
    pub fn url(&self) -> String {
        format!("http://{}", self.server.address)
    }

    /// Queues one reply for each of an agent's next requests.
    pub fn script(&self, agent: &str, replies: impl IntoIterator<Item = Reply>) {
        let mut memory = self.brain.memory.lock().unwrap();
        memory.scripts.entry(agent.to_owned()).or_default().extend(replies);
    }

    /// Answers an agent whenever its script is empty. To wait, a policy returns a reply with
    /// [`Reply::held`] or [`Reply::after`] rather than block.
    pub fn policy(&self, agent: &str, policy: impl FnMut(&Request) -> Reply + Send + 'static) {
        self.brain.memory.lock().unwrap().policies.insert(agent.to_owned(), Policy::new(policy));
    }

    /// Answers every agent that has no script or policy of its own.
    pub fn default_policy(&self, policy: impl FnMut(&Request) -> Reply + Send + 'static) {
        self.brain.memory.lock().unwrap().default_policy = Some(Policy::new(policy));
    }

    /// Every request so far, oldest first, side requests included.
    pub fn all_requests(&self) -> Vec<Arc<Request>> {
        self.brain.memory.lock().unwrap().requests.clone()
    }

    /// One agent's requests so far, oldest first.
    pub fn requests(&self, agent: &str) -> Vec<Arc<Request>> {
        self.all_requests().into_iter().filter(|request| request.agent == agent).collect()
    }

    /// Waits for an agent's first request, past or future, that `matches`.
    #[track_caller]
    pub fn wait(&self, agent: &str, matches: impl Fn(&Request) -> bool) -> Arc<Request> {
        self.find(agent, "a matching request", matches)
    }

    /// Waits for an agent's first request whose new text, tool results included, holds `text`.
    #[track_caller]
    pub fn hears(&self, agent: &str, text: &str) -> Arc<Request> {
        self.find(agent, &format!("{text:?}"), |request| request.new_text.contains(text))
    }

    /// Waits for an agent's request with this index, counted from 0.
    #[track_caller]
    pub fn nth(&self, agent: &str, index: usize) -> Arc<Request> {
        self.find(agent, &format!("request {index}"), |request| {
            self.requests(agent).get(index).is_some_and(|nth| std::ptr::eq(&**nth, request))
        })
    }

    /// How many times `text` has been new to an agent.
    pub fn times_heard(&self, agent: &str, text: &str) -> usize {
        self.requests(agent).iter().map(|request| request.new_text.matches(text).count()).sum()
    }

    /// The latest requests and replies, shortened for reading.
    pub fn transcript(&self) -> String {
        let requests = self.all_requests();
        let latest = &requests[requests.len().saturating_sub(60)..];
        latest.iter().map(|request| format!("{request:?}\n")).collect()
    }

    #[track_caller]
    fn find(&self, agent: &str, what: &str, matches: impl Fn(&Request) -> bool) -> Arc<Request> {
        let deadline = std::time::Instant::now() + patience();
        let mut index = 0;
        loop {
            let left = deadline.saturating_duration_since(std::time::Instant::now());
            let memory = self.brain.memory.lock().unwrap();
            let asked = &self.brain.asked;
            let waited = asked.wait_timeout_while(memory, left, |m| m.requests.len() <= index);
            // The lock is free again before `matches` runs, which may itself wait or panic.
            let next = waited.unwrap().0.requests.get(index).cloned();
            let Some(request) = next else { panic!("gave up waiting for {what} from {agent}") };
            if request.agent == agent && matches(&request) {
                return request;
            }
            index += 1;
        }
    }
}
