//! Reading the arguments that a model wrote.

use std::str::FromStr;

use paneteam_model::{Error, Name, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A null counts as an argument left out, since some models write every one.
pub fn parse<T: DeserializeOwned>(mut arguments: Map<String, Value>) -> Result<T> {
    arguments.retain(|_, value| !value.is_null());
    serde_json::from_value(arguments.into()).map_err(|error| {
        Error::usage(
            format!("the arguments are wrong: {error}"),
            "call it again as its schema says",
        )
    })
}

/// An id or a key, written as a string or as a number.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "an id must be a string or a number")]
pub enum Id {
    Text(String),
    Number(u64),
}

impl Id {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }

    pub fn parse<T: FromStr<Err = Error>>(&self) -> Result<T> {
        self.text().parse()
    }
}

/// A name, where the empty string means nobody.
pub fn name_or_nobody(name: &str) -> Result<Option<Name>> {
    Some(name).filter(|name| !name.is_empty()).map(str::parse).transpose()
}
