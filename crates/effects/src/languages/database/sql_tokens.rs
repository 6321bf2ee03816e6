//! Splits SQL into statements and the commands that a client handles itself.

use crate::languages::tokens::{Cursor, is_name_part};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token<'t> {
    /// A keyword or a name, in lower case. A quoted name is empty.
    Word(String),
    Text(&'t str),
    Mark(char),
}

#[derive(Debug)]
pub(super) enum Piece<'t> {
    Statement(Vec<Token<'t>>),
    /// `\copy …` or `.read …`: the name with its first character, and the rest of the line.
    Client(&'t str, &'t str),
}

impl Token<'_> {
    pub fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            _ => "",
        }
    }
}

pub(super) fn each_piece<'t>(text: &'t str, is_mysql: bool, mut take: impl FnMut(Piece<'t>)) {
    let mut cursor = Cursor(text);
    let mut tokens: Vec<Token<'_>> = Vec::new();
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
                tokens.insert(0, Token::Word("execute".to_owned()));
            }
            take(Piece::Statement(std::mem::take(&mut tokens)));
            take(Piece::Client(name, rest.trim()));
        } else if cursor.eat(";") {
            let has_rows = tokens
                .windows(2)
                .any(|it| matches!(it, [a, b] if a.word() == "from" && b.word() == "stdin"));
            if has_rows {
                cursor.until("\n\\.");
            }
            take(Piece::Statement(std::mem::take(&mut tokens)));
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
    take(Piece::Statement(tokens));
}

fn token<'t>(first: char, cursor: &mut Cursor<'t>, escapes: bool) -> Token<'t> {
    if is_name_part(first) {
        return Token::Word(cursor.take_while(|it| is_name_part(it) || it == '$').to_lowercase());
    }
    cursor.take();
    match first {
        '\'' | '"' | '`' => {
            let text = match escapes {
                true => cursor.delimited(first, first),
                false => cursor.until(first.encode_utf8(&mut [0; 4])),
            };
            if first == '\'' { Token::Text(text) } else { Token::Word(String::new()) }
        }
        '$' if !cursor.0.starts_with(|it: char| it.is_ascii_digit()) => {
            let tag = cursor.take_while(is_name_part);
            if cursor.eat("$") {
                Token::Text(cursor.until(&format!("${tag}$")))
            } else {
                Token::Mark('$')
            }
        }
        _ => Token::Mark(first),
    }
}
