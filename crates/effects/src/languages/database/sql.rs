//! What an SQL statement does, told from its keywords.

use super::sql_tokens::{SqlPiece, SqlToken, each_piece};
use super::{DatabaseTarget, Impact};
use crate::analysis::{Analysis, Process};
use crate::verbs::{Verb, fits_any, verb_of};
use crate::{Content, word};

const READING: &str = "\
    select with show explain describe desc values table from use set reset begin start commit \
    rollback end abort savepoint release pragma declare fetch close summarize help status exists \
    check checksum print go quit exit copy";
/// After these, `DELETE` and `UPDATE` name an event, a lock or a right.
const BEFORE_MENTION: &str = "on for key before after of or do grant revoke as";
const CHANGING_FUNCTIONS: &str = "\
    setval nextval dblink* lo_import lo_export pg_promote pg_reload_conf pg_switch_wal \
    pg_terminate_backend pg_cancel_backend pg_drop_* pg_create_* pg_stat_*reset* unschedule";
/// These sound like changes, and are not.
const PURE_FUNCTIONS: &str = "\
    copy replace truncate insert apply set set_config *_replace json* array* list_* map_* date* add_* \
    st_* pg_* regexp_* string_* to_* has_* *_add";

impl Analysis<'_> {
    pub(crate) fn sql(&mut self, text: &str, database: &DatabaseTarget, process: &Process) {
        // One statement may have a token for each byte.
        if !self.has_room(text.len() * size_of::<SqlToken<'_>>()) {
            return;
        }
        each_piece(text, database.is_mysql, |piece| match piece {
            SqlPiece::Statement(tokens) if tokens.is_empty() => {}
            SqlPiece::Statement(tokens) => self.statement(&tokens, database, process),
            SqlPiece::Client(name, rest) => self.client_command(name, rest, database, process),
        });
    }

    fn statement(&mut self, tokens: &[SqlToken<'_>], database: &DatabaseTarget, process: &Process) {
        let (impact, place) = impact_of(tokens);
        // Only keywords and names are shown, since a value may be a password.
        let words = tokens.iter().skip(place).map(SqlToken::word).take_while(|it| !it.is_empty());
        let start = words.take(3).collect::<Vec<_>>().join(" ");
        self.use_database(database, impact, &format!("`{start}`"));
        if database.aim.host.is_none() {
            self.files_in(tokens, process);
        }
        let runs_text =
            |token: &SqlToken<'_>| fits_any("execute exec prepare dblink*", token.word());
        if tokens.first().is_some_and(|first| first.word() == "do") || tokens.iter().any(runs_text)
        {
            for token in tokens {
                if let SqlToken::Text(body) = token {
                    self.deeper(|analysis| analysis.sql(body, database, process));
                }
            }
        }
    }

    /// The files and programs that a statement has the database reach.
    pub(super) fn files_in(&mut self, tokens: &[SqlToken<'_>], process: &Process) {
        let mut before = "";
        for token in tokens {
            match (before, token) {
                (_, SqlToken::Mark('(')) => continue,
                ("program", SqlToken::Text(command)) => drop(self.shell(command, process, &[])),
                ("outfile" | "dumpfile" | "writefile" | "into", SqlToken::Text(file)) => {
                    self.write(&process.cwd, &self.tool_path(file), Content::Whole(None));
                }
                ("to", SqlToken::Text(file))
                    if tokens.first().is_some_and(|it| it.word() == "copy") =>
                {
                    self.write(&process.cwd, &self.tool_path(file), Content::Whole(None));
                }
                (_, SqlToken::Text(file))
                    if fits_any("from infile load_file *read_* readfile", before) =>
                {
                    self.read(&process.cwd, &self.tool_path(file));
                }
                _ => {}
            }
            before = token.word();
        }
    }
}

/// The worst that a statement does, and the place of the word that says so. Every word is looked
/// at, since a `WITH` may write and some clients need no semicolon between statements.
fn impact_of(tokens: &[SqlToken<'_>]) -> (Impact, usize) {
    let first = tokens.iter().map(SqlToken::word).find(|word| !word.is_empty()).unwrap_or_default();
    let has = |list: &str| tokens.iter().any(|token| fits_any(list, token.word()));
    let only_plans = first == "explain" && !has("analyze analyse");
    let defines_code = first == "create" && has("trigger procedure function rule");
    let inspects_backup = first == "restore"
        && tokens
            .get(1)
            .is_some_and(|it| fits_any("verifyonly headeronly filelistonly labelonly", it.word()));
    let reads = inspects_backup || fits_any(READING, first);
    let mut worst = (if reads { Impact::Reads } else { Impact::Changes }, 0);
    let mut depth = 0_usize;
    for (place, token) in tokens.iter().enumerate() {
        let previous = place.checked_sub(1).and_then(|place| tokens.get(place));
        let next = tokens.get(place + 1);
        let (before, after) =
            (previous.map_or("", SqlToken::word), next.map_or("", SqlToken::word));
        let is_verb = matches!(next, Some(SqlToken::Word(_)))
            && !matches!(previous, Some(SqlToken::Mark('.' | ',')));
        match token {
            SqlToken::Mark('(') => depth += 1,
            SqlToken::Mark(')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let impact = match token.word() {
            "" => continue,
            "drop"
                if first == "alter"
                    && fits_any("constraint default not index key foreign", after) =>
            {
                Impact::Changes
            }
            "drop" if is_verb || (first == "alter" && next.is_some()) => Impact::Destroys,
            "truncate" if is_verb && !fits_any(BEFORE_MENTION, before) => Impact::Destroys,
            _ if only_plans || defines_code => continue,
            "delete" | "update" if is_verb && !fits_any(BEFORE_MENTION, before) => Impact::Destroys,
            "merge" | "replace" if after == "table" || (after == "into" && before != "or") => {
                Impact::Destroys
            }
            "overwrite" if before == "insert" => Impact::Destroys,
            "retain" if first == "vacuum" && !has("dry") => Impact::Destroys,
            "restore" if place == 0 && !inspects_backup => Impact::Destroys,
            "type" | "modify" | "change"
                if first == "alter" && place > 2 && is_verb && !has("add") =>
            {
                Impact::Destroys
            }
            "create" if before == "show" => continue,
            "insert" | "create" | "alter" | "grant" | "revoke" | "call" if is_verb => {
                Impact::Changes
            }
            "into" if next != Some(&SqlToken::Mark('@')) => Impact::Changes,
            "from" if first == "copy" && depth == 0 => Impact::Changes,
            "program" if first == "copy" => Impact::Changes,
            "global" | "persist" | "password" if before == "set" => Impact::Changes,
            "slave" | "replica" if before == "start" || before == "reset" => Impact::Changes,
            "master" if before == "reset" => Impact::Changes,
            name if next == Some(&SqlToken::Mark('(')) && is_changing_function(name) => {
                Impact::Changes
            }
            _ => continue,
        };
        if impact > worst.0 {
            worst = (impact, place);
        }
    }
    worst
}

fn is_changing_function(name: &str) -> bool {
    fits_any(CHANGING_FUNCTIONS, name)
        || (word::is_known(name)
            && !fits_any(PURE_FUNCTIONS, name)
            && verb_of(name) == Verb::Changes)
}
