//! Programs whose output becomes words, files or scripts later in the call.

use base64::Engine as _;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::planned::Planned;
use crate::shell::escapes;
use crate::stream::Stream;
use crate::word::{self, SECRET};
use crate::{Content, paths};

pub fn echo(_: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let is_option = |word: &&String| {
        word.strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|it| "neE".contains(it)))
    };
    let count = args.words.iter().take_while(is_option).count();
    let (options, words) = args.words.split_at_checked(count).unwrap_or_default();
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') { escapes::decode(&words.join(" ")) } else { words.join(" ") };
    if has('n') { Stream::text(text) } else { Stream::line(&text) }
}

pub fn tee(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let input = process.stdin.clone().or_unknown();
    for file in args.operands() {
        analysis.write_stream(&process.cwd, file, &input, args.has("--append"));
    }
    input
}

pub fn base64(_: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let reads_file = args.operands().chain(args.values("--input")).any(|file| file != "-");
    if !args.has("--decode") || reads_file {
        return if process.stdin.holds_secret() {
            process.stdin.clone()
        } else {
            Stream::unknown()
        };
    }
    let encoded: String = process.stdin.words_text().split_whitespace().collect();
    match base64::prelude::BASE64_STANDARD.decode(encoded) {
        Ok(bytes) => Stream::text(word::without_forged_holes(&String::from_utf8_lossy(&bytes))),
        Err(_) => Stream::unknown(),
    }
}

pub fn mktemp(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let template = args.operands().next();
    let default = || {
        let own = process.variables.text("TMPDIR").map(str::to_owned);
        own.or_else(|| analysis.facts.variable("TMPDIR")).unwrap_or_else(|| "/tmp".to_owned())
    };
    let folder = match args.value("-p").or(args.value("--tmpdir")) {
        Some(folder) => format!("{folder}/"),
        None if template.is_none() || args.has("-t --tmpdir") => default() + "/",
        None => String::new(),
    };
    let stem = template.unwrap_or("tmp.").split("XXX").next().unwrap_or_default();
    // Any name that is free will do, as long as each call gives another one.
    let name = format!("{folder}{stem}mktemp{}", analysis.effects.len());
    if template.is_some() || args.has("-p --tmpdir") {
        analysis.write(
            &process.cwd,
            &format!("{folder}{stem}{}", word::FRAGMENT),
            Content::Touched,
        );
    }
    let made =
        if args.has("--directory") { Planned::Folder } else { Planned::File(Stream::empty()) };
    analysis.plan(&analysis.path(&process.cwd, &name), made);
    Stream::line(&name)
}

/// `pwd`, `dirname`, `basename`, `realpath`, `readlink` and `which`, that of mise too.
pub fn path(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands();
    let (first, second) = (operands.next().unwrap_or("."), operands.next());
    let is_selection = analysis.selection(first).is_some();
    let name = word::base_name(first);
    analysis.may_fail |= !matches!(args.name, "pwd" | "dirname" | "basename");
    let text = match (args.name, second) {
        ("basename", _) if !word::is_known(name) => word::FRAGMENT.to_string(),
        ("basename", suffix) => {
            name.strip_suffix(suffix.unwrap_or_default()).unwrap_or(name).into()
        }
        (_, Some(_)) => word::unknown(),
        ("which" | "mise" | "rtx", _) => analysis.installed(first).map_or_else(
            || format!("/usr/bin/{first}"),
            |path| path.to_string_lossy().into_owned(),
        ),
        ("dirname", _) if is_selection => format!("{first}{}", word::FRAGMENT),
        ("dirname", _) if name.contains(word::UNKNOWN) => word::unknown(),
        ("dirname", _) => match first.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => "/".to_owned(),
            Some((folder, _)) => folder.to_owned(),
            None => if first.starts_with('/') { "/" } else { "." }.to_owned(),
        },
        ("pwd", _) if !args.has("-P") => paths::joined(&process.cwd, ".").to_string_lossy().into(),
        _ if is_selection => first.to_owned(),
        ("readlink", _) if !args.has("-f -e -m") => word::unknown(),
        _ if args.has("--relative-to --relative-base") => word::unknown(),
        _ => analysis.path(&process.cwd, first).to_string_lossy().into_owned(),
    };
    Stream::line(&text)
}

pub fn printenv(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let value = |name: &str| match process.variables.get(name) {
        Some(_) => process.variables.text(name).unwrap_or_default().to_owned(),
        None => analysis.leaks.variable(name),
    };
    match args.operands().len() {
        0 if process.variables.has_loaded_secrets() => Stream::text(SECRET.to_string()),
        0 => Stream::Environment,
        _ => Stream::text(args.operands().map(value).collect::<String>()).some_lines(),
    }
}
