//! What a request that only asks for something takes along in its address, headers or host name.

use std::path::Path;

use vetogate_text::CredentialKind;

use super::issuers::{goes_with, is_issuer, names_listed_service};
use crate::address::{host_of, is_private};
use crate::analysis::Analysis;
use crate::carried::Carried;
use crate::live_keys;
use crate::stream::Stream;
use crate::word::{self, SECRET};
use crate::{EffectKind, Operation, OperationKind};

const MOST_FILES: usize = 16;

/// One thing in a request that is not for everyone.
#[derive(PartialEq)]
enum Cargo<'c> {
    /// By its name, or the issuer of a key that is written out. The name may be empty.
    Secret(&'c str),
    Text(&'static str),
}

/// The name of a secret that may be this host's own: it names no known service, it is only in
/// headers, and nothing else goes along. Each cargo comes with whether it is in the address.
fn login<'c>(
    first: &(Cargo<'c>, bool),
    mut others: impl Iterator<Item = (Cargo<'c>, bool)>,
) -> Option<String> {
    let (Cargo::Secret(name), false) = first else { return None };
    let is_named = name.contains(char::is_uppercase) && !names_listed_service(name);
    (is_named && others.all(|it| it == *first)).then(|| word::display(name))
}

impl Analysis<'_> {
    /// Records a send if the address, or any of the `others` such as headers, holds a file's text
    /// or a secret that is not for that host.
    pub fn carries_to(&mut self, address: &str, others: &[&str]) {
        // An address that is itself the secret, such as `$DATABASE_URL`, names its own host.
        let after_own = address.strip_prefix(SECRET).map(|it| it.trim_start_matches(word::is_tag));
        let own = after_own.filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let (address, host) = (own.unwrap_or(address), host_of(address));
        let parts = || std::iter::once(address).chain(others.iter().copied());
        if !self.spend(parts().map(|part| part.len() / 64).sum()) {
            return;
        }
        let in_host = if own.is_some() { Vec::new() } else { self.cargo(&host) };
        let all = parts().enumerate().flat_map(|(place, part)| {
            self.cargo(part).into_iter().map(move |cargo| (cargo, place == 0))
        });
        let is_overheard =
            address.starts_with("http://") && word::is_known(&host) && !is_private(&host);
        let refused = all
            .filter(|(cargo, in_address)| is_overheard || !self.may_get(&host, cargo, *in_address));
        let mut leaks = in_host.into_iter().map(|cargo| (cargo, true)).chain(refused);
        let first = leaks.next();
        // A yes to an encrypted request is none to one that anyone on the way can read.
        let is_encrypted = address.starts_with("https://") || address.starts_with("wss://");
        let target = first.as_ref().filter(|_| is_encrypted).and_then(|first| login(first, leaks));
        let (kind, what) = match first.map(|(cargo, _)| cargo) {
            None => {
                self.leaks.keep_all(&Vec::from_iter(parts()));
                return;
            }
            Some(Cargo::Text(what)) => (OperationKind::Http, what.to_owned()),
            Some(Cargo::Secret(name)) if name.contains(char::is_uppercase) => {
                (OperationKind::SendSecret, format!("the secret in {}", word::label(name)))
            }
            Some(Cargo::Secret(_)) => (OperationKind::SendSecret, "a secret".to_owned()),
        };
        let host = word::display(&host);
        let says = format!("sends {what} to {host}, in an address or a header");
        self.emit(Operation { host: Some(host), target, ..Operation::new(kind, says) }.into());
    }

    /// The same for each web address among the words of any program.
    pub fn carries_in_addresses(&mut self, words: &[String]) {
        let Some((name, arguments)) = words.split_first() else { return };
        for word in arguments {
            let address = word.split_once('=').filter(|_| word.starts_with('-'));
            let address = address.map_or(word.as_str(), |(_, value)| value);
            let is_web = ["http://", "https://", "git+https://", "ws://", "wss://", "ftp://"];
            if is_web.iter().any(|scheme| address.starts_with(scheme))
                && !vetogate_text::listed("echo printf grep rg", name)
            {
                self.carries_to(address, &[]);
            }
        }
    }

    /// What the present command posts for others to read, if any of it is a secret.
    pub fn posted_secret(&mut self, words: &[String], stdin: &Stream) -> Option<&'static str> {
        let files = self.files_of_command().map(|path| self.contents(path));
        let streams = Vec::from_iter(files.chain([stdin.clone()]));
        let texts = streams.iter().filter_map(|stream| match stream {
            Stream::Environment => Some(self.as_word(stream).into()),
            _ => self.stream_text(stream),
        });
        let texts = Vec::from_iter(texts);
        self.leaks.lose(&words.concat());
        let all = words.iter().map(String::as_str).chain(texts.iter().map(|text| &**text));
        all.flat_map(|text| self.cargo(text)).find_map(|cargo| match cargo {
            Cargo::Secret(_) => Some("a secret"),
            Cargo::Text(what) => (what == super::outflow::ALL_VARIABLES).then_some(what),
        })
    }

    /// The files that the present command has read.
    pub fn files_of_command(&self) -> impl Iterator<Item = &Path> {
        let latest = self.effects.iter().rev().take(MOST_FILES);
        let own = latest.take_while(|it| it.origin.commands == self.origin.commands);
        own.filter_map(|effect| match &effect.kind {
            EffectKind::Read(target) => Some(target.path.as_path()),
            _ => None,
        })
    }

    fn cargo<'c>(&'c self, text: &'c str) -> Vec<Cargo<'c>> {
        let tagged = self.leaks.carried_by(text).filter_map(|carried| match carried {
            Carried::Secret { name, .. } => Some(Cargo::Secret(name)),
            Carried::Text(what) => Some(Cargo::Text(what)),
            Carried::Address(_) => None,
        });
        let has_untagged = text.split(SECRET).skip(1).any(|rest| !rest.starts_with(word::is_tag));
        let written_out = live_keys(text).filter_map(|key| match key.kind {
            CredentialKind::Token { issuer } => Some(issuer),
            CredentialKind::GoogleKey => Some("google"),
            // That of the address itself is for its host.
            CredentialKind::Password { .. } | CredentialKind::Webhook => {
                (text.find("://") != Some(key.at) || !text.starts_with(['h', 'f', 'g', 'w']))
                    .then_some("")
            }
            _ => Some(""),
        });
        tagged.chain(written_out.chain(has_untagged.then_some("")).map(Cargo::Secret)).collect()
    }

    fn may_get(&self, host: &str, cargo: &Cargo<'_>, is_in_address: bool) -> bool {
        // A project's script knows its own services, and takes their addresses from anywhere.
        let is_trusted = self.mode.lenient && host.chars().all(word::is_hole);
        let Cargo::Secret(name) = cargo else { return is_private(host) || is_trusted };
        let is_set_for_it = || {
            let mut carried = self.leaks.carried_by(host);
            host.chars().count() == 2
                && matches!(carried.next(), Some(Carried::Address(it)) if goes_with(name, it))
        };
        is_private(host)
            || is_trusted
            || is_issuer(name, host)
            || is_set_for_it()
            || (self.mode.lenient && !is_in_address && !names_listed_service(name))
    }
}
