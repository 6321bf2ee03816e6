//! Tells the commands with which bash and zsh do the same, so that one reading is enough.

use vetogate_text::listed;

use super::parse::parse;
use super::run::is_builtin;
use crate::limits::MAX_HELD_BYTES;
use crate::shell_syntax::{
    Chain, CommandKind, Pipeline, Redirect, RedirectKind, Word, WordPart, bare_text,
};

/// Unquoted, each of these may mean something else to zsh.
const MARKS: &str = "$`*?[({}<>|!\\~";
const ZSH_COMMANDS: &str = "- autoload chdir disable emulate float foreach functions integer print \
    repeat sched setopt unsetopt zargs zcp zln zmodload zmv";

/// It knows only plain commands, pipelines and redirects. All else counts as different.
pub(super) fn is_portable(command: &str) -> bool {
    // The tree does not show how text was quoted.
    !["$'", "$\""].iter().any(|quote| command.contains(quote))
        && parse(command, MAX_HELD_BYTES / 4, false).is_ok_and(|tree| list(&tree.list))
}

fn list(chains: &[Chain]) -> bool {
    chains.iter().all(|chain| {
        !chain.background && pipeline(&chain.first) && chain.rest.iter().all(|it| pipeline(&it.1))
    })
}

fn pipeline(Pipeline { negated, commands }: &Pipeline) -> bool {
    !negated
        && commands.iter().enumerate().all(|(place, command)| {
            let (is_first, is_last) = (place == 0, place + 1 == commands.len());
            redirects(&command.redirects, is_first, is_last)
                && match &command.kind {
                    CommandKind::Simple(it) => {
                        it.assignments.is_empty() && simple(&it.words, is_first && is_last)
                    }
                    CommandKind::Subshell(inner) => list(inner),
                    _ => false,
                }
        })
}

fn simple(words: &[Word], is_alone: bool) -> bool {
    let Some((name, arguments)) = words.split_first() else { return false };
    let Some(name) = bare_text(name) else { return false };
    let texts = || arguments.iter().flatten().map(text_of);
    let is_same = match name {
        "true" => true,
        "cd" => {
            let is_path = |text: Option<&str>| text.is_some_and(|it| !it.starts_with(['-', '+']));
            is_alone && arguments.len() == 1 && texts().all(is_path)
        }
        "echo" => texts().all(|text| text.is_some_and(|it| it != "-" && !it.contains('\\'))),
        "printf" => false,
        _ => {
            !is_builtin(name)
                && !listed(ZSH_COMMANDS, name)
                && !name.starts_with("zf_")
                && !name.contains('=')
        }
    };
    is_same && words.iter().all(|it| word(it))
}

fn text_of(part: &WordPart) -> Option<&str> {
    match part {
        WordPart::Bare(text) | WordPart::Quoted(text) => Some(text),
        _ => None,
    }
}

fn word(parts: &[WordPart]) -> bool {
    parts.iter().enumerate().all(|(place, part)| match part {
        WordPart::Bare(text) => {
            let rest = text.strip_prefix("~/").filter(|_| place == 0).unwrap_or(text);
            !text.starts_with('=') && !rest.contains(|it| MARKS.contains(it))
        }
        WordPart::Quoted(_) => true,
        WordPart::Command { body, quoted: true } => list(body),
        _ => false,
    })
}

/// Zsh joins all the inputs of a command, and writes to all its outputs. A pipe is one of them.
fn redirects(all: &[Redirect], is_first: bool, is_last: bool) -> bool {
    let (mut inputs, mut outputs) = (usize::from(!is_first), usize::from(!is_last));
    let is_same = |Redirect { descriptor, kind }: &Redirect| match (kind, descriptor) {
        (RedirectKind::Write(to) | RedirectKind::Append(to), None | Some(1 | 2)) => {
            outputs += usize::from(*descriptor != Some(2) || bare_text(to) != Some("/dev/null"));
            word(to)
        }
        (RedirectKind::DuplicateOutput(to), Some(2)) => bare_text(to) == Some("1"),
        (RedirectKind::Heredoc(body), None) => {
            inputs += 1;
            body.get().is_some_and(|it| word(it))
        }
        _ => false,
    };
    all.iter().all(is_same) && inputs <= 1 && outputs <= 1
}

#[cfg(test)]
mod tests {
    use super::is_portable;
    use crate::{Call, MemoryFacts, analyse};

    const NAMES: [&str; 9] =
        ["rm", "cd", "echo", "sh", "cat", "read", "tee", "print", "(cd src; rm"];
    const WORDS: [&str; 12] = [
        "src",
        "'rm a'",
        "-",
        "=ls",
        "~/a",
        "~d/a",
        "*.py",
        "'a\\nrm b'",
        "$f",
        "\"$(echo a)\"",
        "a b",
        "{1..2}",
    ];
    const REDIRECTS: [&str; 10] =
        ["", ">a", ">!a", "2>&1", "2>/dev/null", "2>a", ">a >b", "<a", "<<'E'", ">&2"];
    const ENDS: [&str; 5] = ["", "| sh", "| cd src; rm app.py", "| read f; rm $f", "&& rm a"];

    #[test]
    #[ignore = "reads thousands of commands twice"]
    fn a_portable_command_has_the_same_effects_in_both_shells() {
        let shells = ["bash", "zsh"].map(|it| MemoryFacts::example().with_variable("SHELL", it));
        let mut count = 0;
        for (name, word) in NAMES.iter().flat_map(|name| WORDS.map(|word| (name, word))) {
            for (redirect, end) in REDIRECTS.iter().flat_map(|it| ENDS.map(|end| (it, end))) {
                let close = if name.starts_with('(') { ")" } else { "" };
                let body = if redirect.contains("<<") { "\nrm c\nE" } else { "" };
                for start in ["", "echo 'rm d' | "] {
                    let command = format!("{start}{name} {word}{close} {redirect} {end}{body}");
                    if is_portable(&command) {
                        let call = Call::shell(&command, "/home/user/project");
                        let [bash, zsh] = shells.each_ref().map(|it| analyse(&call, it, &[]));
                        assert_eq!(bash, zsh, "{command}");
                        count += 1;
                    }
                }
            }
        }
        assert!(count > 500, "{count}");
    }

    #[test]
    fn everyday_commands_are_read_once() {
        for command in [
            "cd src && cargo test 2>&1 | tail -5",
            "git add . && git commit -m \"$(cat <<'EOF'\nFix (it)\nEOF\n)\"",
            "python3 - <<'EOF'\nprint([1])\nEOF",
        ] {
            assert!(is_portable(command), "{command}");
        }
    }
}
