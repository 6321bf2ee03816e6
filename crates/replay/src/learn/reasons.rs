//! Drafts review rules and proposals from the reasons for which work is repeatedly sent back.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use toml_edit::{Array, InlineTable, Value};
use vetogate_authority::proposal::{Edit, EditAction, Proposal};
use vetogate_authority::{LogStatus, Logged};
use vetogate_policy::claims::words;
use vetogate_policy::sections::preset::literal_pattern;
use vetogate_policy::{Policy, PolicyScope, Zone};
use vetogate_sign::{Kind, Proof};

use super::{SuggestedChange, Suggestion, slug, table};

const ENOUGH: usize = 3;
/// Each is compared with those before it, so only the latest count.
const MOST_REASONS: usize = 2000;
const FILLER: &str =
    "a an and are again be for i in is it of on please s so still that the this to we you";
const AGAINST: &str = "avoid ban banned cut delete don dont drop never no not remove stop without";
const FOR: &str = "add always forget forgot include lacks mention missing must need needs";
const NO_PLACE: &str = "No rule can check this. Name an authority file with --into, and it becomes a proposal for that.";

#[derive(Default)]
pub struct Reasons(VecDeque<Reason>);

struct Reason {
    text: String,
    request: u64,
    time: Timestamp,
    /// The folder of the work that was sent back.
    folder: Option<String>,
    check: Option<ReviewRule>,
    terms: BTreeSet<String>,
}

/// What a review can check by itself.
#[derive(Debug, PartialEq)]
enum ReviewRule {
    Banned(String),
    Instead { banned: String, better: String },
    Required(String),
    MostWords(i64),
    SourcedNumbers,
}

impl Reasons {
    pub fn note(&mut self, Logged { time, entry, .. }: &Logged) {
        let is_refusal = matches!(entry.to, LogStatus::SentBack | LogStatus::Killed);
        let Some(request) = entry.request.filter(|_| is_refusal) else { return };
        let proof = entry.statement.as_ref().and_then(|it| Proof::deserialize(it).ok());
        let kind = proof.and_then(|proof| Some(proof.claim()?.kind));
        let text = entry.reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let terms = words(&text);
        let terms = terms.split_whitespace().filter(|word| !is_among(FILLER, word));
        let terms: BTreeSet<_> = terms.map(|word| word.trim_end_matches('s').to_owned()).collect();
        // A refused change of policy says nothing about the agents' work.
        if terms.is_empty() || kind == Some(Kind::Policy) {
            return;
        }
        let check = ReviewRule::asked_by(&text)
            .filter(|_| matches!(kind, Some(Kind::Draft | Kind::Release)));
        let folder =
            entry.item.split(' ').find_map(|word| Some(word.rsplit_once('/')?.0.to_owned()));
        self.0.push_back(Reason { text, request, time: *time, folder, check, terms });
        if self.0.len() > MOST_REASONS {
            self.0.pop_front();
        }
    }

    /// `accepted` is the text of the policy, and `into` the file for what no rule can check.
    pub fn drafts(&self, root: &Path, accepted: &str, into: Option<&str>) -> Vec<Suggestion> {
        let mut groups: Vec<Vec<&Reason>> = Vec::new();
        for reason in &self.0 {
            match groups.iter_mut().find(|group| group.first().is_some_and(|it| it.is_like(reason)))
            {
                Some(group) => group.push(reason),
                None => groups.push(vec![reason]),
            }
        }
        let repeated = groups.iter().filter(|group| group.len() >= ENOUGH);
        repeated.filter_map(|group| draft(group, root, accepted, into)).collect()
    }
}

/// The default file for lessons: in the first folder that lies wholly in the authority zone.
pub fn usual_place(policy: &Policy) -> Option<String> {
    let zone = policy.zone(Zone::Authority, PolicyScope::Project);
    let folders = zone.iter().filter_map(|it| it.trim_end_matches("**").strip_suffix('/'));
    let mut files = folders.map(|folder| format!("{}/lessons.md", folder.trim_start_matches('/')));
    files.find(|file| {
        !file.contains(['*', '?', '[', '!', '~']) && policy.is_authority(file.as_ref())
    })
}

/// `None` if the lesson has been learnt already.
fn draft(group: &[&Reason], root: &Path, accepted: &str, into: Option<&str>) -> Option<Suggestion> {
    let (first, last) = (group.first()?, group.last()?);
    let because = format!("Work was sent back {} times for: {}", group.len(), first.text);
    if let Some(check) = &first.check {
        let (name, key) = check.as_key();
        let folder =
            first.folder.as_ref().filter(|_| group.iter().all(|it| it.folder == first.folder));
        let path = folder.map(|folder| ("path", format!("{}/**", literal_pattern(folder)).into()));
        let header = format!("[review.{name}]");
        let change = SuggestedChange::Policy(table(&header, path.into_iter().chain([key])));
        return (!accepted.contains(&header)).then_some(Suggestion { name, because, change });
    }
    let name = slug(&first.text);
    let Some(target) = into else {
        return Some(Suggestion { name, because, change: SuggestedChange::Advice(NO_PLACE) });
    };
    let known = std::fs::read_to_string(root.join(target)).unwrap_or_default();
    let requests: Vec<_> = group.iter().map(|it| it.request.to_string()).collect();
    let proposal = Proposal {
        target: target.to_owned(),
        edit: Edit {
            action: EditAction::Add,
            was: String::new(),
            becomes: format!("- {}", first.text),
        },
        why: format!("This reason keeps being given.\n\nSource: requests {}", requests.join(", ")),
        submitted_by: "vetogate learn".to_owned(),
        date: last.time.to_zoned_datetime(TimeZone::UTC).date(),
    };
    (!known.contains(&first.text)).then_some(Suggestion {
        name,
        because,
        change: SuggestedChange::Proposal(proposal),
    })
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl Reason {
    /// They ask for the same check, or have two thirds of their words in common.
    fn is_like(&self, other: &Self) -> bool {
        if self.check.is_some() || other.check.is_some() {
            return self.check == other.check;
        }
        let shared = self.terms.intersection(&other.terms).count();
        3 * shared >= 2 * self.terms.union(&other.terms).count()
    }
}

impl ReviewRule {
    fn asked_by(reason: &str) -> Option<Self> {
        let lower = reason.to_lowercase();
        let parts: Vec<_> = lower.split(['"', '“', '”', '`']).map(words).collect();
        let has = |part: &str, list| part.split_whitespace().any(|word| is_among(list, word));
        let phrase = |index: usize| {
            let quoted = lower.split(['"', '“', '”', '`']).nth(index)?;
            let quoted = quoted.trim_matches([' ', '.', ',']);
            (!words(quoted).is_empty()).then(|| quoted.to_owned())
        };
        match parts.as_slice() {
            [before, _, between, _, _] => {
                let (banned, better) = match () {
                    () if has(before, AGAINST) || has(before, "replace change") => (1, 3),
                    () if has(between, "instead rather not never") => (3, 1),
                    () => return None,
                };
                let gives_both = !has(between, "or and nor");
                gives_both
                    .then_some(Self::Instead { banned: phrase(banned)?, better: phrase(better)? })
            }
            [before, _, after] => {
                let around = format!("{before} {after}");
                match (has(&around, AGAINST), has(&around, FOR)) {
                    (true, false) => phrase(1).map(Self::Banned),
                    (false, true) => phrase(1).map(Self::Required),
                    _ => None,
                }
            }
            [all]
                if has(all, "source sources cite") && has(all, "number numbers figure figures") =>
            {
                Some(Self::SourcedNumbers)
            }
            [all]
                if has(all, "under most max maximum below")
                    && !has(all, "sentence sentences section") =>
            {
                let all: Vec<_> = all.split_whitespace().collect();
                all.windows(2).find_map(|pair| match pair {
                    [number, "words"] if !lower.contains(&format!(",{number}")) => {
                        number.parse().ok().map(Self::MostWords)
                    }
                    _ => None,
                })
            }
            _ => None,
        }
    }

    /// A name for it, and its key in a `[review]` table.
    fn as_key(&self) -> (String, (&'static str, Value)) {
        let list = |phrase: &String| Value::from(Array::from_iter([phrase]));
        let pair = |key: &str, value: Value| Value::from(InlineTable::from_iter([(key, value)]));
        match self {
            Self::Banned(phrase) => (format!("no-{}", slug(phrase)), ("banned", list(phrase))),
            Self::Instead { banned, better } => {
                (format!("instead-of-{}", slug(banned)), ("instead", pair(banned, better.into())))
            }
            Self::Required(phrase) => (format!("has-{}", slug(phrase)), ("required", list(phrase))),
            Self::MostWords(most) => {
                (format!("at-most-{most}-words"), ("words", pair("max", (*most).into())))
            }
            Self::SourcedNumbers => {
                ("sourced-numbers".to_owned(), ("numbers_need_source", true.into()))
            }
        }
    }
}
