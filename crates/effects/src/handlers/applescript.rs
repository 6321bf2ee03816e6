//! `osascript`, by the few phrases that reach beyond showing a dialog.

use crate::OperationKind;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;

pub fn applescript(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let source = match args.operands().next() {
        _ if args.has("-e") => Stream::text(args.values("-e").collect::<Vec<_>>().join("\n")),
        None | Some("-") => process.stdin.clone(),
        Some(file) => analysis.contents(&analysis.path(&process.cwd, file)),
    };
    let script = analysis.stream_text(&source).unwrap_or_default().replace("\\\"", "'");
    let mut pieces = script.split('"');
    let (mut verbs, mut is_messenger) = (Vec::new(), false);
    while let Some(code) = pieces.next() {
        let (code, text) = (code.trim_end(), pieces.next().unwrap_or_default());
        if code.ends_with("do shell script") || code.ends_with("do script") {
            analysis.shell(text, process, &[]);
        }
        is_messenger |= matches!(text, "Mail" | "Messages" | "Microsoft Outlook");
        verbs.extend(code.split_whitespace());
    }
    let has = |wanted: &[&str]| verbs.iter().any(|verb| wanted.contains(verb));
    if has(&["administrator"]) {
        analysis.operation(OperationKind::Privilege, OperationKind::Privilege.summary());
    }
    if is_messenger && has(&["send"]) {
        analysis.operation(OperationKind::Message, OperationKind::Message.summary());
    }
    if has(&["keystroke", "click", "delete", "empty", "quit", "restart", "shut"]) {
        analysis.operation(OperationKind::System, "operates other applications");
    }
    Stream::unknown()
}
