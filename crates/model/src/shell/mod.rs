//! What a shell command line will do, as far as can be told by reading it.

mod programs;
mod syntax;

use std::path::Path;

/// Whether the line surely changes nothing. Whatever is not understood may change something.
pub fn only_looks(line: &str) -> bool {
    let line = syntax::read(line);
    line.understood
        && line.written.iter().all(|target| target == "/dev/null")
        && line.commands.iter().all(|command| programs::only_looks(command))
}

/// Whether the line plainly writes to a file with this one's name.
pub fn aims_at(line: &str, file: &Path) -> bool {
    let line = syntax::read(line);
    let operands = line.commands.iter().filter(|command| programs::writes_operands(command));
    let mut targets = line.written.iter().chain(operands.flatten());
    targets.any(|target| Path::new(target).file_name() == file.file_name())
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub(crate) fn among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_ways_of_looking_are_recognised() {
        let lines = [
            "ls -la src/*.rs && cat 'a b.txt' | head -n 5; pwd",
            "grep -rn \"a|b;c > d\" . 2>/dev/null || true",
            "rg -n \"fn main$\" --pretty 2>&1 | sort -u | uniq -c",
            "# Find the tests\nfind . -name '*.rs' \\( -type f \\) | xargs -0 -n 1 wc -l",
            "cd src && git --no-pager -C .. log --oneline -5 -- a.rs",
            "git diff HEAD~1..@{u} --stat; git branch -a; git stash list; git remote -v",
            "sed -n '10,$p' a.rs; sed -n 1,20p a.rs; wc -l < a.rs",
            "/bin/bash -lc 'git status --short'",
            "paneteam task list --json | jq '.[] | {id}'",
            "gh pr diff 12",
        ];
        for line in lines {
            assert!(only_looks(line), "{line}");
        }
    }

    #[test]
    fn a_line_that_can_change_something_is_never_taken_for_looking() {
        let lines = [
            "echo x > a",
            "echo x>>a",
            "ls &> a",
            "ls >& a",
            "ls 2>a",
            "ls >&1\\",
            "cat a 2>/dev/null2",
            "echo \"\\\"\" ; rm a ; \"\\\"\"",
            "find . -de''lete",
            "cat <> a",
            "cat <<EOF\nx\nEOF",
            "ls; rm a",
            "ls\nrm a",
            "ls & rm a",
            "ls | tee a",
            "ls $(rm a)",
            "ls \"`rm a`\"",
            "ls <(rm a)",
            "ls # '\nrm a\n# '",
            "echo 'unclosed",
            "echo -delete; find . $_",
            "find . -{delete,print}",
            "find . -dele\\te",
            "find . -exec rm {} +",
            "ls | xargs rm",
            "echo -delete | xargs find .",
            "ls | xargs -I cat rm cat",
            "PAGER=rm git log",
            "./ls",
            "env rm a",
            "sed -i s/a/b/ a",
            "sed -n 1p a -i",
            "sed -n 'w b' a",
            "sort -uo a a",
            "sort --out=a a",
            "uniq a b",
            "uniq - b",
            "rg --pre rm x",
            "test -v 'a[$(rm a)]'",
            "ls \\\n# '\nrm a\n# '",
            "git -C \\\n log push",
            "git -C 3>/dev/null log push",
            "git -C '2'>/dev/null push log",
            "git commit -m x",
            "git -c core.pager=rm log",
            "git diff --output=a",
            "git grep -Orm x",
            "git branch new",
            "git branch -a -D old",
            "git stash",
            "bash -c 'rm a'",
            "bash script",
            "cargo build",
            "paneteam merge",
            "gh pr merge 12",
        ];
        for line in lines {
            assert!(!only_looks(line), "{line}");
        }
    }

    #[test]
    fn writing_a_file_is_told_from_mentioning_it() {
        let aims = |line| aims_at(line, Path::new("/project/src/a.rs"));
        assert!(aims("cat > src/a.rs <<'EOF'\nit's\nEOF") && aims("cd src; sed -i s/x/$y/ a.rs"));
        assert!(!aims("rustc src/a.rs > log") && !aims("sed s/x/y/ src/a.rs"));
    }
}
