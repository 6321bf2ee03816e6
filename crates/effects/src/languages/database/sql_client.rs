//! The commands that `psql`, `mysql` and `sqlite3` handle themselves.

use super::sql_tokens::{SqlPiece, SqlToken, each_piece};
use super::{DatabaseTarget, Impact};
use crate::Content;
use crate::analysis::{Analysis, Process};

impl Analysis<'_> {
    pub(super) fn client_command(
        &mut self,
        name: &str,
        rest: &str,
        database: &DatabaseTarget,
        process: &Process,
    ) {
        let cwd = &process.cwd;
        let argument = rest.trim_end_matches(';').trim_matches(['\'', '"']);
        let mut operands = argument.split_whitespace().filter(|word| !word.starts_with('-'));
        match name {
            "\\!" | ".shell" | ".system" | "system" => drop(self.shell(rest, process, &[])),
            "\\i" | "\\ir" | "\\include" | "\\include_relative" | "\\." | "source" | ".read" => {
                self.included(argument, database, process);
            }
            "\\o" | "\\out" | "\\g" | "\\w" | "\\write" | ".output" | ".once" | ".backup"
            | ".save" => match argument.strip_prefix('|') {
                Some(command) => drop(self.shell(command, process, &[])),
                None => {
                    let file =
                        operands.next_back().filter(|it| *it != "stdout" && !it.ends_with(')'));
                    self.write(
                        cwd,
                        &self.tool_path(file.unwrap_or_default()),
                        Content::Whole(None),
                    );
                }
            },
            ".import" => drop(self.read(cwd, operands.next().unwrap_or_default())),
            ".restore" => self.use_database(database, Impact::Destroys, "`.restore`"),
            "\\password" => self.use_database(database, Impact::Changes, "`\\password`"),
            "\\copy" => self.client_copy(rest, database, process),
            _ => {}
        }
        if name == ".open" || name == "\\c" || name == "\\connect" {
            // What follows goes to a database that the command line did not name.
            if database.is_throwaway || argument.contains("://") || argument.contains("host=") {
                self.unreadable("turns to another database on the way");
            }
        }
    }

    fn included(&mut self, file: &str, database: &DatabaseTarget, process: &Process) {
        let path = self.path(&process.cwd, &self.tool_path(file));
        match self.file_text(&path) {
            Some(text) => {
                self.unless_running(&path.to_string_lossy(), |it| it.sql(&text, database, process));
            }
            None => self.use_database(database, Impact::Changes, "a file that cannot be read"),
        }
    }

    /// `\copy` reaches files on this machine, wherever the database is.
    fn client_copy(&mut self, rest: &str, database: &DatabaseTarget, process: &Process) {
        let after_query =
            rest.rsplit(')').find(|part| !part.trim().is_empty() && has_direction(part));
        let words: Vec<&str> = after_query.unwrap_or_default().split_whitespace().collect();
        let Some(place) = words.iter().position(|word| is_direction(word)) else { return };
        let (Some(direction), Some(file)) = (words.get(place), words.get(place + 1)) else {
            return;
        };
        let is_stream = ["stdin", "stdout", "pstdin", "pstdout", "program"]
            .iter()
            .any(|it| file.eq_ignore_ascii_case(it));
        let statement = format!("copy {rest}");
        if database.aim.host.is_some() {
            self.sql(&statement, database, process);
        }
        each_piece(&statement, false, |piece| {
            if let SqlPiece::Statement(mut tokens) = piece {
                if !is_stream && !file.starts_with('\'') {
                    tokens.extend([SqlToken::Word(direction.to_lowercase()), SqlToken::Text(file)]);
                }
                self.files_in(&tokens, process);
            }
        });
    }
}

fn is_direction(word: &str) -> bool {
    word.eq_ignore_ascii_case("to") || word.eq_ignore_ascii_case("from")
}

fn has_direction(text: &str) -> bool {
    text.split_whitespace().any(is_direction)
}
