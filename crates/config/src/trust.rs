//! Trust in what a repository's files ask to run or to allow.
//!
//! A grant is an empty file in the state directory, named by the hash of a file's path and of its
//! requests. A changed request therefore needs a new grant, and any other edit of the file does not.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use paneteam_model::{Error, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{Config, Places};

/// What one file of a repository asks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Request {
    pub file: PathBuf,
    /// Each request, in words for the person. They come from the repository.
    pub asks: Vec<String>,
}

impl Request {
    /// Trusts exactly this, whatever the file has become since it was read.
    pub fn grant(&self, places: &Places) -> Result<()> {
        let dir = grants(places);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&dir);
        made.and_then(|()| File::create(dir.join(self.hash()))).map(drop).map_err(|error| {
            let message = format!("cannot record trust in {}: {error}", dir.display());
            Error::failed(message, "make that directory writable, or set PANETEAM_HOME")
        })
    }

    fn hash(&self) -> String {
        let mut hash = Sha256::new();
        let asks = self.asks.iter().map(String::as_bytes);
        for part in [self.file.as_os_str().as_encoded_bytes()].into_iter().chain(asks) {
            hash.update(Sha256::digest(part));
        }
        hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

fn grants(places: &Places) -> PathBuf {
    places.state_dir.join("trust")
}

/// What the project's files ask for that is not trusted.
pub fn pending(places: &Places) -> Result<Vec<Request>> {
    Ok(Config::load(places, None)?.untrusted)
}

/// Decides on a repository's requests as they are read, and keeps those it turned down.
pub(crate) struct Doorkeeper {
    grants: PathBuf,
    pub refused: Vec<Request>,
}

impl Doorkeeper {
    pub fn new(places: &Places) -> Self {
        Self { grants: grants(places), refused: Vec::new() }
    }

    pub fn admits(&mut self, file: &Path, asks: Vec<String>) -> bool {
        let request = Request { file: file.to_owned(), asks };
        let trusted = request.asks.is_empty() || self.grants.join(request.hash()).exists();
        if !trusted {
            self.refused.push(request);
        }
        trusted
    }
}
