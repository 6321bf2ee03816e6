//! Splits SQL into statements and the commands that a client handles itself.

use crate::languages::tokens::{TextCursor, is_name_part};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum SqlToken<'t> {
    /// A keyword or a name, in lower case. A quoted name is empty.
    Word(String),
    Text(&'t str),
    Mark(char),
}

#[derive(Debug)]
pub(super) enum SqlPiece<'t> {
    Statement(Vec<SqlToken<'t>>),
    /// `\copy …` or `.read …`: the name with its first character, and the rest of the line.
    Client(&'t str, &'t str),
}

impl SqlToken<'_> {
    pub fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            _ => "",
        }
    }
}

pub(super) fn each_piece<'t>(text: &'t str, is_mysql: bool, mut take: impl FnMut(SqlPiece<'t>)) {
    let mut cursor = TextCursor(text);
    let mut tokens: Vec<SqlToken<'_>> = Vec::new();
    loop {
        let starts_line = cursor.take_while(char::is_whitespace).contains('\n');
        let Some(first) = cursor.peek() else { break };
        let is_client = first == '\\'
            || (first == '.' && (tokens.is_empty() || starts_line))
            || (tokens.is_empty()
                && ["source ", "system "].iter().any(|it| cursor.0.starts_with(it)));
        if is_client {
            let name = if cursor.eat("\\!") {
                "\\!"
            } else {
                cursor.take_while(|it| !it.is_whitespace() && it != ';')
            };
            // Another command may follow on the line, except after those that take all of it.
            let takes_line = matches!(name, "\\!" | "\\copy") || first != '\\';
            let rest = cursor.take_while(|it| it != '\n' && (takes_line || !";\\".contains(it)));
            if name == "\\gexec" {
                tokens.insert(0, SqlToken::Word("execute".to_owned()));
            }
            take(SqlPiece::Statement(std::mem::take(&mut tokens)));
            take(SqlPiece::Client(name, rest.trim()));
        } else if cursor.eat(";") {
            let has_rows = tokens
                .windows(2)
                .any(|it| matches!(it, [a, b] if a.word() == "from" && b.word() == "stdin"));
            if has_rows {
                cursor.until("\n\\.");
            }
            take(SqlPiece::Statement(std::mem::take(&mut tokens)));
        } else if cursor.eat("--") || ((is_mysql || tokens.is_empty()) && cursor.eat("#")) {
            cursor.take_while(|it| it != '\n');
        } else if cursor.eat("/*!") {
            // MySQL runs what is in such a comment.
            cursor.take_while(|it| it.is_ascii_digit());
        } else if cursor.eat("/*") {
            cursor.until("*/");
        } else {
            let escapes = is_mysql || tokens.last().is_some_and(|last| last.word() == "e");
            tokens.push(token(first, &mut cursor, escapes));
        }
    }
    take(SqlPiece::Statement(tokens));
}

fn token<'t>(first: char, cursor: &mut TextCursor<'t>, escapes: bool) -> SqlToken<'t> {
    if is_name_part(first) {
        return SqlToken::Word(
            cursor.take_while(|it| is_name_part(it) || it == '$').to_lowercase(),
        );
    }
    cursor.take();
    match first {
        '\'' | '"' | '`' => {
            let text = match escapes {
                true => cursor.delimited(first, first),
                false => cursor.until(first.encode_utf8(&mut [0; 4])),
            };
            if first == '\'' { SqlToken::Text(text) } else { SqlToken::Word(String::new()) }
        }
        '$' if !cursor.0.starts_with(|it: char| it.is_ascii_digit()) => {
            let tag = cursor.take_while(is_name_part);
            if cursor.eat("$") {
                SqlToken::Text(cursor.until(&format!("${tag}$")))
            } else {
                SqlToken::Mark('$')
            }
        }
        _ => SqlToken::Mark(first),
    }
}
