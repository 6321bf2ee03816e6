//! `ed`, `ex` and `vim`, driven by commands in their arguments or on their input.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{Content, word};

pub fn line_editor(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let (pluses, files): (Vec<_>, Vec<_>) = args.operands().partition(|it| it.starts_with('+'));
    let input = match &process.stdin {
        Stream::Inherited => None,
        stream => analysis.stream_text(stream),
    };
    let given = args.values("-c").chain(args.values("--cmd")).chain(pluses);
    let lines: Vec<&str> = given.chain(input.iter().flat_map(|text| text.lines())).collect();
    let mut saves =
        lines.is_empty() || args.has("-S") || !lines.iter().all(|it| word::is_known(it));
    let (mut copies, mut shell_commands) = (Vec::new(), Vec::new());
    for line in lines.iter().map(|line| without_address(line)) {
        if let Some(command) = line.trim_start_matches("silent ").strip_prefix('!') {
            shell_commands.push(command);
            continue;
        }
        for command in line.split('|').map(without_address) {
            let (verb, file) = command.split_once(' ').unwrap_or((command, ""));
            if SAVING.contains(&verb.trim_end_matches('!')) {
                saves |= file.trim().is_empty();
                copies.push(file.trim());
            }
        }
    }
    // Unless other lines put text back.
    let empties =
        lines.iter().any(|line| DELETING_ALL.contains(&line.trim_start_matches(['+', ':'])))
            && lines
                .iter()
                .map(|line| without_address(line).trim_end_matches('!'))
                .all(|command| matches!(command, "d" | "q" | "") || SAVING.contains(&command));
    let content = if empties { Content::Whole(None) } else { Content::Edited };
    for file in files.into_iter().filter(|file| *file != "-") {
        match saves {
            true => analysis.write(&process.cwd, file, content.clone()),
            false => drop(analysis.read(&process.cwd, file)),
        }
    }
    copies.iter().for_each(|file| analysis.write(&process.cwd, file, Content::Whole(None)));
    let process = &Process { stdin: Stream::empty(), ..process.clone() };
    // A line of inserted text can look like a command, so one that does not parse is no objection.
    for command in shell_commands {
        analysis.in_project_file(|analysis| analysis.shell(command, process, &[]));
    }
    Stream::unknown()
}

const DELETING_ALL: [&str; 3] = [",d", "%d", "1,$d"];
const SAVING: [&str; 13] =
    ["w", "W", "wq", "wa", "wqa", "wall", "write", "x", "xa", "xit", "up", "update", "saveas"];

fn without_address(command: &str) -> &str {
    command.trim_start_matches(|it: char| it.is_ascii_digit() || "+:%,.$ ".contains(it)).trim_end()
}
