//! Terminal multiplexers, which start commands and type into them.

use crate::OperationKind;
use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Options, Syntax};
use crate::shell::escapes;
use crate::stream::Stream;

pub fn tmux(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let commands = args.words_from_operand(0).split(|word| word == ";");
    for (name, words) in commands.filter_map(<[String]>::split_first) {
        let parse =
            |values| Args::parse(name, words, Syntax::Ordered, &[Options { values, flags: "" }]);
        match name.as_str() {
            "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run"
            | "run-shell" | "respawnp" | "respawn-pane" | "respawnw" | "respawn-window"
            | "popup" | "display-popup" | "pipep" | "pipe-pane" => {
                start(analysis, &parse("-c -e -f -F -l -n -p -s -t -x -y"), process);
            }
            "send" | "send-keys" => {
                let keys: String = parse("-c -N -t").operands().map(key_text).collect();
                type_in(analysis, &keys, process);
            }
            "kill-server" if !args.has("-L -S") => {
                analysis.operation(
                    OperationKind::Kill,
                    "ends every tmux session, and all that runs in them",
                );
            }
            _ => {}
        }
    }
    Stream::unknown()
}

/// One word is a command for a shell. Several are started as they are.
fn start(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) {
    let cwd = analysis.path(&process.cwd, args.value("-c").unwrap_or("."));
    let process =
        &Process { cwd: cwd.to_string_lossy().into(), stdin: Stream::empty(), ..process.clone() };
    match args.words_from_operand(0) {
        [command] => analysis.shell(command, process, &[]),
        words => analysis.run(words, process),
    };
}

fn key_text(key: &str) -> &str {
    match key {
        "Enter" | "ENTER" | "KPEnter" | "C-m" | "C-j" | "C-c" | "C-u" => "\n",
        "Space" | "Tab" => " ",
        text => text,
    }
}

/// `screen -X stuff TEXT`.
pub fn screen_stuff(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let keys = escapes::decode(&args.operands().collect::<String>());
    type_in(analysis, &keys.replace("^M", "\n").replace('\r', "\n"), process);
    Stream::unknown()
}

/// The keys may go to a program other than a shell, so text that does not parse is not reported.
fn type_in(analysis: &mut Analysis<'_>, keys: &str, process: &Process) {
    let process = &Process { stdin: Stream::empty(), ..process.clone() };
    let mode = crate::analysis::AnalysisMode { lenient: true, ..analysis.mode };
    analysis.in_mode(mode, |analysis| analysis.shell(keys, process, &[]));
}
