//! Tells a group of subcommands from a verb that changes something. In `tool servers list` the last
//! word is the verb, and in `tool servers reboot list` it is a server's name.

use super::Program;
use crate::verbs::{Verb, fits_any, verb_of};
use crate::word;

/// Changing verbs of command lines, besides those of tools and methods.
const VERBS: &str = "\
    cp mv rb mb rmi rmdir mkdir up down new unset resize rebuild recreate failover poweroff \
    poweron power shutdown undelete undeploy clone mirror abandon launch reload renew";

impl Program {
    /// A word that is not known until the command runs may be any verb.
    pub(crate) fn is_group(&self, word: &str) -> bool {
        word::is_known(word) && !self.is_changing_verb(word)
    }

    /// Goes by the first part of a word: `add-member` is a verb, and `node-pools` is not.
    pub(crate) fn is_changing_verb(&self, word: &str) -> bool {
        let first = word.split(['-', '_']).next().unwrap_or_default();
        let is_verb = || {
            fits_any(VERBS, first)
                || [first, word].iter().any(|it| fits_any(&self.verbs, it))
                || verb_of(first) == Verb::Changes
        };
        first.chars().all(char::is_alphabetic) && is_verb() && !fits_any(&self.groups, word)
    }
}
