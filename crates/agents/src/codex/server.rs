//! The member's private `codex app-server`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use paneteam_model::text;
use paneteam_process::Program;
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use super::ABOUT;

const START_LIMIT: Duration = Duration::from_secs(90);
/// A log that has grown past this starts again.
const LOG_BYTES: u64 = 8 << 20;

/// The host ends the process with the member's others. Dropping this removes its socket.
pub(super) struct Server {
    child: Child,
    socket: PathBuf,
    log: File,
}

impl Server {
    /// Returns once it accepts connections on `socket`. Its output goes to a log in `dir`.
    pub(super) async fn start(
        program: &Program,
        socket: &Path,
        dir: &Path,
    ) -> anyhow::Result<Self> {
        let log = dir.join("codex-server.log");
        // Opened to append, so that the server goes on from the start of an emptied log.
        let output = File::create(&log).and_then(|_| File::options().append(true).open(&log));
        let output = output.with_context(|| format!("cannot write {}", log.display()))?;
        let mut command = Command::from(program.command());
        // In a group of its own, it is out of reach of the keys that signal a terminal's programs.
        command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .process_group(0);
        let child = command.spawn().with_context(|| format!("cannot run {:?}", program.argv[0]))?;
        let mut server = Self { child, socket: socket.to_owned(), log: output };

        let deadline = Instant::now() + START_LIMIT;
        while UnixStream::connect(socket).await.is_err() {
            let ended = !matches!(server.child.try_wait(), Ok(None));
            if ended || Instant::now() > deadline {
                let said = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
                let said = text::printable(&text::tail(said.trim(), 1500));
                bail!("{said}\n{}", ABOUT.changed("its app-server did not start"));
            }
            sleep(Duration::from_millis(15)).await;
        }
        Ok(server)
    }

    /// Keeps the log bounded, if called whenever the server has done something.
    pub(super) fn trim_log(&self) {
        if self.log.metadata().is_ok_and(|log| log.len() > LOG_BYTES) {
            let _ = self.log.set_len(0);
        }
    }

    /// Resolves when the process is gone. Safe to cancel.
    pub(super) async fn ended(&mut self) {
        let _ = self.child.wait().await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Codex makes the path a link to a socket of its own, and a killed server leaves both.
        for path in fs::read_link(&self.socket).iter().chain([&self.socket]) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_log_past_its_limit_starts_again_under_the_running_server() {
        let dir = tempfile::tempdir().unwrap();
        let (socket, log) = (dir.path().join("socket"), dir.path().join("codex-server.log"));
        let _listener = tokio::net::UnixListener::bind(&socket).unwrap();
        let (emptied, grown) = (dir.path().join("emptied"), dir.path().join("grown"));
        for pipe in [&emptied, &grown] {
            nix::unistd::mkfifo(pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
        }
        let script =
            format!("head -c {LOG_BYTES} /dev/zero; echo; : >grown; : <emptied; echo more");
        let program = Program {
            argv: ["/bin/sh", "-c", &script].map(Into::into).into(),
            env: vec![("PATH".into(), "/usr/bin:/bin".into())],
            cwd: dir.path().into(),
        };
        let mut server = Server::start(&program, &socket, dir.path()).await.unwrap();

        fs::read(grown).unwrap();
        server.trim_log();
        fs::write(emptied, "").unwrap();
        server.ended().await;
        server.trim_log();

        assert_eq!(fs::metadata(log).unwrap().len(), "more\n".len() as u64);
    }
}
