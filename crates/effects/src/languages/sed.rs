//! `sed`: the files that it shows or edits, and the `r`, `w` and `e` commands of its script.

use super::tokens::TextCursor;
use crate::Content;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;

pub(crate) fn sed(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut operands = args.operands().peekable();
    let mut scripts: Vec<&str> = args.values("--expression").collect();
    let has_script = !scripts.is_empty() || args.has("--file");
    let in_place = args.has("--in-place");
    let mut suffix = args.value("--in-place");
    if in_place && suffix.is_none() {
        // BSD sed takes the suffix as a word of its own. No script starts with a dot.
        suffix = operands.next_if(|word| word.is_empty() || (!has_script && word.starts_with('.')));
    }
    if !has_script {
        scripts.extend(operands.next());
    }
    let script = scripts.join("\n");
    analysis.sed_script(&script, process);
    for file in args.values("--file") {
        if let Some(script) = analysis.file_text(&analysis.path(&process.cwd, file)) {
            analysis.sed_script(&script, process);
        }
    }
    let files: Vec<&str> = operands.collect();
    if in_place {
        analysis.edit_in_place(&files, suffix, process);
        return Stream::empty();
    }
    analysis.filter(&files, hides_values(&script), process)
}

impl Analysis<'_> {
    pub(super) fn sed_script(&mut self, script: &str, process: &Process) {
        let mut cursor = TextCursor(script);
        while let Some(command) = cursor.take() {
            match command {
                '/' => drop(pattern(&mut cursor, '/')),
                '\\' => drop(cursor.take().map(|delimiter| pattern(&mut cursor, delimiter))),
                's' | 'y' => {
                    let Some(delimiter) = cursor.take() else { return };
                    pattern(&mut cursor, delimiter);
                    cursor.delimited(delimiter, delimiter);
                    if cursor.take_while(|it| it.is_alphanumeric() && it != 'w').contains('e') {
                        self.unreadable("has sed run the lines that it makes");
                    }
                }
                'a' | 'i' | 'c' => while cursor.until("\n").ends_with('\\') {},
                '#' => drop(cursor.until("\n")),
                ':' | 'b' | 't' | 'T' => drop(cursor.take_while(|it| it != '\n' && it != ';')),
                'r' | 'R' => drop(self.read(&process.cwd, cursor.until("\n").trim())),
                'w' | 'W' => {
                    self.write(&process.cwd, cursor.until("\n").trim(), Content::Whole(None))
                }
                'e' => match cursor.until("\n").trim() {
                    "" => self.unreadable("has sed run the lines that it reads"),
                    command => drop(self.shell(command, process, &[])),
                },
                _ => {}
            }
        }
    }
}

/// Passes over a regular expression. Inside brackets the delimiter is an ordinary character.
fn pattern<'t>(cursor: &mut TextCursor<'t>, delimiter: char) -> &'t str {
    let start = cursor.0;
    loop {
        let taken = start.get(..start.len() - cursor.0.len()).unwrap_or_default();
        match cursor.take() {
            None => return taken,
            Some(it) if it == delimiter => return taken,
            Some('\\') => drop(cursor.take()),
            Some('[') => {
                cursor.eat("^");
                cursor.eat("]");
                while cursor.until("]").ends_with(':') && cursor.0.contains(']') {}
            }
            Some(_) => {}
        }
    }
}

/// Whether the script starts by cutting the value out of every `NAME=value` line.
pub(super) fn hides_values(script: &str) -> bool {
    let mut cursor = TextCursor(script);
    let Some(delimiter) = cursor.eat("s").then(|| cursor.take()).flatten() else { return false };
    let found = pattern(&mut cursor, delimiter).replace(['\\', '^', '$'], "");
    let replacement = cursor.delimited(delimiter, delimiter);
    let Some((name, value)) = found.rsplit_once('=') else { return false };
    matches!(value.trim_start_matches(')'), ".*" | ".+" | "..*")
        && matches!(name.trim_matches(['(', ')']), "" | "[=]*" | "[=]+")
        && !replacement.contains('&')
}
