//! `xargs`, which makes arguments of its input.

use crate::analysis::{Analysis, Process};
use crate::budget::text_bytes;
use crate::catalogue::Args;
use crate::shell::{escapes, split_command};
use crate::stream::Stream;
use crate::word;

pub fn xargs(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let input = match args.value("--arg-file") {
        Some(file) => analysis.read(&process.cwd, file),
        None => process.stdin.clone(),
    };
    let placeholder = args.value("-I").or(args.value("-i")).or(args.has("-i").then_some("{}"));
    // Each item takes at least two bytes of the input.
    if !analysis.has_room(input.words_text().len() / 2 * text_bytes(1)) {
        return Stream::unknown();
    }
    let items = items(&input.words_text(), args, placeholder.is_some());
    let echo = ["echo".to_owned()];
    let command = Some(args.words_from_operand(0)).filter(|it| !it.is_empty()).unwrap_or(&echo);
    let process = &Process { stdin: Stream::empty(), ..process.clone() };
    let count = args.value("--max-args").or(args.value("-L")).and_then(|it| it.parse().ok());
    let count = if placeholder.is_some() { 1 } else { count.unwrap_or(usize::MAX).max(1) };
    let without_input = (items.is_empty() && placeholder.is_none()).then_some(&[][..]);
    let mut output = Stream::empty();
    for batch in items.chunks(count).chain(without_input) {
        if !analysis.spend(command.len()) {
            break;
        }
        let words = match placeholder.zip(batch.first()) {
            Some((placeholder, item)) => analysis.filled(command, placeholder, item),
            None => [command, batch].concat(),
        };
        output = output.followed_by(analysis.run(&words, process));
    }
    output
}

fn items(text: &str, args: &Args<'_>, by_line: bool) -> Vec<String> {
    let delimiter = args.value("--delimiter").map(escapes::decode);
    let pieces: Vec<&str> = match delimiter {
        Some(delimiter) => text.split(&delimiter).collect(),
        // A selection is one line, whatever separates the names that it stands for.
        None if args.has("--null") => text.split(['\0', '\n']).collect(),
        None if text.contains(['\'', '"', '\\']) => {
            let words =
                split_command(&format!("_ {}", text.replace('\n', " "))).filter(|_| !by_line);
            return words
                .map_or_else(|| vec![word::unknown()], |it| it.into_iter().skip(1).collect());
        }
        None if by_line => text.lines().map(str::trim_start).collect(),
        None => text.split_whitespace().collect(),
    };
    pieces.into_iter().filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}
