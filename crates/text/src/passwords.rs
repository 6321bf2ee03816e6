//! Passwords that only an option gives away. In a log or a policy file, doubt counts as one.

use std::ops::Range;

use crate::listed;
use crate::mask::is_reference;

const PASSWORD_OPTIONS: &str = "-p -P -pw -pass --pw --pwd --pass";
/// These take `name:password`.
const USER_OPTIONS: &str = "-u -U -a --user --username --auth --creds --login";
const BEFORE_PROGRAM: &str = "env sudo time if then else do";
/// Programs to which these options are a package, a project or a flag.
const WITHOUT_PASSWORDS: &str = "cargo cd cp df docker-compose du gh git grep install ls \
    lsof mkdir mktemp patch ps pytest rg rmdir rsync scp tar tsc";
/// A quoted value of more words than this is a prompt or a message.
const MOST_WORDS: usize = 6;
const QUOTES: [char; 2] = ['"', '\''];

pub fn may_hold_password(line: &str) -> bool {
    !possible_passwords(line).is_empty()
}

/// The line with `***` for each word that may be a password.
pub fn mask_possible_passwords(line: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for found in possible_passwords(line) {
        masked.extend([line.get(done..found.start).unwrap_or_default(), "***"]);
        done = found.end;
    }
    masked + line.get(done..).unwrap_or_default()
}

/// Quotes are looked into, since one word may be a whole command for a shell.
fn possible_passwords(line: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    let (mut program, mut previous) = (None, "");
    while let Some(rest) = line.get(at..).filter(|it| !it.is_empty()) {
        let Some(word) = rest.split(ends_word).next().filter(|it| !it.is_empty()) else {
            if !rest.starts_with([' ', '\t']) {
                (program, previous) = (None, "");
            }
            at += rest.chars().next().map_or(1, char::len_utf8);
            continue;
        };
        let bare = word.trim_start_matches(QUOTES);
        if bare == "mkdir" {
            // Also behind another program, as in `ssh h mkdir -p a`.
            program = Some(bare);
        } else if !listed(BEFORE_PROGRAM, bare) && !bare.contains('=') {
            program = program.or(Some(bare));
        }
        let takes_none = program.is_some_and(|it| listed(WITHOUT_PASSWORDS, it));
        let is_password = |(option, value): &(&str, &str)| {
            let is_ports =
                value.trim_matches(QUOTES).split(':').all(|it| it.parse::<u16>().is_ok());
            !takes_none
                && !is_ports
                && !is_reference(value)
                && ((listed(PASSWORD_OPTIONS, option) && !value.starts_with('-'))
                    || (listed(USER_OPTIONS, option)
                        && value.contains(':')
                        && !value.contains("://")))
        };
        let password =
            [Some((previous, word)), attached(bare)].into_iter().flatten().find(is_password);
        (previous, at) = (bare, at + word.len());
        if let Some((_, value)) = password {
            let start = at - value.len();
            if let Some(length @ 1..) = line.get(start..).and_then(value_length) {
                found.push(start..start + length);
                at = start + length;
            }
        }
    }
    found
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || ";|&`".contains(letter)
}

/// An option and its value in one word. `-prod`, `-print0` and `-parallelism=2` are options of their
/// own.
fn attached(word: &str) -> Option<(&str, &str)> {
    let is_name = |text: &str| {
        word == "-print0" || text.chars().all(|it| it.is_ascii_lowercase() || it == '-')
    };
    word.split_once('=').or_else(|| word.split_at_checked(2).filter(|it| !is_name(it.1)))
}

/// The length of the shell word that `text` starts with. `None` for a sentence.
fn value_length(text: &str) -> Option<usize> {
    let (mut letters, mut open, mut gaps) = (text.chars(), None, 0);
    loop {
        let rest = letters.as_str();
        match (letters.next(), open) {
            (None, _) => return Some(text.len()),
            (Some(letter), None) if ends_word(letter) || closes_quote(rest) => {
                return Some(text.len() - rest.len());
            }
            (Some('\\'), None | Some('"')) => drop(letters.next()),
            (Some(letter), None) if QUOTES.contains(&letter) => open = Some(letter),
            (letter, _) if letter == open => open = None,
            (Some(letter), _) => gaps += usize::from(ends_word(letter)),
        }
        (gaps < MOST_WORDS).then_some(())?;
    }
}

/// Whether `text` starts with the end of a quoted command, as after `ssh h "netstat -p`.
fn closes_quote(text: &str) -> bool {
    let mut letters = text.chars();
    let Some(quote) = letters.next().filter(|it| QUOTES.contains(it)) else { return false };
    letters.clone().next().is_none_or(|it| ends_word(it) || it == ')')
        && letters.find(|it| it.is_whitespace() || *it == quote) != Some(quote)
}

#[cfg(test)]
mod tests {
    use super::mask_possible_passwords;

    #[test]
    fn the_value_of_an_option_for_a_password_is_hidden() {
        for (line, masked) in [
            ("shipit -p hunter2 up", "shipit -p *** up"),
            ("shipit -p 'é hunter;2' up", "shipit -p *** up"),
            ("shipit -pHunter2 --pw=x -u me:y", "shipit -p*** --pw=*** -u ***"),
            ("mkdir -p a && ipmitool -P x", "mkdir -p a && ipmitool -P ***"),
            ("ssh h \"shipit -p x up\"", "ssh h \"shipit -p *** up\""),
            ("This runs `shipit -p x`.", "This runs `shipit -p ***`."),
            ("shipit -u me:\"a b\" -p a\\;b -P';x' up", "shipit -u *** -p *** -P*** up"),
            ("ssh h 'shipit -p x1'; rm 'a'", "ssh h 'shipit -p ***'; rm 'a'"),
            ("shipit -p \"cut sho", "shipit -p ***"),
        ] {
            assert_eq!(mask_possible_passwords(line), masked);
            assert_eq!(mask_possible_passwords(masked), masked);
        }
    }

    #[test]
    fn a_port_a_package_a_prompt_or_a_variable_stays() {
        for line in [
            "cd a; A=1 sudo cargo test -p core",
            "docker run -p 80:8080 app",
            "shipit -p \"$PASSWORD\" -prod -parallelism=2 -p --force",
            "git push -u origin a",
            "agent -p 'Fix the test that fails in the parser'",
            "shipit -p; rm data",
            "ssh h \"netstat -p\"; rm -rf data",
            "rsync -a web:/srv/data .",
            "find . -print0",
            "ssh h mkdir -p a; if true; then cp -pR a b; fi",
        ] {
            assert_eq!(mask_possible_passwords(line), line);
        }
    }
}
