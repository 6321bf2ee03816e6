//! Inline code in a language that is not parsed. A name in it may plainly remove files, or run
//! what an address holds.

use vetogate_text::listed;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::verbs::phrase::Phrase;

const FILES: &str = "file files dir directory folder tree recursively path";
const LOADING: &str = "load-string load-reader eval source include include_string dofile";

/// The handler for a program whose `-e` or `--eval` takes such code.
pub(crate) fn foreign_code(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    for pair in args.words.windows(2) {
        if let [option, code] = pair
            && listed("-e -eval --eval", option)
        {
            analysis.read_foreign(code, process);
        }
    }
    Stream::unknown()
}

impl Analysis<'_> {
    /// Takes the first text in double quotes for what a statement acts on, as `delete-tree` and
    /// `deleteDir` do on a path.
    pub(super) fn read_foreign(&mut self, code: &str, process: &Process) {
        for statement in code.split([';', '\n']) {
            let Some(text) = statement.split('"').nth(1).filter(|it| !it.is_empty()) else {
                continue;
            };
            if !self.spend(1 + statement.len() / 8) {
                return;
            }
            let outside_quotes = statement.split('"').step_by(2);
            let mut names = outside_quotes
                .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it)));
            if text.contains("://") {
                if names.any(|name| listed(LOADING, name)) {
                    self.loads_package(text, process);
                }
            } else if names.any(removes_files) {
                self.perhaps(true, |it| it.delete(&process.cwd, text));
            }
        }
    }
}

fn removes_files(name: &str) -> bool {
    let phrase = Phrase::of(name);
    phrase.verb_is("rmdir rmtree")
        || phrase.verb_is("delete del remove rm") && phrase.has(FILES)
        || name == "removeItem"
}
