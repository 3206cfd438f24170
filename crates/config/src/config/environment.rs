//! The settings that an environment variable can give.

use std::num::NonZeroU64;

use paneteam_model::{Error, Result};

use super::{Config, seconds, set};
use crate::team_file::word;

/// Looks a variable up.
pub(crate) type Environment<'a> = dyn Fn(&str) -> Option<String> + 'a;

impl Config {
    pub(super) fn add_environment(&mut self, env: &Environment) -> Result<()> {
        set(&mut self.mode, read(env, "PANETEAM_TEAMMATE_MODE", str::parse)?);
        set(
            &mut self.permission_mode,
            read(env, "PANETEAM_PERMISSION_MODE", str::parse)?.map(Some),
        );
        set(&mut self.budget, read(env, "PANETEAM_BUDGET_TOKENS", number)?.map(|n| Some(n.get())));
        let agent = read(env, "PANETEAM_AGENT", |name| self.known_agent(name))?;
        let settings = &mut self.settings;
        set(&mut settings.default_agent, agent.map(Some));
        set(&mut settings.gate_seconds, read(env, "PANETEAM_GATE_SECONDS", number)?.map(seconds));
        set(&mut settings.retry_seconds, read(env, "PANETEAM_RETRY_SECONDS", number)?.map(seconds));
        set(&mut settings.stall_seconds, read(env, "PANETEAM_STALL_SECONDS", number)?.map(seconds));
        Ok(())
    }
}

fn read<T>(env: &Environment, name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let parsed = word(env(name).as_ref()).map(|value| parse(&value)).transpose();
    parsed.map_err(|error| Error::usage(format!("{name}: {}", error.message), error.hint))
}

fn number(text: &str) -> Result<NonZeroU64> {
    let invalid =
        |_| Error::usage(format!("{text:?} is not a whole number above 0"), "correct or unset it");
    text.replace('_', "").parse().map_err(invalid)
}
