//! The person's own command line, taken apart so that ours can be merged into it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Options that take no value.
const SWITCHES: &str = "--allow-account-switch --allow-dangerously-skip-permissions \
    --ax-screen-reader --background --bare --bg --brief --chrome --continue \
    --dangerously-skip-permissions --desktop --disable-slash-commands \
    --exclude-dynamic-system-prompt-sections --fork-session --ide --no-chrome \
    --no-session-persistence --print --restricted --safe-mode --strict-mcp-config --tmux --verbose";
/// Options that take every word up to the next option.
const LISTS: &str =
    "--add-dir --allowedTools --betas --disallowedTools --file --mcp-config --tools";
/// Options whose value is free text, which may itself begin with a dash.
const TEXTS: &str = "--append-system-prompt --name --system-prompt";
const ALIASES: [(&str, &str); 6] = [
    ("-c", "--continue"),
    ("-n", "--name"),
    ("-p", "--print"),
    ("-r", "--resume"),
    ("--allowed-tools", "--allowedTools"),
    ("--disallowed-tools", "--disallowedTools"),
];

/// A command line for Claude Code. An option it does not know takes at most one value.
#[derive(Debug, Default)]
pub(super) struct Arguments {
    /// The program, with the words of any wrapper round it.
    command: Vec<OsString>,
    options: Vec<Given>,
    prompt: Vec<OsString>,
}

#[derive(Debug)]
struct Given {
    name: String,
    values: Vec<OsString>,
    /// As it was written.
    words: Vec<OsString>,
}

impl Arguments {
    pub fn parse(argv: &[OsString]) -> Self {
        let (command, rest) = argv.split_at(command_length(argv));
        let mut parsed = Self { command: command.to_vec(), ..Self::default() };
        let mut rest = rest.iter().peekable();
        while let Some(word) = rest.next() {
            if word == "--" {
                parsed.prompt.extend(rest.by_ref().cloned());
            } else if is_option(word) {
                let mut halves = word.as_bytes().splitn(2, |byte| *byte == b'=');
                let name = String::from_utf8_lossy(halves.next().unwrap_or_default());
                let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
                let name = alias.map_or(&*name, |(_, name)| name).to_owned();
                let attached = halves.next().map(|value| OsStr::from_bytes(value).to_owned());
                let is_in = |names: &str| names.split(' ').any(|known| known == name);
                let most = match () {
                    () if attached.is_some() || is_in(SWITCHES) => 0,
                    () if is_in(LISTS) => usize::MAX,
                    () => 1,
                };
                let next_value = || rest.next_if(|next| is_in(TEXTS) || !is_option(next)).cloned();
                let following: Vec<_> = std::iter::from_fn(next_value).take(most).collect();
                let words = [std::slice::from_ref(word), &following].concat();
                let values = attached.into_iter().chain(following).collect();
                parsed.options.push(Given { name, values, words });
            } else {
                parsed.prompt.push(word.clone());
            }
        }
        parsed
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name == name)
    }

    /// The values of every use of an option.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a OsString> {
        self.options.iter().filter(move |given| given.name == name).flat_map(|given| &given.values)
    }

    /// Removes an option, and returns the values of every use of it.
    pub fn take(&mut self, name: &str) -> Vec<OsString> {
        self.options.extract_if(.., |given| given.name == name).flat_map(|it| it.values).collect()
    }

    /// Gives an option these values in place of any it had.
    pub fn set(&mut self, name: &str, values: impl IntoIterator<Item = impl Into<OsString>>) {
        self.take(name);
        let values: Vec<_> = values.into_iter().map(Into::into).collect();
        let words = std::iter::once(name.into()).chain(values.clone()).collect();
        self.options.push(Given { name: name.to_owned(), values, words });
    }

    /// Gives a list option these values after any it had.
    pub fn extend(&mut self, name: &str, more: impl IntoIterator<Item = impl Into<OsString>>) {
        let theirs = self.take(name);
        self.set(name, theirs.into_iter().chain(more.into_iter().map(Into::into)));
    }

    pub fn drop_prompt(&mut self) {
        self.prompt.clear();
    }

    pub fn into_argv(self) -> Vec<OsString> {
        let mut argv = self.command;
        argv.extend(self.options.into_iter().flat_map(|option| option.words));
        if !self.prompt.is_empty() {
            argv.push("--".into());
            argv.extend(self.prompt);
        }
        argv
    }
}

fn is_option(word: &OsStr) -> bool {
    word.len() > 1 && word.as_bytes().starts_with(b"-")
}

/// The command ends with the word that names Claude Code, as in `npx -y @anthropic-ai/claude-code`.
/// A wrapper that never names it, as in `router code`, keeps its leading single words.
fn command_length(argv: &[OsString]) -> usize {
    let is_one_word = |word: &OsStr| !word.as_bytes().iter().any(u8::is_ascii_whitespace);
    let names_claude = |word: &OsString| {
        let name = Path::new(word).file_name().unwrap_or_default();
        name == "claude" || name.as_bytes().starts_with(b"claude-code")
    };
    let wrapper = || {
        let words = argv.iter().skip(1).take_while(|word| is_one_word(word) && !is_option(word));
        argv.len().min(1) + words.count()
    };
    argv.iter().position(names_claude).map_or_else(wrapper, |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Arguments {
        Arguments::parse(&shlex::Shlex::new(line).map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_prompt_is_told_from_the_values_of_options() {
        for line in [
            "claude hello --model opus",
            "claude --model opus hello",
            "claude --verbose -c hello",
            "claude --model=opus hello",
            "claude --add-dir a b -- hello",
            "claude --append-system-prompt '- be brief' hello",
            "claude --option-of-next-year value hello",
            "npx -y @anthropic-ai/claude-code@2 hello",
            "router code --verbose hello",
        ] {
            assert_eq!(parse(line).prompt, ["hello"], "{line}");
        }
        assert!(parse("claude --resume hello").prompt.is_empty());
        assert_eq!(parse("router code 'fix the build'").prompt, ["fix the build"]);
    }

    #[test]
    fn ours_are_merged_and_the_rest_stay_as_written() {
        let mut arguments = parse("claude go -d --disallowed-tools A B --effort=low --model x");
        arguments.extend("--disallowedTools", ["C"]);
        arguments.set("--model", ["y"]);
        let merged = "claude -d --effort=low --disallowedTools A B C --model y -- go";
        assert_eq!(crate::testing::words(&arguments.into_argv()), merged);
    }
}
