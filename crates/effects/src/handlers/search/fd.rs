//! `fd`, which lists files or runs a command on them.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::word::{self, FRAGMENT, UNKNOWN};
use crate::{Entry, Kinds, Selection};

pub fn fd(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let (own, command) = split_command(args.words);
    let program = crate::catalogue::built_in("fd").unwrap_or_default();
    let args = &program.parse_args(args.name, &own);
    let cwd = analysis.path(&process.cwd, args.value("--base-directory").unwrap_or("."));
    let process = &Process { cwd: cwd.to_string_lossy().into_owned(), ..process.clone() };
    let mut roots: Vec<_> = args.operands().skip(1).chain(args.values("--search-path")).collect();
    roots.extend(roots.is_empty().then_some("."));
    let mut output = Stream::Inherited;
    for folder in roots {
        let root = analysis.path(&process.cwd, folder);
        let found = match analysis.entry(&root) {
            Some(Entry::Folder) => analysis.selection_word(Selection { root, ..selection(args) }),
            _ => format!("{folder}/{UNKNOWN}{FRAGMENT}"),
        };
        output = output.followed_by(match command {
            [] => Stream::line(&found),
            _ => analysis.run(&filled(command, &found), process),
        });
    }
    output
}

/// Its own words, and the command, which runs from `-x` to a `;` or to the end.
fn split_command(words: &[String]) -> (Vec<String>, &[String]) {
    let starts = |word: &String| match word.strip_prefix('-') {
        Some("-exec" | "-exec-batch") => true,
        Some(flags) => flags
            .strip_suffix(['x', 'X'])
            .is_some_and(|it| it.chars().all(|it| "HIuisgFaLp0".contains(it))),
        None => false,
    };
    let Some(start) = words.iter().position(starts) else { return (words.to_vec(), &[]) };
    let (before, rest) = words.split_at_checked(start + 1).unwrap_or_default();
    let end = rest.iter().position(|word| word == ";").unwrap_or(rest.len());
    let after = rest.get(end + 1..).unwrap_or_default();
    ([before, after].concat(), rest.get(..end).unwrap_or_default())
}

fn filled(command: &[String], found: &str) -> Vec<String> {
    let (name, beside) = (FRAGMENT.to_string(), format!("{found}{FRAGMENT}"));
    let values =
        [("{}", found), ("{.}", &beside), ("{//}", &beside), ("{/}", &name), ("{/.}", &name)];
    let fill = |word: &String| {
        values.iter().fold(word.clone(), |it, (from, to)| word::filled(&it, from, to))
    };
    let mut words: Vec<_> = command.iter().map(fill).collect();
    if words == command {
        words.push(found.to_owned());
    }
    words
}

fn selection(args: &Args<'_>) -> Selection {
    let is_all = |kinds: &str| {
        args.has("--type")
            && args.values("--type").all(|it| it.starts_with(|it| kinds.contains(it)))
    };
    let mut files = Selection {
        skips_hidden: !args.has("--hidden --unrestricted"),
        skips_ignored: !args.has("--no-ignore --no-ignore-vcs --unrestricted"),
        max_depth: args.value("--max-depth").and_then(|it| it.parse().ok()),
        kinds: match (is_all("flx"), is_all("d")) {
            (true, _) => Kinds::Files,
            (_, true) => Kinds::Folders,
            _ => Kinds::Both,
        },
        ..Selection::default()
    };
    for glob in args.values("--exclude").filter(|it| word::is_known(it)) {
        files = files.with_glob(&format!("!{glob}"));
    }
    let extensions =
        args.values("--extension").map(|it| it.trim_start_matches('.').replace(word::is_hole, "*"));
    files
        .names
        .extend(extensions.flat_map(|it| [it.to_uppercase(), it]).map(|it| format!("*.{it}")));
    let pattern =
        args.operands().next().filter(|it| word::is_known(it) && !args.has("--full-path"));
    match pattern {
        Some(glob)
            if args.has("--glob") && files.names.is_empty() && !args.has("--ignore-case") =>
        {
            files.names.push(glob.to_owned())
        }
        Some(pattern) if !args.has("--glob") => {
            let ignores_case = args.has("--ignore-case") || !pattern.contains(char::is_uppercase);
            let pattern =
                if args.has("--fixed-strings") { &regex_lite::escape(pattern) } else { pattern };
            files.name_pattern =
                Some(format!("{}{pattern}", if ignores_case { "(?i)" } else { "" }));
        }
        _ => {}
    }
    files
}
