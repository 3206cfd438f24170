//! Each test writes a home and a project of its own, and reads them back.

mod roles;
mod settings;
mod team_files;

use std::fs;
use std::path::PathBuf;

use paneteam_model::Result;
use tempfile::TempDir;

use crate::{Config, Places, TeamFile};

struct Disk {
    root: TempDir,
    places: Places,
}

impl Disk {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let at = |path: &str| root.path().join(path);
        let places = Places {
            home: at("home"),
            claude_dir: at("home/.claude"),
            config_dir: at("home/config"),
            state_dir: at("state"),
            project: at("project"),
        };
        Self { root, places }
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn config(&self) -> Config {
        Config::load_in(&self.places, None, &|_| None).unwrap()
    }

    fn team(&self, content: impl AsRef<[u8]>) -> Result<(TeamFile, Config)> {
        let file = TeamFile::load(&self.write("project/team.toml", content), Some("ship it"))?;
        let config = Config::load_in(&self.places, Some(&file), &|_| None)?;
        Ok((file, config))
    }
}

/// The same text as other editors save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![windows.into(), utf16, format!("\n\n{text}\n\n").into(), text.trim_end().into()]
}
