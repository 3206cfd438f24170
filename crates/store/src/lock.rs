//! Waiting for the team's lock.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use paneteam_process::tree;

use crate::Held;

/// Far longer than a transaction usually takes.
const SUSPICIOUSLY_LONG: Duration = Duration::from_secs(1);

/// Locks `file`, which is at `path`. A holder that was suspended in mid-transaction, as by Ctrl-Z,
/// would hold up the whole team for ever, so it is continued.
pub(crate) fn take(file: File, path: &Path) -> io::Result<Held> {
    match file.try_lock() {
        Ok(()) => return Ok(Held(file)),
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) => {}
    }
    let ((_waiting, waited), path) = (mpsc::channel::<()>(), path.to_owned());
    // With no thread to be had, waiting is still right.
    let _ = thread::Builder::new().spawn(move || {
        while waited.recv_timeout(SUSPICIOUSLY_LONG) == Err(RecvTimeoutError::Timeout) {
            tree::continue_users_of(&path);
        }
    });
    file.lock().map(|()| Held(file))
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use nix::sys::signal::{SIGSTOP, raise};
    use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
    use nix::unistd::Pid;

    use super::*;
    use crate::io::open_or_create;

    const HOLD: &str = "LOCK_TO_HOLD";

    /// The test runs itself again to be the holder.
    #[test]
    fn a_holder_that_is_suspended_is_continued() {
        let lock = |path: &Path| take(open_or_create(path).unwrap(), path).unwrap();
        if let Some(path) = std::env::var_os(HOLD) {
            let _held = lock(path.as_ref());
            return raise(SIGSTOP).unwrap();
        }
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.arg("a_holder_that_is_suspended").env(HOLD, &path).stdout(Stdio::null());
        let mut holder = again.spawn().unwrap();
        let pid = Pid::from_raw(holder.id().cast_signed());
        let suspended = waitpid(pid, Some(WaitPidFlag::WUNTRACED));
        assert_eq!(suspended, Ok(WaitStatus::Stopped(pid, SIGSTOP)));

        lock(&path);

        assert!(holder.wait().unwrap().success());
    }
}
