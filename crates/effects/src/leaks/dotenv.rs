//! Files of `NAME=value` lines: which values are secrets, and what loading one sets.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;
use vetogate_text::{credentials, listed, looks_generated, without_bom};

use crate::address::{host_of, is_for_development, is_local};
use crate::analysis::Analysis;
use crate::carried::{Carried, is_address_name};
use crate::shell_syntax::is_name;
use crate::stream::Stream;
use crate::variables::{Value, Variables};
use crate::{Content, Inquiry, word};

/// A longer file is taken to be secret throughout.
const MOST_BYTES: usize = 64 << 10;
/// Words of a name that make its value a secret, whatever that looks like.
const SECRET_WORDS: &str = "key keys pass pw pwd pin pat auth salt pepper seed dsn cookie session \
    private signing hmac otp totp jwt cert license webhook sk bearer hash phrase code";
const SECRET_PARTS: [&str; 7] =
    ["secret", "token", "passw", "passphrase", "credential", "apikey", "mnemonic"];
/// A last word that makes it a setting of the secret, as in `TOKEN_TTL`.
const SETTINGS: &str = "ttl expiry expires expiration in timeout length size enabled path file dir \
    name type mode algorithm provider port host domain region prefix header url uri endpoint \
    issuer audience driver lifetime";
/// The values of these are compiled into the pages that every visitor gets.
const PUBLIC_STARTS: [&str; 4] = ["NEXT_PUBLIC_", "EXPO_PUBLIC_", "NUXT_PUBLIC_", "PUBLIC_"];

/// One line of such a file.
pub(super) struct Setting<'t> {
    pub line: &'t str,
    /// Empty for a line that sets nothing.
    pub name: &'t str,
    pub value: &'t str,
    /// The byte of the line from which on it is secret.
    pub secret_from: Option<usize>,
}

/// Whether the file is `.env` or one of its variants, by its name.
pub fn is_environment_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
    let variant = name.strip_prefix(b".env").and_then(<[u8]>::first);
    name.ends_with(b".env") || name == b".dev.vars" || variant.is_some_and(|it| b".-_".contains(it))
}

/// Whether a secret may be among the lines of a file of secrets that match the pattern, or among
/// all of them. Only an environment file that can be read is ever cleared.
pub fn may_show_secret(facts: &Inquiry<'_>, path: &Path, pattern: Option<&str>) -> bool {
    let text = is_environment_file(path).then(|| text_of(facts, path)).flatten();
    let pattern = std::cell::LazyCell::new(|| Regex::new(pattern?).ok());
    let is_shown = |line| pattern.as_ref().is_none_or(|it| it.is_match(line));
    text.as_deref()
        .is_none_or(|text| settings(text).any(|it| it.secret_from.is_some() && is_shown(it.line)))
}

/// Whether a write may change or remove a secret that an environment file holds.
pub fn may_drop_secret(facts: &Inquiry<'_>, path: &Path, content: &Content) -> bool {
    if matches!(content, Content::Appended(_) | Content::Touched) || facts.entry(path).is_none() {
        return false;
    }
    let Some(before) = text_of(facts, path) else { return true };
    let after = content.applied_to(&before).unwrap_or_default();
    let kept = BTreeSet::from_iter(after.lines());
    settings(&before).any(|it| it.secret_from.is_some() && !kept.contains(it.line))
}

fn text_of(facts: &Inquiry<'_>, path: &Path) -> Option<String> {
    let bytes = facts.bytes(path, MOST_BYTES).filter(|it| it.len() < MOST_BYTES)?;
    Some(word::without_forged_holes(without_bom(str::from_utf8(&bytes).ok()?)))
}

pub(super) fn settings(text: &str) -> impl Iterator<Item = Setting<'_>> {
    let mut open_quote = None;
    text.lines().map(move |line| {
        let loose = |is_secret: bool| Setting {
            line,
            name: "",
            value: line.trim(),
            secret_from: is_secret.then_some(0),
        };
        if let Some(quote) = open_quote {
            open_quote = (!line.contains(quote)).then_some(quote);
            return loose(true);
        }
        let is_comment = line.trim_start().starts_with('#');
        let pair = line.split_once('=').map(|(start, value)| {
            let name = start.trim_matches(['#', ' ', '\t']).trim_start_matches("export ").trim();
            (name, value, start.len() + 1)
        });
        let is_setting = |name| is_name(name) && !looks_generated(name);
        let Some((name, value, from)) = pair.filter(|(name, ..)| is_setting(name)) else {
            return loose(if is_comment {
                is_telling_remark(line)
            } else {
                !line.trim().is_empty()
            });
        };
        let quote = value.chars().next().filter(|it| "\"'`".contains(*it) && !is_comment);
        open_quote = quote.filter(|quote| value.matches(*quote).count() == 1);
        let (value, remark) =
            value.split_once(" #").filter(|_| quote.is_none()).unwrap_or((value, ""));
        let is_secret = open_quote.is_some() || is_secret(name, value) || is_telling_remark(remark);
        let name = if is_comment { "" } else { name };
        Setting {
            line,
            name,
            value: if is_comment { "#" } else { value },
            secret_from: is_secret.then_some(from),
        }
    })
}

/// A comment may keep an old secret, as in `# password: hunter2`.
fn is_telling_remark(remark: &str) -> bool {
    let labelled = remark.split_once([':', '=']).is_some_and(|(label, value)| {
        let last = label.trim().rsplit(' ').next().unwrap_or_default();
        names_secret(last) && value.split_whitespace().count() == 1 && !value.contains("://")
    });
    labelled || looks_secret(remark)
}

fn is_secret(name: &str, value: &str) -> bool {
    let value = value.trim().trim_matches(['"', '\'']);
    if PUBLIC_STARTS.iter().any(|start| name.starts_with(start)) && !name.contains("SECRET") {
        return crate::live_keys(value).next().is_some();
    }
    !listed("true false null", &value.to_ascii_lowercase())
        && !value.is_empty()
        && (names_secret(name) || looks_secret(value))
}

fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_setting = name.rsplit_once('_').is_some_and(|(_, last)| listed(SETTINGS, last));
    let tells = |word: &str| {
        listed(SECRET_WORDS, word)
            || word.ends_with("key")
            || word.ends_with("pass")
            || word.ends_with("pwd")
    };
    name.contains("webhook")
        || (!is_setting
            && (SECRET_PARTS.iter().any(|it| name.contains(it)) || name.split('_').any(tells)))
}

/// Whether a value has a generated part, a login for another machine, or a secret among its parts.
fn looks_secret(value: &str) -> bool {
    let has_login = value.split_once('@').is_some_and(|(login, rest)| {
        login.contains(':') && !login.contains(' ') && !is_for_development(&host_of(rest))
    });
    let has_secret_part = value.split([';', '&', '?', ',', '{', ' ']).any(|part| {
        let pair = part.split_once('=').or_else(|| part.split_once("\":"));
        pair.is_some_and(|(name, _)| names_secret(name.trim_matches('"')))
    });
    let names_other = value.split('$').skip(1).any(|it| names_secret(it.trim_matches(['{', '}'])));
    has_login
        || has_secret_part
        || names_other
        || looks_generated(value)
        || looks_generated(&value.replace(['-', '+', '/'], "").replace('_', " "))
            && !value.contains([' ', '.', ':'])
        || credentials(value).next().is_some()
}

impl Setting<'_> {
    /// Whether the shell does nothing with the line but set a variable.
    fn is_plain(&self) -> bool {
        let value = self.value.trim_end();
        let quoted = |quote: char| {
            let inner = value.strip_prefix(quote).and_then(|it| it.split_once(quote));
            inner.filter(|(_, rest)| rest.is_empty() || rest.starts_with(" #")).map(|it| it.0)
        };
        let runs = |text: &str| {
            text.contains('`')
                || text.ends_with('\\')
                || ["$(", "$[", "@P"].iter().any(|it| text.contains(it))
        };
        match (self.name, quoted('\''), quoted('"')) {
            ("", ..) => value.is_empty() || value.starts_with('#'),
            _ if !self.line.contains(&format!("{}=", self.name)) => false,
            (_, Some(_), _) => true,
            (_, _, Some(inner)) => !runs(inner),
            _ => {
                !runs(value)
                    && !value.contains([' ', '\t', ';', '&', '|', '<', '>', '(', ')', '"', '\''])
            }
        }
    }
}

impl Analysis<'_> {
    /// The text of an environment file as the call leaves it so far, if that is known.
    pub(super) fn environment_text(&mut self, path: &Path) -> Option<String> {
        let [Stream::File(original)] = &*self.versions(path) else { return None };
        let text = text_of(self.facts, original).filter(|_| !self.mode.contained)?;
        self.spend(text.len() / 16).then_some(text)
    }

    /// Whether some line holds a secret and no name, as the later lines of a private key do.
    pub fn has_unnamed_secret(&mut self, path: &Path) -> bool {
        let text = self.environment_text(path).unwrap_or_default();
        settings(&text).any(|it| it.secret_from == Some(0))
    }

    /// Sets the variables of an environment file that the present command sources. Its read then shows nothing,
    /// unless the shell would run some of it.
    pub fn load_environment(&mut self, path: &Path, variables: &mut Variables) {
        let source = self.origin.commands.last().filter(|_| is_environment_file(path));
        let Some(&source) = source else { return };
        let is_missing = self.is_surely(path, None) || self.mode.contained;
        let Some(text) = self.environment_text(path).or(is_missing.then(String::new)) else {
            return;
        };
        match settings(&text).all(|it| it.is_plain()) {
            true => self.leaks.kept.insert(source),
            false => self.leaks.lost.insert(source),
        };
        if is_missing {
            variables.load_secrets();
            // Any secret of the call may have come from it.
            self.leaks.hole(Carried::Secret { name: String::new(), source: Some(source) });
        }
        for setting in settings(&text).filter(|it| !it.name.is_empty()) {
            let value = match setting.secret_from {
                Some(_) => self.secret_value(&setting, source),
                None => self.open_value(setting.name, setting.value),
            };
            self.assign(variables, setting.name, Value::scalar(value), true);
        }
    }

    fn secret_value(&self, setting: &Setting<'_>, source: usize) -> String {
        self.leaks.hole(Carried::Secret { name: setting.name.to_owned(), source: Some(source) })
    }

    /// A file's text never becomes words, since they end up in messages. So a value tells only
    /// whether it is a number or a switch, or an address on this machine.
    pub(super) fn open_value(&self, name: &str, value: &str) -> String {
        let value = value.trim().trim_matches(['"', '\'']);
        let is_address = value.contains("://") || name.ends_with("HOST");
        if value.is_empty() || listed("true false no off", value) || value.parse::<u16>().is_ok() {
            value.to_owned()
        } else if is_address && !value.contains([',', '?', '$']) && is_local(&host_of(value)) {
            format!("localhost/{}", word::UNKNOWN)
        } else if is_address_name(name) {
            self.leaks.hole(Carried::Address(name.to_owned()))
        } else {
            word::unknown()
        }
    }
}
