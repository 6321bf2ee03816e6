//! Words that have an unfamiliar program print a secret.

use vetogate_text::listed;

use super::command_line::CommandLine;
use crate::roles;
use crate::verbs::fits_any;
use crate::verbs::phrase::{Meaning, Phrase};

const SHOWING_OPTIONS: &str = "\
    reveal show-secret show-secrets show-password show-passwords show-token show-key show-keys unmask";
const SECRETS: &str = "secret password privkey private mnemonic seed apikey passphrase";
const SHOWING: &str = "get show export dump print read view cat";
const PRINTING: &str = "get cat print view read";
const SECRET_FILES: &str = "secret secrets credentials cred env";

impl<'w> CommandLine<'w> {
    /// The words that may be files whose contents it prints.
    pub(super) fn shown_files(&self) -> impl Iterator<Item = &'w str> {
        let shows = self.phrase.verb_is(PRINTING);
        let operands = self.files.iter().copied().filter(move |_| shows);
        operands.chain(self.value_of(PRINTING))
    }

    pub(super) fn shows_secret(&self) -> bool {
        let phrase = &self.phrase;
        let is_store = fits_any(roles::SECRET_STORES, self.program);
        let names_secret = phrase.has(SECRETS) || phrase.has("auth access") && phrase.has("token");
        // In a store of secrets, a path is the name of one.
        let is_entry =
            |it: &&str| it.contains('/') && !it.contains(['.', ' ']) && Phrase::of(it).has(SECRETS);
        let shows = phrase.verb_is(SHOWING);
        // `tool auth token` needs no verb.
        let asks_by_noun = phrase.meaning() == Meaning::Unclear
            && (phrase.words().last() == Some("token") || is_store && phrase.has("password"));
        self.has(SHOWING_OPTIONS)
            || shows && (names_secret || is_store && !self.names_description())
            || (shows || phrase.has("access")) && self.values.iter().any(is_entry)
            || asks_by_noun
            || is_store && self.values.last().is_some_and(|it| listed("env printenv", it))
            || self.decrypts_to_output(is_store)
    }

    fn names_description(&self) -> bool {
        self.phrase.has("status version config info metadata policy public list help")
    }

    fn decrypts_to_output(&self, is_store: bool) -> bool {
        let decrypts = self.phrase.has("decrypt reveal")
            || self.has("decrypt")
            || self.has("d") && self.has("i identity");
        decrypts
            && !self.has("o out output in-place")
            && (is_store || self.values.iter().any(|it| Phrase::of(it).has(SECRET_FILES)))
    }
}
