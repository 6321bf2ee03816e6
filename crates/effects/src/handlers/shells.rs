//! Programs that are handed a script or a patch.

use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Language};
use crate::languages::{Aim, Code};
use crate::stream::Stream;

/// `bash` and its kin.
pub fn shell(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let operands = args.words_from_operand(0);
    if let [option, rest @ ..] = operands
        && option.starts_with('+')
    {
        // `+x` and `+o name` switch options off, and more options may follow them.
        let before = args.words.get(..args.words.len() - operands.len()).unwrap_or_default();
        let rest =
            if option.ends_with(['o', 'O']) { rest.get(1..).unwrap_or_default() } else { rest };
        return analysis.run(&[&[args.name.to_owned()], before, rest].concat(), process);
    }
    let code =
        |arguments| Code { language: Language::Shell, arguments, aim: Aim::default(), process };
    if let Some(file) = args.value("--rcfile").or(process.variables.text("BASH_ENV")) {
        analysis.run_script(file, &code(&[]));
    }
    match operands.split_first() {
        Some((text, arguments)) if args.has("-c") => {
            let errexit = args.has("-e -o=errexit");
            return analysis.shell_with_errexit(text, process, arguments, errexit);
        }
        Some((file, arguments)) if !args.has("-s") => analysis.run_file(file, &code(arguments)),
        _ => analysis.run_input(&code(operands)),
    }
    Stream::unknown()
}

/// Codex's patch tool, run as a command.
pub fn apply_patch(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let input = args.words.first().map_or_else(|| process.stdin.clone(), |it| Stream::line(it));
    match analysis.stream_text(&input).filter(|patch| patch.contains("*** ")) {
        Some(patch) => analysis.apply_patch(&patch, &process.cwd),
        None => analysis.unreadable("applies a patch that is not known until it runs"),
    }
    Stream::unknown()
}
