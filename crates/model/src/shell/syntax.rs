//! Splits a command line into simple commands. It knows only the syntax that bash and zsh agree
//! on and that hides nothing, and says when it has met any other.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug)]
pub struct Line {
    /// The words of each command, unquoted. None is empty.
    pub commands: Vec<Vec<String>>,
    /// Where output is redirected to.
    pub written: Vec<String>,
    /// The above is all that the line does.
    pub understood: bool,
}

pub fn read(text: &str) -> Line {
    let line = Line { commands: vec![Vec::new()], written: Vec::new(), understood: true };
    let mut reader = Reader { chars: text.chars().peekable(), line };
    reader.read();
    reader.line.commands.retain(|command| !command.is_empty());
    reader.line
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    line: Line,
}

fn ends_word(c: char) -> bool {
    " \t\n;|&<>()".contains(c)
}

impl Reader<'_> {
    fn read(&mut self) {
        while let Some(&c) = self.chars.peek() {
            match (c, self.chars.clone().nth(1)) {
                ('#', _) => self.comment(),
                // Between words a continued line is no word, and a comment may follow it.
                ('\\', Some('\n')) => drop(self.chars.nth(1)),
                // The descriptor of a redirection.
                ('0'..='9', Some('<' | '>')) => drop(self.chars.next()),
                _ if ends_word(c) => {
                    self.chars.next();
                    self.operator(c);
                }
                _ => self.argument(),
            }
        }
    }

    fn argument(&mut self) {
        let word = self.word();
        // Whether any other number there is a descriptor depends on its quoting, and on the shell.
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        self.line.understood &= !(is_number && matches!(self.chars.peek(), Some('<' | '>')));
        self.line.commands.last_mut().expect("one is open").push(word);
    }

    fn operator(&mut self, c: char) {
        match c {
            ' ' | '\t' => {}
            '&' if self.chars.peek() == Some(&'>') => {}
            '<' => self.line.understood &= !self.target().is_empty(),
            '>' => {
                let copies = self.chars.next_if(|c| ">|&".contains(*c)) == Some('&');
                let target = self.target();
                self.line
                    .written
                    .extend((!(copies && matches!(&*target, "1" | "2"))).then_some(target));
            }
            _ => {
                self.line.understood &= !"()".contains(c);
                self.line.commands.push(Vec::new());
            }
        }
    }

    /// An interactive zsh has no comments, so only one that would be harmless as words is passed.
    fn comment(&mut self) {
        while let Some(c) = self.chars.next_if(|c| *c != '\n') {
            self.line.understood &= !";|&<>($`'\"\\".contains(c);
        }
    }

    fn target(&mut self) -> String {
        while self.chars.next_if_eq(&' ').is_some() {}
        self.word()
    }

    fn word(&mut self) -> String {
        let mut word = String::new();
        while let Some(c) = self.chars.next_if(|c| !ends_word(*c)) {
            match c {
                '\'' | '"' => self.quoted(c, &mut word),
                '\\' => {
                    let escaped = self.chars.next();
                    self.line.understood &= escaped.is_some();
                    word.extend(escaped.filter(|c| *c != '\n'));
                }
                _ => {
                    // Braces expand to other words, but for git's `@{u}`.
                    let expands = "$`".contains(c)
                        || (c == '{' && !word.ends_with('@'))
                        || (c == ',' && word.contains('{'));
                    self.line.understood &= !expands;
                    word.push(c);
                }
            }
        }
        word
    }

    fn quoted(&mut self, quote: char, word: &mut String) {
        while let Some(c) = self.chars.next() {
            match c {
                _ if c == quote => return,
                _ if quote == '\'' => word.push(c),
                '\\' => match self.chars.next_if(|c| "$`\"\\\n".contains(*c)) {
                    Some('\n') => {}
                    escaped => word.push(escaped.unwrap_or(c)),
                },
                _ => {
                    let ends_pattern =
                        self.chars.peek().is_some_and(|next| "\"|) ".contains(*next));
                    self.line.understood &= c != '`' && (c != '$' || ends_pattern);
                    word.push(c);
                }
            }
        }
        self.line.understood = false;
    }
}
