//! A program to start, described whole so that nothing is inherited by accident.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;
use std::process::Command;

/// What to run, where, and with which environment.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Program {
    /// The program and its arguments. A bare name is looked up in the `PATH` of `env`.
    pub argv: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    /// The directory it starts in.
    pub cwd: PathBuf,
}

impl Program {
    /// A command that runs it. With an empty `argv` the command fails to start.
    pub fn command(&self) -> Command {
        let mut argv = self.argv.iter();
        let mut command = Command::new(argv.next().cloned().unwrap_or_default());
        command.args(argv).env_clear().envs(self.env.iter().cloned()).current_dir(&self.cwd);
        command
    }

    /// Sets a variable, replacing any earlier value.
    pub fn set_env(&mut self, key: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
        self.remove_env(&key);
        self.env.push((key.as_ref().to_owned(), value.as_ref().to_owned()));
    }

    /// Unsets a variable.
    pub fn remove_env(&mut self, key: impl AsRef<OsStr>) {
        self.env.retain(|(name, _)| name != key.as_ref());
    }

    /// The value that the program will see for a variable.
    pub fn var(&self, key: impl AsRef<OsStr>) -> Option<&OsStr> {
        self.env.iter().rfind(|(name, _)| name == key.as_ref()).map(|(_, value)| value.as_os_str())
    }
}

// The environment holds API keys, so it stays out of logs.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("argv", &self.argv)
            .field("cwd", &self.cwd)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_sees_only_its_own_environment_and_logs_show_none_of_it() {
        let mut program =
            Program { argv: vec!["/usr/bin/env".into()], env: vec![], cwd: "/".into() };
        program.set_env("KEY", "old");
        program.set_env("GONE", "soon");
        program.set_env("KEY", "secret");
        program.remove_env("GONE");

        assert_eq!(program.var("KEY"), Some("secret".as_ref()));
        assert_eq!(program.command().output().unwrap().stdout, b"KEY=secret\n");
        assert!(!format!("{program:?}").contains("secret"));
    }
}
