//! Which programs only look, and with which arguments.

use super::among;

/// No argument makes one of these write a file or start another program.
const LOOKERS: &str = "basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep fold grep \
                       head hexdump id jq ls md5sum nl od paste printenv ps pwd readlink realpath rev seq \
                       sha256sum shasum sleep stat strings tac tail tr true type uname wc which whoami";
const GIT_LOOKERS: &str = "blame cat-file check-ignore cherry describe diff diff-tree for-each-ref grep log \
                           ls-files ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status";
/// These change no file of the project, and apply their own rules to the caller.
const TEAM_COMMANDS: &str = "approvals approve check cost deny focus inbox interrupt log peek restart send spawn \
                             status stop task teams wait";

/// Whether an argument is one of the `short` letters, alone or in a cluster, or one of the `long`
/// options, whole or abbreviated.
fn has_option(args: &[&str], short: &str, long: &str) -> bool {
    args.iter().any(|arg| match arg.strip_prefix("--") {
        Some("") => false,
        Some(name) => {
            let name = name.split('=').next().unwrap_or(name);
            long.split_whitespace().any(|option| option.starts_with(name))
        }
        None => arg.starts_with('-') && arg.contains(|c| short.contains(c)),
    })
}

fn split(command: &[String]) -> (&str, Vec<&str>) {
    let program = command[0].trim_start_matches("/usr/bin/").trim_start_matches("/bin/");
    (program, command[1..].iter().map(String::as_str).collect())
}

pub fn only_looks(command: &[String]) -> bool {
    let (program, args) = split(command);
    match (program, &args[..]) {
        ("bash" | "sh" | "zsh", ["-c" | "-lc", line]) => super::only_looks(line),
        ("git", _) => git(&args),
        ("gh", ["pr" | "issue" | "run" | "repo", "view" | "list" | "diff" | "checks", ..]) => true,
        ("paneteam", [command, ..]) => among(command, TEAM_COMMANDS),
        ("find", _) => {
            let acts = ["-delete", "-exec", "-ok", "-fprint", "-fls"];
            !args.iter().any(|arg| acts.iter().any(|action| arg.starts_with(action)))
        }
        ("sed", ["-n", script, files @ ..]) => {
            let lines = script.strip_suffix('p');
            lines.is_some_and(|lines| {
                lines.chars().all(|c| c.is_ascii_digit() || ",$;p".contains(c))
            }) && !files.iter().any(|file| file.starts_with('-'))
        }
        ("rg", _) => !has_option(&args, "", "pre hostname-bin"),
        ("fd", _) => !has_option(&args, "xX", "exec-batch"),
        ("sort", _) => !has_option(&args, "o", "output compress-program"),
        ("tree", _) => !has_option(&args, "oR", ""),
        ("file", _) => !has_option(&args, "C", "compile"),
        // `-v` names a variable, and a subscript in that name is run.
        ("test" | "[" | "printf", _) => !has_option(&args, "v", ""),
        ("date", _) => args.iter().all(|arg| arg.starts_with('+') || *arg == "-u"),
        // A second operand is the file it writes.
        ("uniq", _) => args.iter().all(|arg| arg.len() > 1 && arg.starts_with('-') && *arg != "--"),
        ("xargs", _) => {
            let is_option = |arg: &&&str| among(arg, "-0 -r -n -n1") || arg.parse::<u32>().is_ok();
            args.iter().find(|arg| !is_option(arg)).is_some_and(|program| among(program, LOOKERS))
        }
        _ => among(program, LOOKERS),
    }
}

fn git(mut args: &[&str]) -> bool {
    while let ["--no-pager" | "--no-optional-locks", rest @ ..] | ["-C", _, rest @ ..] = args {
        args = rest;
    }
    let lists =
        "-a -r -v -vv -l --all --list --remotes --verbose --show-current --merged --no-merged";
    let looks = match args {
        ["branch" | "tag" | "remote", options @ ..] => {
            options.iter().all(|option| among(option, lists))
        }
        ["stash" | "worktree", "list", ..] | ["stash", "show", ..] => true,
        ["config", "--get" | "--list", ..] => true,
        [command, ..] => among(command, GIT_LOOKERS),
        [] => false,
    };
    looks && !has_option(args, "O", "output ext-diff open-files-in-pager")
}

/// Whether the command's purpose is to change the files that it names.
pub fn writes_operands(command: &[String]) -> bool {
    let (program, args) = split(command);
    among(program, "mv rm tee touch truncate")
        || (among(program, "sed perl") && has_option(&args, "i", "in-place"))
}
