//! Runs `git` so that it does the same thing whatever the person's environment and configuration say.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use paneteam_model::Error;

use crate::errors::cannot;

/// Variables that point git at one repository. Left set, they would turn a command run in a worktree on the
/// person's checkout.
pub const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

const PATHSPEC_VARIABLES: &[&str] =
    &["GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS", "GIT_NOGLOB_PATHSPECS"];

/// Nothing may start a daemon or reach past the checkout it was asked about.
const SETTINGS: &[&str] = &[
    "checkout.workers=0",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "merge.autoStash=false",
    "merge.verifySignatures=false",
    "submodule.recurse=false",
];

const FALLBACK_IDENTITY: &[&str] = &["user.name=paneteam", "user.email=paneteam@localhost"];

const MOST_OUTPUT_BYTES: usize = 8_000;

/// Git, as run in one directory.
#[derive(Clone)]
pub(crate) struct Git<'a> {
    pub dir: PathBuf,
    identity: &'static [&'static str],
    lock: Option<&'a File>,
    is_top: bool,
    /// Where hooks come from, if not from where the repository says. By default none run.
    hooks: Option<PathBuf>,
}

/// One line of `git status`.
pub(crate) struct Change {
    code: [u8; 2],
    pub path: PathBuf,
}

impl Change {
    pub fn is_untracked(&self) -> bool {
        &self.code == b"??"
    }

    pub fn is_conflicted(&self) -> bool {
        self.code.contains(&b'U') || matches!(&self.code, b"AA" | b"DD")
    }
}

impl<'a> Git<'a> {
    /// Git in the top directory of a checkout. It never falls back to a repository further up.
    pub fn at(top: impl Into<PathBuf>) -> Self {
        Self {
            dir: top.into(),
            identity: &[],
            lock: None,
            is_top: true,
            hooks: Some("/dev/null".into()),
        }
    }

    /// Git in whichever repository holds `dir`.
    pub fn around(dir: &Path) -> Self {
        Self { is_top: false, ..Self::at(dir) }
    }

    /// The same git, in the checkout of a submodule.
    pub fn inside(&self, submodule: &Path) -> Self {
        Self { dir: self.dir.join(submodule), ..self.clone() }
    }

    /// Shares `lock` with each command, so that it stays held by a git that outlives this process.
    pub fn holding(self, lock: &'a File) -> Self {
        Self { lock: Some(lock), ..self }
    }

    pub fn with_hooks_from(self, dir: &Path) -> Self {
        Self { hooks: Some(dir.into()), ..self }
    }

    pub fn with_repository_hooks(self) -> Self {
        Self { hooks: None, ..self }
    }

    /// Commits as the person if git knows who they are, and as paneteam if not.
    pub fn with_identity(self) -> Result<Self, Error> {
        let is_known = self.attempt(["var", "GIT_COMMITTER_IDENT"])?.status.success();
        Ok(if is_known { self } else { Self { identity: FALLBACK_IDENTITY, ..self } })
    }

    pub fn command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.dir);
        for setting in SETTINGS.iter().chain(self.identity) {
            command.args(["-c", setting]);
        }
        if let Some(hooks) = &self.hooks {
            command.arg("-c").arg(joined("core.hooksPath=", hooks));
        }
        for variable in REPOSITORY_VARIABLES.iter().chain(PATHSPEC_VARIABLES) {
            command.env_remove(variable);
        }
        if let Some(parent) = self.dir.parent().filter(|_| self.is_top) {
            command.env("GIT_CEILING_DIRECTORIES", parent);
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0").args(args);
        command
    }

    /// Runs a command whose failure is an answer.
    pub fn attempt(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Output, Error> {
        let stdin = match self.lock {
            Some(lock) => lock.try_clone().map_err(cannot("share the lock of", &self.dir))?.into(),
            None => Stdio::null(),
        };
        self.command(args).stdin(stdin).output().map_err(cannot_run)
    }

    /// Runs a command that must succeed, and returns its output.
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>, Error> {
        let args: Vec<_> = args.into_iter().collect();
        let output = self.attempt(&args)?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(self.failure(&args[0].as_ref().to_string_lossy(), &output)),
        }
    }

    pub fn failure(&self, subcommand: &str, output: &Output) -> Error {
        Error::failed(
            format!("git {subcommand} failed in {}: {}", self.dir.display(), complaint(output)),
            "mend what git reports, then try again",
        )
    }

    pub fn text(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim_end().to_owned())
    }

    /// Runs a command that prints paths under `-z`.
    pub fn paths(
        &self,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Vec<PathBuf>, Error> {
        Ok(fields(&self.run(args)?).map(path).collect())
    }

    /// The commit that `revision` names, if it names one.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>, Error> {
        self.answer(["rev-parse", "--quiet", "--verify", &format!("{revision}^{{commit}}")])
    }

    /// The branch that is checked out, unless HEAD is detached.
    pub fn current_branch(&self) -> Result<Option<String>, Error> {
        Ok(self
            .answer(["symbolic-ref", "--quiet", "HEAD"])?
            .map(|name| name.replacen("refs/heads/", "", 1)))
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, Error> {
        Ok(self.answer(["merge-base", "--is-ancestor", older, newer])?.is_some())
    }

    /// Runs a query that says no by exiting with 1.
    pub fn answer<const N: usize>(&self, args: [&str; N]) -> Result<Option<String>, Error> {
        let output = self.attempt(args)?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())),
            Some(1) => Ok(None),
            _ => Err(self.failure(args[0], &output)),
        }
    }

    /// Every file that differs from HEAD, ignored ones aside.
    pub fn changes(&self) -> Result<Vec<Change>, Error> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none"];
        Ok(fields(&self.run(status)?)
            .map(|line| Change { code: [line[0], line[1]], path: path(&line[3..]) })
            .collect())
    }

    /// The tree that merging two commits gives, and the files in it that conflict. Touches no checkout.
    pub fn merged_tree(&self, ours: &str, theirs: &str) -> Result<(String, Vec<PathBuf>), Error> {
        let options =
            ["--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z"];
        let output =
            self.attempt(["merge-tree"].into_iter().chain(options).chain([ours, theirs]))?;
        let mut fields = fields(&output.stdout);
        let tree = fields.next().ok_or_else(|| self.failure("merge-tree", &output))?;
        Ok((String::from_utf8_lossy(tree).into_owned(), fields.map(path).collect()))
    }

    pub fn empty_tree(&self) -> Result<String, Error> {
        self.text(["hash-object", "-w", "-t", "tree", "/dev/null"])
    }
}

pub(crate) fn cannot_run(cause: std::io::Error) -> Error {
    Error::failed(format!("cannot run git: {cause}"), "install git, or do without worktrees")
}

/// What a failed command said.
pub(crate) fn complaint(output: &Output) -> String {
    match end_of(&[output.stdout.as_slice(), &output.stderr].concat()) {
        said if said.is_empty() => output.status.to_string(),
        said => said,
    }
}

pub(crate) fn end_of(said: &[u8]) -> String {
    String::from_utf8_lossy(&said[said.len().saturating_sub(MOST_OUTPUT_BYTES)..]).trim().to_owned()
}

pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

pub(crate) fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// One argument made of a prefix and a path, which need not be text.
pub(crate) fn joined(prefix: &str, rest: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([OsStr::new(prefix), rest.as_ref()])
}

/// Fixed words followed by arguments that need not be text.
pub(crate) fn args(words: &[&str], rest: impl IntoIterator<Item: AsRef<OsStr>>) -> Vec<OsString> {
    words
        .iter()
        .map(OsString::from)
        .chain(rest.into_iter().map(|arg| arg.as_ref().to_owned()))
        .collect()
}
