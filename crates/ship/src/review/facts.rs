//! Which sentences state a fact about the owner or give a figure, and whether the ledger bears
//! them out. It compares words, and understands nothing: docs/review.md gives the exact test.

use std::collections::{BTreeSet, HashMap};

use vetogate_policy::claims::{Ledger, Phrases, words};
use vetogate_text::listed;

use super::draft::{Draft, Sentence};
use super::report::Flaw;
use super::vocabulary::{Class, class_of, stem};

const MONTHS: &str = "january february march april may june july august september october november \
    december jan feb mar apr jun jul aug sep sept oct nov dec";
const JOINTS: [&str; 6] = [", and ", ", but ", ", so ", "; ", "—", " – "];
const SOURCED: [&str; 3] = ["according to", "source:", "://"];

/// The words of a sentence that carry its meaning.
#[derive(Default)]
struct Gist {
    numbers: BTreeSet<String>,
    /// All of them, numbers too.
    keys: BTreeSet<String>,
    /// Numbers, claim words and names: those that a fact must hold.
    vital: BTreeSet<String>,
    has_claim_word: bool,
    is_first_person: bool,
    is_negative: bool,
}

pub(super) struct Facts<'a> {
    names: Phrases,
    /// Each wording, with the name of its entry.
    wordings: Vec<(&'a str, Gist)>,
    /// The wordings that hold each key word.
    index: HashMap<String, Vec<usize>>,
}

impl<'a> Facts<'a> {
    pub fn of(ledger: &'a Ledger) -> Self {
        let names = Phrases::new(&ledger.names).unwrap_or_default();
        let mut facts = Self { names, wordings: Vec::new(), index: HashMap::new() };
        for fact in &ledger.facts {
            for wording in &fact.wordings {
                let gist = facts.gist(wording);
                for key in &gist.keys {
                    facts.index.entry(key.clone()).or_default().push(facts.wordings.len());
                }
                facts.wordings.push((&fact.name, gist));
            }
        }
        facts
    }

    /// Sentences about the owner that no entry bears out.
    pub fn untraced(&self, draft: &Draft) -> Vec<Flaw> {
        let flaw = |sentence: Sentence<'_>| {
            let gist = self.claim_in(sentence.text);
            let is_question = sentence.text.trim_end_matches(['"', '”', ')']).ends_with('?');
            if !gist.is_first_person || !gist.states_fact() || is_question || self.bear_out(&gist) {
                return None;
            }
            let remedy = match self.sharing(&gist).into_iter().max_by_key(|(_, shared)| *shared) {
                Some(((name, _), 2..)) => format!("Say no more than the entry \"{name}\" says."),
                _ => "Take it out, or have the owner add it to the ledger with its source.".into(),
            };
            let problem = "This states a fact about the owner that the ledger does not hold.";
            Some(Flaw::new(sentence.at, problem, remedy))
        };
        draft.sentences().filter_map(flaw).collect()
    }

    /// Figures that have neither a source beside them nor a fact behind them.
    pub fn unsourced(&self, draft: &Draft) -> Vec<Flaw> {
        let (mut flaws, mut paragraph) = (Vec::new(), None);
        for sentence in draft.sentences() {
            let block = sentence.block;
            paragraph = paragraph.filter(|(known, _)| std::ptr::eq(*known, block)).or_else(|| {
                let lower = block.text.to_lowercase();
                Some((block, block.cites || SOURCED.iter().any(|it| lower.contains(it))))
            });
            if paragraph.is_some_and(|(_, is_sourced)| !is_sourced)
                && gives_figure(sentence.text)
                && !self.bear_out(&self.claim_in(sentence.text))
            {
                let remedy = "Link to where the number comes from, or take it out.";
                flaws.push(Flaw::new(sentence.at, "This gives a number with no source.", remedy));
            }
        }
        flaws
    }

    fn bear_out(&self, sentence: &Gist) -> bool {
        let applies = |((_, wording), shared): &(&(&str, Gist), usize)| {
            let has_no_numbers = wording.numbers.is_empty() || sentence.numbers.is_empty();
            *shared >= 2.min(wording.keys.len()).min(sentence.keys.len())
                && wording.is_negative == sentence.is_negative
                && (has_no_numbers || !wording.numbers.is_disjoint(&sentence.numbers))
        };
        let applying: Vec<_> = self.sharing(sentence).into_iter().filter(applies).collect();
        let is_held = |key: &String| applying.iter().any(|((_, it), _)| it.keys.contains(key));
        let held = sentence.keys.iter().filter(|key| is_held(key)).count();
        sentence.vital.iter().all(is_held) && 2 * held > sentence.keys.len()
    }

    /// The wordings that share key words with the sentence, each with how many.
    fn sharing(&self, sentence: &Gist) -> Vec<(&(&'a str, Gist), usize)> {
        let holders = sentence.keys.iter().filter_map(|key| self.index.get(key));
        let mut holders: Vec<_> = holders.flatten().copied().collect();
        holders.sort_unstable();
        let shared = holders.chunk_by(|one, other| one == other);
        shared.filter_map(|run| Some((self.wordings.get(*run.first()?)?, run.len()))).collect()
    }

    /// The gist of the clauses that hold a number or a claim word. The others only chat.
    fn claim_in(&self, sentence: &str) -> Gist {
        let clauses = JOINTS.iter().fold(vec![sentence], |parts, joint| {
            parts.iter().flat_map(|part| part.split(joint)).collect()
        });
        let whole = self.gist(sentence);
        if clauses.len() == 1 || !whole.states_fact() {
            return whole;
        }
        let claims: Vec<_> = clauses.into_iter().filter(|it| self.gist(it).states_fact()).collect();
        Gist { is_first_person: whole.is_first_person, ..self.gist(&claims.join(", ")) }
    }

    fn gist(&self, sentence: &str) -> Gist {
        let (mut gist, mut text, mut end) = (Gist::default(), String::new(), 0);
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
                "won t" => gist.is_negative = true,
                "i e" => {}
                parts => parts.split_whitespace().for_each(|word| gist.add(word, is_name)),
            }
        }
        gist
    }
}

impl Gist {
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
        self.vital.extend((is_number || is_claim || is_name).then(|| key.clone()));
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
