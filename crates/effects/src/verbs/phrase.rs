//! What a run of words says, such as the subcommands of a program or the name of a method.

use vetogate_text::listed;

use super::vocabulary::{
    Harm, STORES, Sense, is_disposable, is_resource, may_be_group, sense_of, split_compound,
};
use super::words_of;

/// Later words are names and values, whatever they look like.
const MAX_WORDS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// It has no verb that we know.
    Unclear,
    Reads,
    /// It builds the project, or clears what a tool makes again.
    Routine,
    Changes,
    Harms(Harm),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Phrase {
    words: Vec<String>,
    /// The place of the word that decides, and what it says.
    verb: Option<(usize, Sense)>,
}

impl Phrase {
    pub fn of(name: &str) -> Self {
        let mut phrase = Self::default();
        phrase.add(name);
        phrase
    }

    /// Adds the words of a name in any case: `delete-user`, `user:delete`, `deleteUser`.
    pub fn add(&mut self, name: &str) {
        if self.words.len() >= MAX_WORDS {
            return;
        }
        for word in words_of(name).into_iter().take(MAX_WORDS - self.words.len()) {
            match split_compound(&word) {
                Some(parts) => self.words.extend(parts.map(str::to_owned)),
                None => self.words.push(word),
            }
        }
        self.verb = self.find_verb();
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn has(&self, list: &str) -> bool {
        self.words().any(|word| listed(list, word))
    }

    /// Whether it names something that is rented or shared, besides its verb.
    pub fn names_resource(&self) -> bool {
        let verb = self.verb.map(|(place, _)| place);
        self.words().enumerate().any(|(place, word)| Some(place) != verb && is_resource(word))
    }

    pub fn verb_is(&self, list: &str) -> bool {
        let verb = self.verb.and_then(|(place, _)| self.words.get(place));
        verb.is_some_and(|verb| listed(list, verb))
    }

    pub fn meaning(&self) -> Meaning {
        let Some((place, sense)) = self.verb else { return Meaning::Unclear };
        let mut near = self.words().take(place + 2);
        let is_live = self.has("prod production live");
        let group = self.words().take(place).find_map(|word| match sense_of(word) {
            Sense::Harms(harm) if harm != Harm::Operates => Some(harm),
            _ => None,
        });
        match sense {
            Sense::Reads => Meaning::Reads,
            _ if self.empties_store(place) => Meaning::Harms(Harm::Destroys),
            Sense::Builds => Meaning::Routine,
            Sense::Harms(Harm::Destroys) if near.any(is_disposable) && !is_live => Meaning::Routine,
            Sense::Changes if self.has("cache") && !is_live => Meaning::Routine,
            Sense::Harms(harm) => Meaning::Harms(harm),
            // `release create` publishes.
            Sense::Changes | Sense::Other => group.map_or(Meaning::Changes, Meaning::Harms),
        }
    }

    /// `db clean` and `migrate refresh`, whose verbs alone are mild.
    fn empties_store(&self, verb: usize) -> bool {
        self.verb_is("clean format") && self.words().take(verb).any(|it| listed(STORES, it))
            || self.verb_is("migrate") && self.words().nth(verb + 1) == Some("refresh")
    }

    /// Whether its verb destroys, if only what a tool here would make again.
    pub fn has_destroying_verb(&self) -> bool {
        matches!(self.verb, Some((_, Sense::Harms(Harm::Destroys))))
    }

    pub fn harm(&self) -> Option<Harm> {
        match self.meaning() {
            Meaning::Harms(harm) => Some(harm),
            _ => None,
        }
    }

    /// The first verb decides, unless it names a group and a verb of that group follows.
    fn find_verb(&self) -> Option<(usize, Sense)> {
        let verbs = self.words().enumerate().map(|(place, word)| (place, word, sense_of(word)));
        let mut verbs = verbs.filter(|(_, _, sense)| *sense != Sense::Other);
        let (mut place, mut word, mut sense) = verbs.next()?;
        for (next_place, next_word, next) in verbs {
            let is_close = next_place <= place + 2;
            let takes_over = match (sense, next) {
                _ if !may_be_group(word) => false,
                (Sense::Reads | Sense::Builds, Sense::Harms(_)) => {
                    let is_sent = sense == Sense::Builds && listed("upload deploy push", next_word);
                    // What follows `list` is what is listed, unless it destroys a list.
                    let is_listed = word == "list" && next != Sense::Harms(Harm::Destroys);
                    next_place == place + 1 && !is_listed && (is_sent || !may_be_group(next_word))
                }
                (Sense::Builds, Sense::Changes) => next_place == place + 1 && next_word == "apply",
                (Sense::Reads | Sense::Builds, _) => false,
                (Sense::Changes, Sense::Harms(_)) => true,
                (Sense::Harms(_), Sense::Changes) => next_place == place + 1,
                // In `deploy test` the last word is a stage, and in `upload logs` the thing sent.
                (Sense::Harms(_), Sense::Builds) => false,
                (Sense::Harms(_), Sense::Reads) => {
                    next_place == place + 1 && !matches!(next_word, "report" | "docs" | "dump")
                }
                _ => is_close,
            };
            if !takes_over {
                break;
            }
            (place, word, sense) = (next_place, next_word, next);
        }
        Some((place, sense))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verb_of_a_phrase_is_found_among_its_nouns() {
        let destroys = Meaning::Harms(Harm::Destroys);
        for (text, meaning) in [
            ("pool.dataset.delete", destroys),
            ("logs delete", destroys),
            ("delete list", destroys),
            ("eraseall", destroys),
            ("search delete", Meaning::Reads),
            ("release list", Meaning::Reads),
            ("get post", Meaning::Reads),
            ("getbalance", Meaning::Reads),
            ("release create", Meaning::Harms(Harm::Publishes)),
            ("sendtoaddress", Meaning::Harms(Harm::Sends)),
            ("db clean", destroys),
            ("migrate:refresh", destroys),
            ("format db", Meaning::Routine),
            ("cache purge", Meaning::Routine),
            ("test delete-user", Meaning::Routine),
            ("add delete-button", Meaning::Changes),
            ("createvm", Meaning::Changes),
            ("deleted uploads publisher dropbox postman", Meaning::Unclear),
        ] {
            assert_eq!(Phrase::of(text).meaning(), meaning, "{text}");
        }
    }
}
