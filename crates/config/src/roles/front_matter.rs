//! The block between `---` lines at the top of a role file.
//!
//! It is meant to be YAML, but many are not: a description with a colon in it is enough. Such a
//! block is read a key at a time, so that one bad value spoils no other.

use paneteam_model::Result;
use yaml_serde::{Mapping, Value};

use crate::source::Source;

pub(super) struct FrontMatter<'a> {
    pub source: &'a Source,
    /// In the file's order, repeats included. Keys are in the form of [`plain_key`].
    pub entries: Vec<(String, Value)>,
    /// Keys on lines that are part of another value. They may have been meant as keys.
    pub swallowed: Vec<String>,
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    pub fn parse(source: &'a Source) -> Result<Self> {
        let mut lines = source.text.trim_start().split_inclusive('\n');
        let is_fence = |line: &str| line.trim_end() == "---";
        if !lines.next().is_some_and(is_fence) {
            let hint =
                "to make it a role, start it with `name:` and `description:` between two --- lines";
            return Err(source.error(0, "there is no front matter", hint));
        }
        if !lines.clone().any(is_fence) {
            return Err(source.error(0, "the front matter never ends", "close it with a --- line"));
        }
        let block: String = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        let body = &source.text[source.text.len() - lines.map(str::len).sum::<usize>()..];
        let mut front = Self { source, entries: Vec::new(), swallowed: Vec::new(), body };
        if !front.add_yaml(&block) {
            split(&block).iter().for_each(|entry| front.add_leniently(entry));
        }
        // Two stray quotes make valid YAML of everything between them.
        let is_read = |key: &String| front.entries.iter().any(|(read, _)| read == key);
        front.swallowed.extend(block.lines().filter_map(key_of).filter(|key| !is_read(key)));
        Ok(front)
    }

    fn add_yaml(&mut self, yaml: &str) -> bool {
        let Ok(mapping) = yaml_serde::from_str::<Mapping>(yaml) else { return false };
        let entries =
            mapping.into_iter().filter_map(|(key, value)| Some((plain_key(key.as_str()?), value)));
        self.entries.extend(entries);
        true
    }

    fn add_leniently(&mut self, entry: &str) {
        if self.add_yaml(entry) {
            return;
        }
        self.swallowed.extend(entry.lines().skip(1).filter_map(|line| key_of(line.trim_start())));
        if let Some((key, value)) = entry.split_once(':') {
            self.entries.push((plain_key(key), Value::String(value.trim().to_owned())));
        }
    }

    /// The first value of `key`, unless it is blank or more than a scalar.
    pub fn text(&self, key: &str) -> Option<String> {
        let text = match &self.entries.iter().find(|(other, _)| other == key)?.1 {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// The byte at which `key` is first written.
    pub fn place(&self, key: &str) -> usize {
        let lines = self.source.text.split_inclusive('\n');
        let before = lines.take_while(|line| key_of(line.trim_start()).as_deref() != Some(key));
        Some(before.map(str::len).sum()).filter(|at| *at < self.source.text.len()).unwrap_or(0)
    }
}

/// Cuts a block before each line that starts with a key.
fn split(block: &str) -> Vec<String> {
    let mut entries = Vec::<String>::new();
    for line in block.split_inclusive('\n') {
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t', '-']) || key_of(line).is_none() => {
                entry.push_str(line)
            }
            _ => entries.push(line.to_owned()),
        }
    }
    entries
}

fn key_of(line: &str) -> Option<String> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    let is_key = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_key && !key.is_empty()).then(|| plain_key(key))
}

/// `allowed-tools`, `allowedTools` and `Allowed_Tools` are one key.
fn plain_key(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}
