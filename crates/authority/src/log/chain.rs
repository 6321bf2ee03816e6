//! The hashes that tie each line to all before it.

use serde::{Deserialize, Serialize};
use vetogate_sys::digest;

use super::Logged;
use super::entry::VERSION;

const HASH_KEY: &str = ",\"hash\":\"";
const HASH_DIGITS: usize = 64;
const LINE_END: &str = "\"}";

/// The state of the chain after some number of lines. The last one is kept beside the log: it is
/// what shows that lines were cut from the end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub version: u32,
    pub number: u64,
    pub hash: String,
    /// The size of the log up to here.
    pub bytes: u64,
}

/// What a line turned out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineCheck {
    Sound,
    /// Not an entry: what an interrupted write leaves. It goes into the hash that the next entry
    /// must name, so one that is slipped in later breaks the chain.
    Torn,
    /// An entry that does not match its own hash.
    Edited,
    /// An intact entry, with this number, that does not follow the line before.
    Misplaced(u64),
}

#[derive(Deserialize)]
struct Position<'a> {
    number: u64,
    previous: &'a str,
}

impl Head {
    pub fn start() -> Self {
        Self { version: VERSION, number: 0, hash: "0".repeat(HASH_DIGITS), bytes: 0 }
    }

    /// Moves past one line, given with its line break if it has one.
    pub fn follow(&mut self, line: &[u8]) -> LineCheck {
        self.bytes += line.len() as u64;
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let Ok(position) = serde_json::from_slice::<Position<'_>>(line) else {
            self.hash = digest([self.hash.as_bytes(), line].concat());
            return LineCheck::Torn;
        };
        let seal_length = HASH_KEY.len() + HASH_DIGITS + LINE_END.len();
        let (body, seal) = line.split_at(line.len().saturating_sub(seal_length));
        let hash = digest(body);
        let link = if seal != seal_of(&hash).as_bytes() {
            LineCheck::Edited
        } else if position.previous != self.hash {
            LineCheck::Misplaced(position.number)
        } else {
            LineCheck::Sound
        };
        (self.number, self.hash) = (position.number, hash);
        link
    }
}

/// The entry as a line, whose last key is the hash of all the bytes before that key.
pub fn line_of(logged: &Logged) -> serde_json::Result<String> {
    let mut body = serde_json::to_string(logged)?;
    body.pop();
    Ok(format!("{body}{}\n", seal_of(&digest(&body))))
}

fn seal_of(hash: &str) -> String {
    [HASH_KEY, hash, LINE_END].concat()
}
