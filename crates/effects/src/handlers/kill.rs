//! `kill`: harmless with a process id, but not with ids from a search by name such as `pgrep`.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{EffectKind, OperationKind, Run, word};

/// How many effects back the command that gave the ids is looked for.
const LOOKBACK: usize = 64;

pub fn kill(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let (signal, ids) = match args.words {
        [option, signal, ids @ ..] if option == "-s" || option == "-n" => (signal.as_str(), ids),
        [option, ids @ ..] if option.starts_with('-') => (option.trim_start_matches('-'), ids),
        ids => ("TERM", ids),
    };
    if matches!(signal, "0" | "l" | "L") {
        return Stream::unknown();
    }
    if ids.iter().any(|id| id == "-1" || id == "1") {
        analysis.operation(OperationKind::Kill, "kills every process that it can");
    } else if ids.iter().any(|id| id.contains(word::UNKNOWN)) && follows_search_by_name(analysis) {
        analysis.operation(OperationKind::Kill, OperationKind::Kill.summary());
    }
    Stream::unknown()
}

fn follows_search_by_name(analysis: &Analysis<'_>) -> bool {
    let mut recent = analysis.effects.iter().rev().take(LOOKBACK);
    let by_name = recent.find_map(|effect| match &effect.kind {
        EffectKind::Run(run) => searches_by_name(run),
        _ => None,
    });
    by_name == Some(true)
}

/// `None` for a command that gives no process ids.
fn searches_by_name(run: &Run) -> Option<bool> {
    let has = |options: &[&str]| run.words.iter().any(|word| options.contains(&word.as_str()));
    match run.words.first()?.as_str() {
        "pgrep" | "pidof" => Some(!has(&["-P", "--parent", "-F", "--pidfile"])),
        "ps" => Some(!has(&["-p", "--pid", "--ppid"])),
        "lsof" => Some(has(&["-c"])),
        "cat" | "jobs" | "fuser" | "ss" | "netstat" => Some(false),
        _ => None,
    }
}
