//! Liveness: a process is alive while it holds its lock. The file is never renamed or replaced.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use paneteam_model::Result;

use crate::io::{if_present, open_or_create};
use crate::io_error;

#[derive(Debug, Clone)]
pub struct Life(pub(crate) PathBuf);

/// A lock, held until dropped or until the process ends in any way.
#[derive(Debug)]
pub struct Held(pub(crate) File);

impl Drop for Held {
    fn drop(&mut self) {
        // A child between fork and exec shares the descriptor, and must not keep the lock.
        let _ = self.0.unlock();
    }
}

impl Life {
    /// Takes the lock. `None` if a living process has it.
    pub fn take(&self) -> Result<Option<Held>> {
        let file = open_or_create(&self.0).map_err(io_error("open", &self.0))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Held(file))),
                Err(TryLockError::WouldBlock) if self.is_held() => return Ok(None),
                // Someone is probing, which takes the lock for an instant.
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(200)),
                Err(TryLockError::Error(error)) => return Err(io_error("lock", &self.0)(error)),
            }
        }
    }

    /// Takes the lock once its holder has let go.
    pub fn take_in_turn(&self) -> Result<Held> {
        let file = open_or_create(&self.0).map_err(io_error("open", &self.0))?;
        file.lock().map(|()| Held(file)).map_err(io_error("lock", &self.0))
    }

    pub fn is_held(&self) -> bool {
        File::open(&self.0)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Waits at most `patience` for the holder to go, and returns whether it has.
    pub fn ends_within(&self, patience: Duration) -> Result<bool> {
        if !self.is_held() {
            return Ok(true);
        }
        let (life, (ended, end)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || ended.send(life.wait()));
        Ok(end.recv_timeout(patience).ok().transpose()?.is_some())
    }

    /// Blocks until the holder has gone.
    pub fn wait(&self) -> Result<()> {
        if_present(File::open(&self.0).and_then(|file| file.lock_shared()))
            .map(drop)
            .map_err(io_error("lock", &self.0))
    }
}
