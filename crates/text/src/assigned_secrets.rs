//! Secrets of no known form, which show by the name that they are assigned to.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use crate::credentials::{is_example, is_random};
use crate::{Credential, CredentialKind, credentials};

/// How a secret's name ends, in lower case and without separators.
const ENDINGS: &str = "secret secretkey secretkeybase secretaccesskey apikey privatekey signingkey \
    encryptionkey password passwd accesstoken authtoken apitoken bottoken refreshtoken secrettoken";
const HARMLESS_NAMES: &str = "public publishable search test example sample fake dummy mock hash";
/// Keys that are made for pages or for development, addresses of contracts, and password hashes.
const HARMLESS_STARTS: &str = "pk_ pk. phc_ django-insecure- 0x $2a$ $2b$ $2y$ $argon2 pbkdf2";
const SHORTEST: usize = 24;
const LONGEST: usize = 200;
/// How much of the text before a literal is searched for its name.
const LOOKED_BACK: usize = 96;

/// The quoted literals that look generated and are assigned to a secret's name, except those that
/// [`credentials`] knows by their form.
pub fn assigned_secrets(text: &str) -> impl Iterator<Item = Credential<'_>> {
    literals(text).filter(move |&Credential { at, secret, .. }| {
        let before = text.get(text.floor_char_boundary(at.saturating_sub(LOOKED_BACK))..at);
        let is_named = |before: &str| match before.strip_suffix(['"', '\'', '`']) {
            Some(before) => {
                assigned_name(before).or_else(|| defaulted_name(before)).is_some_and(is_secret_name)
            }
            // It follows `Bearer`.
            None => true,
        };
        before.is_some_and(is_named) && is_generated(secret)
    })
}

/// The literals that are the value of a secret's name in a file of `NAME=value` lines. `settings` is
/// asked for only if a literal looks generated.
pub fn copied_secrets(
    text: &str,
    settings: impl FnOnce() -> String,
) -> impl Iterator<Item = Credential<'_>> {
    let values = LazyCell::new(|| {
        let value = |line: &str| {
            let (name, value) = line.split_once('=')?;
            let value = value.split_whitespace().next()?.trim_matches(['"', '\'']);
            is_secret_name(name.trim()).then(|| value.to_owned())
        };
        BTreeSet::from_iter(settings().lines().filter_map(value))
    });
    let is_copied =
        move |it: &Credential<'_>| is_generated(it.secret) && values.contains(it.secret);
    literals(text).filter(is_copied)
}

/// The long words that fill a pair of quotes, alone or after `Bearer`.
fn literals(text: &str) -> impl Iterator<Item = Credential<'_>> {
    text.match_indices(['"', '\'', '`']).filter_map(move |(at, quote)| {
        let rest = text.get(at + 1..)?;
        let rest = rest.strip_prefix("Bearer ").unwrap_or(rest);
        let is_inside = |it: &u8| it.is_ascii_graphic() && !quote.as_bytes().contains(it);
        let length = rest.bytes().take(LONGEST).take_while(is_inside).count();
        let (secret, after) = rest.split_at_checked(length)?;
        let (at, kind) = (text.len() - rest.len(), CredentialKind::Assigned);
        (length >= SHORTEST && after.starts_with(quote)).then_some(Credential { at, kind, secret })
    })
}

/// The variable that a literal stands in for: `env.NAME || `, `env["NAME"] ?? `, `getenv("NAME", `.
fn defaulted_name(before: &str) -> Option<&str> {
    let before = before.trim_end();
    let read = ["||", "??", "?:", " or", ",", ", default="]
        .iter()
        .find_map(|sign| before.strip_suffix(sign))?;
    let line = read.rsplit('\n').next()?.trim_end().trim_end_matches(['"', '\'', ']', ')']);
    let name = line.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()?;
    let reader = line.strip_suffix(name)?.rsplit(' ').next()?;
    reader.to_ascii_lowercase().contains("env").then_some(name)
}

/// The name in `name = `, `"name": `, `name := `, `['name'] => ` or `name: Type = `.
fn assigned_name(before: &str) -> Option<&str> {
    let before = before.trim_end();
    let target = [":=", "=>", "=", ":"].iter().find_map(|sign| before.strip_suffix(sign))?;
    let target = target.rsplit('\n').next()?.trim_end();
    let is_type = |text: &str| text.bytes().all(|it| it.is_ascii_alphabetic() || it == b'&');
    let typed = target.rsplit_once(": ").filter(|(_, kind)| is_type(kind));
    let target = typed.map_or(target, |(name, _)| name).trim_end_matches(['"', '\'', ']']);
    target.rsplit(|it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it)).next()
}

fn is_secret_name(name: &str) -> bool {
    let plain = name.replace(['_', '-'], "").to_ascii_lowercase();
    (name.ends_with("_TOKEN") || ENDINGS.split(' ').any(|it| plain.ends_with(it)))
        && !HARMLESS_NAMES.split(' ').any(|it| plain.contains(it))
}

/// In random text, letters, capitals, digits and signs take turns far more often than in words.
fn is_generated(value: &str) -> bool {
    let class = |it: &u8| (it.is_ascii_lowercase(), it.is_ascii_uppercase(), it.is_ascii_digit());
    let is_turn = |(first, second): &(u8, u8)| {
        let is_in_words = (first.is_ascii_uppercase() && second.is_ascii_lowercase())
            || [first, second].iter().any(|it| b"-_./".contains(it));
        class(first) != class(second) && !is_in_words
    };
    let turns = value.bytes().zip(value.bytes().skip(1)).filter(is_turn).count();
    turns * 4 >= value.len()
        && is_random(value)
        && !is_example(value)
        && !["://", "${", "{{", "#{", "ENC["].iter().any(|it| value.contains(it))
        && !HARMLESS_STARTS.split(' ').any(|it| value.starts_with(it))
        && credentials(value).next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Lm2Vx9Rt4Kp8Zw3Nc6Hb1Jd5Fg0Ys7Ue2A";

    fn count(text: &str) -> usize {
        assigned_secrets(&text.replace('~', RANDOM)).count()
    }

    #[test]
    fn a_generated_literal_under_a_secrets_name_is_found() {
        for text in [
            "AWS_SECRET_ACCESS_KEY = \"~/k+9\"",
            &["SECRET_KEY = 'k#2v(x9!m_q7@w", "z4$r8^t1&p-c6*hb=j5%fn0)y+s3ue'"].concat(),
            "é = {\"clientSecret\": \"~\"}",
            "apiKey := `~`",
            "const API_TOKEN: &str = \"~\";",
            "app.config['SECRET_KEY'] = '~'",
            "'password' => '~',",
            "const key = process.env.ACME_TOKEN || '~';",
            "key = os.getenv(\"API_KEY\", \"~\")",
            "{ Authorization: `Bearer ~` }",
        ] {
            assert_eq!(count(text), 1, "{text}");
        }
    }

    #[test]
    fn a_literal_is_a_secret_if_the_settings_hold_it_as_one() {
        let count = |name: &str| {
            copied_secrets(&format!("new Acme('{RANDOM}')"), || {
                format!("A=1\n{name}=\"{RANDOM}\" # x\n")
            })
            .count()
        };
        assert_eq!(["export ACME_TOKEN", "CLIENT_ID", "PUBLIC_API_KEY"].map(count), [1, 0, 0]);
    }

    #[test]
    fn words_public_keys_and_other_names_are_not() {
        for text in [
            "SECRET_KEY = 'change-me-before-going-live-2024' password = 'MyVeryLongPassPhraseOf2024'",
            "SECRET_KEY = 'django-insecure-~' apiKey: 'pk_live_~' API_KEY = 'sk_test_~'",
            "checksum = '~' PUBLIC_API_KEY = '~' pageToken = '~' hashed_password = '~'",
            "SECRET_KEY = '${~}' SECRET_KEY = os.environ['~'] USDC_TOKEN = '0x~'",
            "process.env.CLIENT_ID || '~' names = ['API_KEY', '~'] `Bearer ${~}`",
        ] {
            assert_eq!(count(text), 0, "{text}");
        }
    }
}
