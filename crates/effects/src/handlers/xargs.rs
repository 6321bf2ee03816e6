//! `xargs`, which makes arguments of its input.

use crate::analysis::{Analysis, Process};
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
    let items = items(&input.words_text(), args, placeholder.is_some());
    let echo = ["echo".to_owned()];
    let command = Some(args.words_from_operand(0)).filter(|it| !it.is_empty()).unwrap_or(&echo);
    let process = &Process { stdin: Stream::empty(), ..process.clone() };
    let commands: Vec<Vec<String>> = match placeholder {
        Some(placeholder) => {
            let filled =
                |item: &String| command.iter().map(|it| it.replace(placeholder, item)).collect();
            items.iter().take_while(|_| analysis.spend(command.len())).map(filled).collect()
        }
        None if items.is_empty() => vec![command.to_vec()],
        None => {
            let count =
                args.value("--max-args").or(args.value("-L")).and_then(|it| it.parse().ok());
            let batches = items.chunks(count.unwrap_or(usize::MAX).max(1));
            batches
                .take_while(|_| analysis.spend(command.len()))
                .map(|it| [command, it].concat())
                .collect()
        }
    };
    let outputs = commands.iter().map(|words| analysis.run(words, process));
    outputs.reduce(Stream::followed_by).unwrap_or_else(Stream::empty)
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
