//! One test's private world: directories, environment, network and model.
//!
//! Nothing of the caller's environment gets in, so a test never sees a real key, a real tmux
//! server or the settings of the person who runs it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use crate::processes::{self, Census, Signal};
use crate::{Cmd, Model, network, wait_until};

/// Programs taken from the caller's `PATH`, since they may be installed outside `/usr/bin`.
const BORROWED_PROGRAMS: [&str; 5] = ["git", "make", "node", "rg", "tmux"];

/// The binary under test: `PANETEAM_TEST_BINARY`, else the one built beside this program.
pub fn paneteam_binary() -> PathBuf {
    let path = env::var_os("PANETEAM_TEST_BINARY").map(PathBuf::from).unwrap_or_else(|| {
        let program = env::current_exe().expect("this program's path");
        let profile = program.ancestors().skip(1).find(|directory| !directory.ends_with("deps"));
        profile.expect("a target directory").join("paneteam")
    });
    path.canonicalize()
        .unwrap_or_else(|_| panic!("no {}: run `cargo build --workspace`", path.display()))
}

/// Where `scripts/tools` installs the pinned agents and other tools.
pub fn tools_dir() -> PathBuf {
    let default = || env::home_dir().expect("a home directory").join(".cache");
    let tools = env::var_os("XDG_CACHE_HOME").map_or_else(default, PathBuf::from);
    let tools = tools.join("paneteam-tools");
    assert!(tools.join("bin/claude").exists(), "no {}: run scripts/tools", tools.display());
    tools
}

/// A private home, project, state directory and model. Dropping it ends every process started
/// in it and removes its files, unless `PANETEAM_TEST_KEEP` is set.
///
/// Its `PATH` has `paneteam` and the pinned agents, which are set up to call [`Sandbox::model`].
/// Make it before starting any thread that uses it, so that both are on the same network.
pub struct Sandbox {
    /// The scripted model that every agent in the sandbox talks to.
    pub model: Model,
    root: PathBuf,
    environment: Mutex<BTreeMap<String, OsString>>,
    _removal: tempfile::TempDir,
}

impl Sandbox {
    /// A fresh sandbox with an empty project and nothing running but the model.
    #[expect(clippy::new_without_default, reason = "it changes the calling thread's network")]
    pub fn new() -> Self {
        network::keep_only_loopback();
        // Socket paths below it must fit in about 100 bytes, which rules out macOS's TMPDIR.
        let directory = tempfile::Builder::new()
            .prefix("pt")
            .disable_cleanup(env::var_os("PANETEAM_TEST_KEEP").is_some())
            .tempdir_in("/tmp")
            .expect("a temporary directory");
        let sandbox = Self {
            model: Model::start(),
            root: directory.path().canonicalize().expect("just made"),
            environment: Mutex::default(),
            _removal: directory,
        };
        sandbox.furnish();
        sandbox.configure_agents();
        sandbox
    }

    fn furnish(&self) {
        for name in ["bin", "home", "project", "run", "tmp"] {
            fs::DirBuilder::new().mode(0o700).create(self.root.join(name)).expect("a directory");
        }
        let (bin, tools) = (self.root.join("bin"), tools_dir());
        symlink(paneteam_binary(), bin.join("paneteam")).expect("a link");
        for name in BORROWED_PROGRAMS {
            let program =
                which::which(name).unwrap_or_else(|_| panic!("no {name}: run scripts/tools"));
            symlink(program, bin.join(name)).expect("a link");
        }
        let path =
            [bin, tools.join("bin"), tools.join("python/bin"), "/usr/bin".into(), "/bin".into()];
        self.set_env("PATH", env::join_paths(path).expect("plain directories"));
        self.set_env("HOME", self.home());
        self.set_env("PANETEAM_HOME", self.state());
        self.set_env("XDG_RUNTIME_DIR", self.root.join("run"));
        self.set_env("TMPDIR", self.root.join("tmp"));
        self.set_env("TMUX_TMPDIR", self.root.join("tmp"));
        self.set_env("SHELL", "/bin/bash");
        self.set_env("TERM", "xterm-256color");
        self.set_env("LANG", "C.UTF-8");
        let git = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
        self.write(self.home().join(".gitconfig"), git);
    }

    /// The directory that holds all the others.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The private `HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Where commands run. The agents already trust it.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// `PANETEAM_HOME`.
    pub fn state(&self) -> PathBuf {
        self.root.join("state")
    }

    /// Sets a variable for everything started from now on.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.lock().unwrap().insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Writes a file, and its directories. A relative path is in the project.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a directory");
        fs::write(&path, contents).expect("a file");
        path
    }

    /// A file's text, or `None` if it is not there. A relative path is in the project.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        fs::read_to_string(self.project().join(path)).ok()
    }

    /// Puts a bash script first on the `PATH`, in place of any program of that name.
    pub fn install_script(&self, name: &str, body: &str) -> PathBuf {
        let path = self.root.join("bin").join(name);
        // A child writes it: a descriptor of ours could leak into another test's fork, and a
        // file that is open for writing cannot be run.
        self.shell(r#"rm -f "$FILE" && cat >"$FILE" && chmod +x "$FILE""#)
            .env("FILE", &path)
            .stdin(format!("#!/bin/bash\n{body}\n"))
            .ok();
        path
    }

    /// Makes the project a git repository, with its present files as the first commit.
    pub fn init_git(&self) {
        self.shell("git init -q && git add -A && git commit -q --allow-empty -m Start").ok();
    }

    /// Any program, run in the project with the sandbox's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Cmd {
        let mut command = Command::new(program);
        command.env_clear().envs(&*self.environment.lock().unwrap()).current_dir(self.project());
        Cmd::new(command)
    }

    /// `paneteam` with these arguments.
    pub fn cli(&self, args: &[&str]) -> Cmd {
        self.command(paneteam_binary()).args(args)
    }

    /// A line of bash.
    pub fn shell(&self, line: &str) -> Cmd {
        self.command("/bin/bash").args(&["-c", line])
    }

    /// Every running process that was started in this sandbox, detached ones included.
    pub fn processes(&self) -> Vec<u32> {
        Census::of_home(&self.home()).pids
    }

    /// Kills every process of the sandbox, none of which gets to act on another's death, and waits
    /// until they have gone.
    #[track_caller]
    pub fn kill_all(&self) {
        // A child that is born after one census is found by the next.
        wait_until("the sandbox's processes to end", || {
            let left = self.processes();
            for signal in [Signal::SIGSTOP, Signal::SIGKILL] {
                left.iter().for_each(|&pid| processes::signal(pid, signal));
            }
            processes::wait_gone(&left);
            left.is_empty()
        });
    }

    /// Every pane, the team's latest events and the model's latest requests.
    pub fn describe(&self) -> String {
        let census = Census::of_home(&self.home());
        let sockets =
            census.tmux_sockets.iter().filter(|path| Path::new(path).starts_with(&self.root));
        let mut parts: Vec<_> = sockets.map(|socket| self.tmux_at(socket).describe()).collect();
        for team in fs::read_dir(self.state().join("teams")).into_iter().flatten().flatten() {
            let events = self.read(team.path().join("events.jsonl")).unwrap_or_default();
            let lines: Vec<_> = events.lines().map(|line| format!("{line:.300}")).collect();
            let latest = lines[lines.len().saturating_sub(60)..].join("\n");
            parts.push(format!("--- events of {}\n{latest}", team.file_name().display()));
        }
        parts.push(format!("--- model\n{}", self.model.transcript()));
        parts.join("\n")
    }
}

impl Drop for Sandbox {
    #[expect(clippy::print_stderr, reason = "the test runner shows this beside the failure")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("=== sandbox {}\n{}", self.root.display(), self.describe());
        }
        self.kill_all();
    }
}
