//! Sorts the person's arguments between Codex's interface and its server.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use paneteam_model::PermissionMode;

use super::permissions::Permissions;
use crate::Obstacle;

/// The flags that take a value, by their short and long names.
const VALUED: [(&str, &str); 11] = [
    ("-a", "--ask-for-approval"),
    ("-C", "--cd"),
    ("-c", "--config"),
    ("-i", "--image"),
    ("-m", "--model"),
    ("-p", "--profile"),
    ("-s", "--sandbox"),
    ("", "--add-dir"),
    ("", "--disable"),
    ("", "--enable"),
    ("", "--local-provider"),
];

#[derive(Debug, Default)]
pub(super) struct Arguments {
    /// Codex itself, with any wrapper before it.
    pub program: Vec<OsString>,
    pub interface: Vec<OsString>,
    pub server: Vec<OsString>,
    /// What only the first launch gets: a prompt, images, or a subcommand such as `resume --last`.
    pub first_time: Vec<OsString>,
    /// The interface refuses these as flags when it resumes a thread on a server.
    pub permissions: Permissions,
    pub writable: Vec<PathBuf>,
    pub profile: Option<String>,
    /// The keys given with `-c`, and `model` for `-m`.
    pub keys: Vec<String>,
}

impl Arguments {
    /// The person's flags outrank `mode`.
    pub(super) fn sort(argv: &[OsString], mode: Option<PermissionMode>) -> anyhow::Result<Self> {
        let is_codex = |word: &OsString| {
            let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
            name == "codex" || name.starts_with("codex@")
        };
        let is_value =
            |at: usize| at > 0 && split(&argv[at - 1]).is_some_and(|(_, own)| own.is_none());
        let last = (0..argv.len()).find(|&at| is_codex(&argv[at]) && !is_value(at)).unwrap_or(0);
        let (program, rest) = argv.split_at_checked(last + 1).context("no program to run")?;
        let mut sorted = Self { program: program.to_vec(), ..Self::default() };
        sorted.permissions = mode.map(Permissions::of).unwrap_or_default();
        let mut words = rest.iter();
        while let Some(word) = words.next() {
            if let Some((flag, own)) = split(word) {
                let next = || Some(words.next()?.to_string_lossy().into_owned());
                sorted.valued(
                    flag,
                    own.or_else(next).with_context(|| format!("{flag} needs a value"))?,
                );
            } else if word == "--" {
                sorted.first_time.extend([word].into_iter().chain(&mut words).cloned());
            } else {
                sorted.bare(word)?;
            }
        }
        Ok(sorted)
    }

    fn valued(&mut self, flag: &str, value: String) {
        let word = OsString::from(format!("{flag}={value}"));
        let (key, setting) = value.split_once('=').unwrap_or_default();
        let unquoted = || Some(setting.trim().trim_matches(['"', '\'']).to_owned());
        match (flag, key.trim()) {
            ("--sandbox", _) => self.permissions.sandbox = Some(value),
            ("--ask-for-approval", _) => self.permissions.approval_policy = Some(value),
            ("--config", "sandbox_mode") => self.permissions.sandbox = unquoted(),
            ("--config", "approval_policy") if !setting.contains('{') => {
                self.permissions.approval_policy = unquoted();
            }
            ("--add-dir", _) => self.writable.push(value.into()),
            ("--image", _) => self.first_time.push(word),
            ("--config" | "--enable" | "--disable", key) => {
                if !key.starts_with("sandbox_workspace_write") {
                    self.interface.push(word.clone());
                }
                self.server.push(word);
                self.keys.push(key.to_owned());
            }
            _ => {
                self.interface.push(word);
                match flag {
                    "--model" => self.keys.push("model".to_owned()),
                    "--profile" => self.profile = Some(value),
                    _ => {}
                }
            }
        }
    }

    fn bare(&mut self, word: &OsString) -> anyhow::Result<()> {
        let text = word.to_string_lossy();
        match text.split('=').next().unwrap_or_default() {
            flag @ ("--remote" | "--cloud" | "--worktree") => bail!(Obstacle::fatal(
                "a Codex in a team runs here, on a server of its own and in its member's directory",
                format!("drop {flag}"),
            )),
            "--dangerously-bypass-approvals-and-sandbox" | "--yolo" => {
                self.permissions = Permissions::of(PermissionMode::Bypass);
            }
            "--approve-for-me" => self.permissions = Permissions::of(PermissionMode::Auto),
            "--no-daemon" => {}
            "--last" | "--all" | "--include-non-interactive" => self.first_time.push(word.clone()),
            flag if flag.starts_with('-') => self.interface.push(word.clone()),
            _ => self.first_time.push(word.clone()),
        }
        Ok(())
    }
}

/// The long name of a flag that takes a value, and the value if it is in the same word.
fn split(word: &OsString) -> Option<(&'static str, Option<String>)> {
    let word = word.to_str()?;
    VALUED.iter().find_map(|&(short, long)| {
        let rest = word.strip_prefix(long).filter(|rest| rest.is_empty() || rest.starts_with('='));
        let rest = rest.or(word.strip_prefix(short).filter(|_| !short.is_empty()))?;
        Some((long, (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest).to_owned())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{launch, words};

    fn sort(line: &str) -> anyhow::Result<Arguments> {
        Arguments::sort(&launch(line).program.argv, Some(PermissionMode::Manual))
    }

    #[test]
    fn each_argument_goes_to_the_process_that_needs_it() {
        let sorted = sort("codex -mbig -c a.b=1 --search --add-dir=lib resume --last go").unwrap();
        assert_eq!(words(&sorted.interface), "--model=big --config=a.b=1 --search");
        assert_eq!(words(&sorted.server), "--config=a.b=1");
        assert_eq!(words(&sorted.first_time), "resume --last go");
        assert_eq!(sorted.writable, [PathBuf::from("lib")]);
    }

    #[test]
    fn a_wrapper_stays_in_front_of_codex() {
        let program = |line| words(&sort(line).unwrap().program);
        assert_eq!(program("npx -y @openai/codex@1 --search"), "npx -y @openai/codex@1");
        assert_eq!(program("my-wrapper -m codex"), "my-wrapper");
    }

    #[test]
    fn the_persons_permission_flags_outrank_the_mode() {
        let permissions = sort("codex -s workspace-write").unwrap().permissions;
        assert_eq!(permissions, Permissions::of(PermissionMode::AcceptEdits));
    }

    #[test]
    fn a_server_elsewhere_is_refused() {
        assert!(sort("codex --remote=unix://").unwrap_err().to_string().contains("drop --remote"));
    }
}
