//! Finds sentences that state a fact about the owner or give a figure, and checks that the ledger
//! supports them. It only compares words: docs/review.md gives the exact test.

use std::collections::{BTreeSet, HashMap};

use vetogate_policy::claims::{Ledger, Phrases, words};
use vetogate_text::listed;

use super::draft::{ParsedDraft, Sentence};
use super::report::Problem;
use super::vocabulary::{Class, class_of, stem};

const MONTHS: &str = "january february march april may june july august september october november \
    december jan feb mar apr jun jul aug sep sept oct nov dec";
const CLAUSE_BREAKS: [&str; 6] = [", and ", ", but ", ", so ", "; ", "—", " – "];
const SOURCED: [&str; 3] = ["according to", "source:", "://"];

/// The words of a sentence that carry its meaning.
#[derive(Default)]
struct KeyWords {
    numbers: BTreeSet<String>,
    /// Every key word, including the numbers.
    keys: BTreeSet<String>,
    /// Numbers, claim words and names, all of which a supporting entry must hold.
    required: BTreeSet<String>,
    has_claim_word: bool,
    is_first_person: bool,
    is_negative: bool,
}

pub(super) struct LedgerFacts<'a> {
    names: Phrases,
    /// Each wording, with the name of its entry.
    wordings: Vec<(&'a str, KeyWords)>,
    /// The wordings that hold each key word.
    index: HashMap<String, Vec<usize>>,
}

impl<'a> LedgerFacts<'a> {
    pub fn of(ledger: &'a Ledger) -> Self {
        let names = Phrases::new(&ledger.names).unwrap_or_default();
        let mut facts = Self { names, wordings: Vec::new(), index: HashMap::new() };
        for fact in &ledger.facts {
            for wording in &fact.wordings {
                let key_words = facts.key_words(wording);
                for key in &key_words.keys {
                    facts.index.entry(key.clone()).or_default().push(facts.wordings.len());
                }
                facts.wordings.push((&fact.name, key_words));
            }
        }
        facts
    }

    /// Sentences about the owner that no ledger entry supports.
    pub fn untraced(&self, draft: &ParsedDraft) -> Vec<Problem> {
        let problem_of = |sentence: Sentence<'_>| {
            let key_words = self.claim_in(sentence.text);
            let is_question = sentence.text.trim_end_matches(['"', '”', ')']).ends_with('?');
            if !key_words.is_first_person
                || !key_words.states_fact()
                || is_question
                || self.supports(&key_words)
            {
                return None;
            }
            let remedy = match self
                .sharing(&key_words)
                .into_iter()
                .max_by_key(|(_, shared)| *shared)
            {
                Some(((name, _), 2..)) => format!("Say no more than the entry \"{name}\" says."),
                _ => "Take it out, or have the owner add it to the ledger with its source.".into(),
            };
            let problem = "This states a fact about the owner that the ledger does not hold.";
            Some(Problem::new(sentence.at, problem, remedy))
        };
        draft.sentences().filter_map(problem_of).collect()
    }

    /// Figures that cite no source and match no ledger entry.
    pub fn unsourced(&self, draft: &ParsedDraft) -> Vec<Problem> {
        let (mut problems, mut paragraph) = (Vec::new(), None);
        for sentence in draft.sentences() {
            let block = sentence.block;
            paragraph = paragraph.filter(|(known, _)| std::ptr::eq(*known, block)).or_else(|| {
                let lower = block.text.to_lowercase();
                Some((block, block.cites || SOURCED.iter().any(|it| lower.contains(it))))
            });
            if paragraph.is_some_and(|(_, is_sourced)| !is_sourced)
                && gives_figure(sentence.text)
                && !self.supports(&self.claim_in(sentence.text))
            {
                let remedy = "Link to where the number comes from, or take it out.";
                problems.push(Problem::new(
                    sentence.at,
                    "This gives a number with no source.",
                    remedy,
                ));
            }
        }
        problems
    }

    fn supports(&self, sentence: &KeyWords) -> bool {
        let applies = |((_, wording), shared): &(&(&str, KeyWords), usize)| {
            let has_no_numbers = wording.numbers.is_empty() || sentence.numbers.is_empty();
            *shared >= 2.min(wording.keys.len()).min(sentence.keys.len())
                && wording.is_negative == sentence.is_negative
                && (has_no_numbers || !wording.numbers.is_disjoint(&sentence.numbers))
        };
        let applying: Vec<_> = self.sharing(sentence).into_iter().filter(applies).collect();
        let is_held = |key: &String| applying.iter().any(|((_, it), _)| it.keys.contains(key));
        let held = sentence.keys.iter().filter(|key| is_held(key)).count();
        sentence.required.iter().all(is_held) && 2 * held > sentence.keys.len()
    }

    /// The wordings that share key words with the sentence, each with how many.
    fn sharing(&self, sentence: &KeyWords) -> Vec<(&(&'a str, KeyWords), usize)> {
        let holders = sentence.keys.iter().filter_map(|key| self.index.get(key));
        let mut holders: Vec<_> = holders.flatten().copied().collect();
        holders.sort_unstable();
        let shared = holders.chunk_by(|one, other| one == other);
        shared.filter_map(|run| Some((self.wordings.get(*run.first()?)?, run.len()))).collect()
    }

    /// The key words of the clauses that hold a number or a claim word. Other clauses claim
    /// nothing.
    fn claim_in(&self, sentence: &str) -> KeyWords {
        let clauses = CLAUSE_BREAKS.iter().fold(vec![sentence], |parts, joint| {
            parts.iter().flat_map(|part| part.split(joint)).collect()
        });
        let whole = self.key_words(sentence);
        if clauses.len() == 1 || !whole.states_fact() {
            return whole;
        }
        let claims: Vec<_> =
            clauses.into_iter().filter(|it| self.key_words(it).states_fact()).collect();
        KeyWords { is_first_person: whole.is_first_person, ..self.key_words(&claims.join(", ")) }
    }

    fn key_words(&self, sentence: &str) -> KeyWords {
        let (mut key_words, mut text, mut end) = (KeyWords::default(), String::new(), 0);
        for (_, span) in self.names.find(sentence) {
            text.extend([sentence.get(end..span.start).unwrap_or_default(), " we "]);
            end = end.max(span.end);
        }
        text.push_str(sentence.get(end..).unwrap_or_default());
        let is_in_title_case = !text
            .split_whitespace()
            .any(|written| written.starts_with(char::is_lowercase) && written.len() > 4);
        for (index, written) in text.split_whitespace().enumerate() {
            let is_name = index > 0 && !is_in_title_case && written.starts_with(char::is_uppercase);
            match words(written).as_str() {
                "won t" => key_words.is_negative = true,
                "i e" => {}
                parts => parts.split_whitespace().for_each(|word| key_words.add(word, is_name)),
            }
        }
        key_words
    }
}

impl KeyWords {
    fn states_fact(&self) -> bool {
        self.has_claim_word || !self.numbers.is_empty()
    }

    fn add(&mut self, word: &str, is_name: bool) {
        let class = class_of(word);
        let key = match class {
            Some(Class::Owner) => return self.is_first_person = true,
            Some(Class::Negation) => return self.is_negative = true,
            Some(Class::Common) => return,
            Some(Class::Number(value)) => {
                value.map_or_else(|| word.to_owned(), |it| it.to_string())
            }
            Some(Class::Claim) | None => stem(word).to_owned(),
        };
        let (is_number, is_claim) =
            (matches!(class, Some(Class::Number(_))), class == Some(Class::Claim));
        self.has_claim_word |= is_claim;
        self.numbers.extend(is_number.then(|| key.clone()));
        self.required.extend((is_number || is_claim || is_name).then(|| key.clone()));
        self.keys.insert(key);
    }
}

/// Dates, times and counts up to ten are no figures.
fn gives_figure(sentence: &str) -> bool {
    let written: Vec<_> = sentence.split_whitespace().collect();
    let plain = |index: Option<usize>| written.get(index?).map(|it| words(it));
    written.iter().enumerate().any(|(index, word)| {
        let word = word.trim_matches(|it: char| "\"'“”‘’().,;:!?".contains(it));
        let digits =
            word.trim_start_matches(['$', '£', '€', '¥']).trim_end_matches(['%', '+', 'x']);
        let is_number = digits.starts_with(|it: char| it.is_ascii_digit())
            && digits.chars().all(|it| it.is_ascii_digit() || ".,".contains(it));
        let near = || [plain(index.checked_sub(1)), plain(Some(index + 1))].into_iter().flatten();
        match word.parse::<u32>() {
            _ if !is_number => false,
            _ if near().any(|it| listed("percent % million billion", &it)) => true,
            Ok(0..=10 | 1900..=2099) => false,
            Ok(11..=31) => !near().any(|it| listed(MONTHS, &it) || listed("am pm", &it)),
            _ => true,
        }
    })
}
