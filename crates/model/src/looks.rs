//! Recognises shell command lines that only look, so that a read-only member can still read.
//!
//! It knows a few programs and a little syntax. Whatever it does not know is taken to change things.

/// Whether a command line certainly changes nothing.
pub fn only_looks(line: &str) -> bool {
    commands(line).is_some_and(|commands| commands.iter().all(|words| is_harmless(words)))
}

/// The words of each command in a list or pipeline. `None` if the shell would do anything more
/// with the line than unquote it and expand file names.
fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let line = line.replace(" 2>/dev/null ", " ").replace(" 2>&1 ", " ");
    let line = line.trim_end().trim_end_matches(" 2>/dev/null").trim_end_matches(" 2>&1");
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut chars, mut quote) = (line.chars().chain(['\n']).peekable(), None);
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '$' | '`') => return None,
            (Some('"'), '\\') => word.push(chars.next().filter(|c| *c != '\n')?),
            (Some(_), _) => word.push(c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '&') if chars.next_if_eq(&'&').is_none() => return None,
            (None, ' ' | '\t' | '\n' | ';' | '|' | '&') => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if !matches!(c, ' ' | '\t') && !words.is_empty() {
                    commands.push(std::mem::take(&mut words));
                }
            }
            (None, _) if c.is_alphanumeric() || "-_./,:=+@%*?~^[]".contains(c) => word.push(c),
            (None, _) => return None,
        }
    }
    quote.is_none().then_some(commands)
}

fn is_harmless(words: &[String]) -> bool {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let lacks =
        |flags: &[&str]| !words.iter().any(|word| flags.iter().any(|flag| word.starts_with(flag)));
    match words[..] {
        [
            "basename" | "cat" | "cd" | "cut" | "diff" | "dirname" | "du" | "echo" | "grep"
            | "head" | "ls" | "nl" | "pwd" | "realpath" | "stat" | "tail" | "tr" | "true" | "wc"
            | "which",
            ..,
        ]
        | ["sort" | "uniq"] => true,
        ["rg", ..] => lacks(&["--pre", "--hostname-bin"]),
        ["find", ..] => lacks(&["-exec", "-ok", "-delete", "-fprint", "-fls"]),
        ["sed", "-n", script, ref files @ ..] => {
            let prints = script.chars().all(|c| c.is_ascii_digit() || ",;$p".contains(c));
            prints && !files.iter().any(|file| file.starts_with('-'))
        }
        ["git", "blame" | "diff" | "log" | "ls-files" | "rev-parse" | "show" | "status", ..] => {
            lacks(&["--ou", "--ext"])
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_reading_a_project_only_look() {
        for line in [
            "cat src/*.rs",
            "rg -n 'fn (main|run)$' --glob '!target' | head -20",
            "cd src && ls -la; sed -n '1,80p' \"my file.rs\" 2>/dev/null",
            "git log --oneline HEAD~3..HEAD || true",
            "find . -name '*.rs' 2>&1 | sort",
        ] {
            assert!(only_looks(line), "{line}");
        }
    }

    #[test]
    fn anything_that_could_write_or_run_something_else_does_not() {
        for line in [
            "echo a > b",
            "cat a 2>/dev/null2",
            "ls; rm a",
            "ls\nrm a",
            "ls & rm a",
            "cat $(rm a)",
            "cat \"`rm a`\"",
            "echo \"\\\"\" ; rm a ; \"\\\"\"",
            "cat <(rm a)",
            "cat 'open",
            "PAGER=rm git log",
            "git -c core.pager=rm log",
            "git diff --output=a",
            "find . -de''lete",
            "find . -{delete,print}",
            "sed -n 1p -i a",
            "sed -n 'w b' a",
            "rg --pre=rm a",
            "sort -o a b",
            "./cat a",
        ] {
            assert!(!only_looks(line), "{line}");
        }
    }
}
