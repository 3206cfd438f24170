//! A seeded state machine: random steps by the person, the agents and their hosts, with every promise checked after
//! each, and then a cooperative team that must come to rest.

mod promises;
mod steps;

use proptest::prelude::*;

use super::*;
use steps::Step;

const MEMBERS: [&str; 6] = [LEAD, "ann", "bob", "cat", "sh", "ext"];

struct Machine {
    world: World,
    /// What each host has handed to its agent, with no receipt yet.
    in_flight: BTreeMap<Name, Delivery>,
    /// Every message whose send succeeded, by mailbox.
    sent: Vec<(Name, MessageId)>,
    /// Every message that had a receipt, in that order, by mailbox.
    read: BTreeMap<Name, Vec<MessageId>>,
    /// Every task whose completion succeeded, and by whom.
    completed: BTreeMap<TaskId, Name>,
}

fn spec_of(member: &str) -> MemberSpec {
    match member {
        "bob" => MemberSpec { role: Some("builder".into()), ..spec(member) },
        "cat" => MemberSpec { plan: true, ..spec(member) },
        "sh" => of_kind(member, Kind::Shell),
        "ext" => of_kind(member, Kind::External),
        _ => spec(member),
    }
}

impl Machine {
    fn new(has_lead: bool) -> Self {
        let mut world = World::of(if has_lead { &[LEAD] } else { &[] });
        world.spawn(PERSON, &MEMBERS[2..].iter().map(|member| spec_of(member)).collect::<Vec<_>>());
        let (in_flight, sent, read, completed) = Default::default();
        Self { world, in_flight, sent, read, completed }
    }

    /// Everybody does what is asked of them, and nobody starts anything new.
    fn come_to_rest(&mut self) {
        self.take(&Step::Resume);
        for _ in 0..200 {
            let before = self.world.records.clone();
            self.take(&Step::Launch);
            self.take(&Step::Review { by_lead: false, approve: true });
            for member in 0..MEMBERS.len() {
                steps::COOPERATION
                    .iter()
                    .for_each(|deed| self.take(&Step::Member(member, deed.clone())));
            }
            if self.world.records == before {
                return self.check_rest();
            }
        }
        panic!("the team never comes to rest");
    }
}

proptest! {
    #![proptest_config(paneteam_mangle::seeded(64))]

    #[test]
    fn every_promise_holds_whatever_happens(
        has_lead in proptest::bool::weighted(0.7),
        steps in proptest::collection::vec(steps::any_step(), 0..120),
    ) {
        let mut machine = Machine::new(has_lead);
        for step in &steps {
            machine.take(step);
            machine.check();
        }
        machine.come_to_rest();
    }
}
