//! A program on a terminal of the benchmark's own, with no tmux between to add its delay.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use paneteam_panes::builtin::Emulator;
use paneteam_tests::{Cmd, Sandbox, patience};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::stand_in;

const SIZE: (u16, u16) = (200, 50);

pub struct Screen {
    emulator: Emulator,
    keys: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
}

impl Screen {
    pub fn open(command: Cmd) -> Self {
        let command = command.into_std();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().expect("set by the sandbox"));
        builder.env_clear();
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        let size = PtySize { cols: SIZE.0, rows: SIZE.1, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).expect("a terminal");
        let child = pair.slave.spawn_command(builder).expect("the program starts");

        let mut reader = pair.master.try_clone_reader().expect("its output");
        let (drawn, output) = mpsc::channel();
        thread::spawn(move || {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let _ = drawn.send((Instant::now(), chunk[..length].to_vec()));
            }
        });
        let keys = pair.master.take_writer().expect("its input");
        Self { emulator: Emulator::new(SIZE, 0), keys, output, child, _master: pair.master }
    }

    /// Opens a command that starts the stand-in agent, and waits until that echoes.
    pub fn of_stand_in(sandbox: &Sandbox, command: Cmd) -> Self {
        let mut screen = Self::open(command);
        stand_in::launched(sandbox);
        screen.shows("up");
        screen
    }

    /// How long the stand-in's echo of a few keys takes to show.
    pub fn echo(&mut self, round: usize) -> Duration {
        let (keys, start) = (format!("\r<{round}>"), Instant::now());
        self.press(&keys);
        self.shows(keys.trim()) - start
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).expect("an open terminal");
    }

    /// When the output arrived that put `text` on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> Instant {
        loop {
            let Ok((arrived, bytes)) = self.output.recv_timeout(patience()) else {
                panic!("{text:?} never showed:\n{}", self.emulator.text());
            };
            let replies = self.emulator.feed(&bytes).replies;
            let _ = self.keys.write_all(replies.as_ref());
            if self.emulator.text().contains(text) {
                return arrived;
            }
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
