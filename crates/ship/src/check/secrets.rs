//! Credentials in published text. The log masks anything that might be one. Refusing a site takes
//! more certainty, so a match must also look randomly generated.

use regex::bytes::{Regex, RegexBuilder};
use vetogate_text::CREDENTIALS;

/// Google's browser keys and JSON web tokens, such as a database's anonymous key, are made to be
/// put in pages.
const PUBLIC: [&str; 2] = ["AIza", "eyJ"];
const EXAMPLES: [&str; 8] =
    ["example", "xxxx", "your", "password", "secret", "12345678", "abcdefg", "00000000"];
const FEWEST_DIFFERENT: usize = 8;
/// Longer than any word of a class name such as `sk-toggleable__label`.
const SHORTEST_TOKEN_RUN: usize = 16;
const SHORTEST_KEY_LINE: usize = 48;
const LOOKED_AT: usize = 200;

pub(super) struct Secrets(Vec<(&'static str, Regex)>);

impl Secrets {
    pub fn new() -> Result<Self, regex::Error> {
        let compile =
            |&(kind, pattern)| Ok((kind, RegexBuilder::new(pattern).unicode(false).build()?));
        CREDENTIALS.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    /// Where each is, and of what kind.
    pub fn find(&self, text: &str) -> Vec<(usize, &'static str)> {
        let mut found = Vec::new();
        for (kind, pattern) in &self.0 {
            for captures in pattern.captures_iter(text.as_bytes()) {
                let Some((whole, secret)) = captures.get(0).zip(captures.get(1)) else { continue };
                let start = secret.as_bytes().get(..LOOKED_AT).unwrap_or(secret.as_bytes());
                if is_real(&String::from_utf8_lossy(start), whole.as_bytes()) {
                    found.push((whole.start(), *kind));
                }
            }
        }
        found
    }
}

fn is_real(secret: &str, whole: &[u8]) -> bool {
    let is_random = |run: &str| {
        let mut different = run.as_bytes().to_vec();
        different.sort_unstable();
        different.dedup();
        let has = |test: fn(&u8) -> bool| different.iter().any(test);
        let kinds = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
        different.len() >= FEWEST_DIFFERENT && kinds.into_iter().filter(|it| has(*it)).count() > 1
    };
    let lower = secret.to_ascii_lowercase();
    if PUBLIC.iter().any(|it| secret.starts_with(it))
        || EXAMPLES.iter().any(|it| lower.contains(it))
    {
        return false;
    }
    // Libraries and manuals have a key's first line with no key after it.
    if whole.starts_with(b"-----") {
        let mut runs = secret.split(|it: char| !it.is_ascii_alphanumeric() && !"+/".contains(it));
        return runs.any(|run| run.len() >= SHORTEST_KEY_LINE && is_random(run));
    }
    if whole.starts_with(b"://") {
        return !secret.contains(['<', '>', '{', '$', '[', '`', ';']) && is_random(secret);
    }
    let words = secret.split(|it: char| !it.is_ascii_alphanumeric());
    let is_mixed = |word: &str| {
        word.bytes().any(|it| it.is_ascii_digit())
            || word.bytes().filter(u8::is_ascii_uppercase).count() * 4 > word.len()
    };
    words.filter(|word| word.len() >= SHORTEST_TOKEN_RUN).any(|it| is_mixed(it) && is_random(it))
}
