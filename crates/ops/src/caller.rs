//! Who is calling: the member whose process tree this is, else the one named, else the person.

use paneteam_model::{Error, Name, Result};
use paneteam_process::tree;
use paneteam_store::{Home, Store};

pub const TEAM_VARIABLE: &str = "PANETEAM_TEAM";
pub const MEMBER_VARIABLE: &str = "PANETEAM_MEMBER";

/// The team and member whose host this process descends from.
pub fn hosted_caller(home: &Home) -> Option<(Name, Name)> {
    tree::ancestors().into_iter().find_map(|pid| {
        let (team, member) = home.registered_host(pid)?;
        let store = Store::open(home.team(&team)).ok()?;
        let is_host = store.layout.host_life(&member).is_held()
            && store
                .transact(|team| team.presence(&member))
                .is_ok_and(|presence| presence.pid == Some(pid));
        is_host.then_some((team, member))
    })
}

/// The member that is calling, if it is not the person, for a command that needs no team.
pub fn calling_member(home: &Home) -> Option<Name> {
    let named = || std::env::var(MEMBER_VARIABLE).ok()?.parse().ok();
    hosted_caller(home).map(|(_, member)| member).or_else(named).filter(|name| !name.is_person())
}

pub(crate) fn identify(store: &Store, hosted: Option<(Name, Name)>) -> Result<Name> {
    let named = std::env::var(MEMBER_VARIABLE).ok().filter(|name| !name.is_empty());
    let named: Option<Name> = named.map(|name| name.parse()).transpose()?;
    match (hosted, named) {
        (Some((team, member)), _) if team != store.layout.name => Err(Error::refused(
            format!("{member} belongs to team {team}, and cannot act in another"),
            "leave out --team",
        )),
        (Some((_, member)), Some(named)) if named != member => Err(Error::refused(
            format!("this command runs under {member}, so it cannot act as {named}"),
            format!("leave {MEMBER_VARIABLE} as it was"),
        )),
        (Some((_, member)), _) => Ok(member),
        (None, Some(named)) if !named.is_person() => store.transact(|team| {
            let roster = team.roster()?;
            if named.is_lead() && roster.lead().is_none() {
                return Ok(Name::person());
            }
            Ok(roster.member(&named)?.name.clone())
        }),
        (None, _) => Ok(Name::person()),
    }
}
