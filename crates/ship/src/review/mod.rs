//! Checks a draft against the written rules and the claim ledger. It never edits.

mod command;
mod draft;
mod facts;
mod formats;
mod lengths;
mod report;
mod vocabulary;
mod wording;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vetogate_policy::Policy;
use vetogate_policy::claims::{Ledger, LedgerError, MAX_LEDGER_BYTES};
use vetogate_policy::sections::review::DraftKind;
use vetogate_sys::{FileError, System, files};
use vetogate_text::{SNIFFED_BYTES, looks_binary, plain};

use crate::Medium;
use crate::private::{IndexError, Passages};
pub use command::CONFINER_VARIABLE;
use command::CommandRule;
use draft::ParsedDraft;
use facts::LedgerFacts;
use report::{BLOCKED, PRIVATE, Problem, READABLE};
pub use report::{Fix, Mark, Review, RuleOutcome};

const MAX_TEXT_BYTES: usize = 16 << 20;
const WORD_PROCESSORS: [&str; 5] = ["doc", "docx", "odt", "pages", "rtf"];

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("the claim ledger cannot be used: {0}")]
    Ledger(LedgerError),
    #[error(transparent)]
    Private(#[from] IndexError),
    #[error(transparent)]
    File(#[from] FileError),
}

/// The ledgers that the policy names, as one. It is empty if there are none.
pub fn load_ledger(policy: &Policy, root: &Path) -> Result<Ledger, ReviewError> {
    let read = |name| (name, files::read(&root.join(name), MAX_LEDGER_BYTES + 1).ok());
    Ledger::read(policy.ledger_files().map(read)).map_err(ReviewError::Ledger)
}

/// [`review`], against the project's private text as it is now.
pub fn review_item(
    system: &System,
    policy: &Policy,
    root: &Path,
    item: &Path,
    copy: &Path,
) -> Result<Review, ReviewError> {
    review(policy, root, &Passages::for_review(system, root, policy)?, item, copy)
}

/// Reviews the file or folder at `copy`, under the rules for the path `item`.
pub fn review(
    policy: &Policy,
    root: &Path,
    private: &Passages,
    item: &Path,
    copy: &Path,
) -> Result<Review, ReviewError> {
    let ledger = load_ledger(policy, root)?;
    let item = item.strip_prefix(root).unwrap_or(item);
    let review = Review::of(item.to_string_lossy().into_owned());
    let mut reviewer = Reviewer {
        policy,
        root,
        private,
        ledger: &ledger,
        facts: LedgerFacts::of(&ledger),
        review,
    };
    copy.metadata().map_err(FileError::on("read", item))?;
    let mut walk = ignore::WalkBuilder::new(copy);
    walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git").build() {
        let entry = entry.map_err(io::Error::other).map_err(FileError::on("read", item))?;
        if !entry.path().is_dir() {
            let inside = entry.path().strip_prefix(copy).unwrap_or(entry.path());
            reviewer.file(&item.iter().chain(inside).collect::<PathBuf>(), entry.path())?;
        }
    }
    Ok(reviewer.review)
}

struct Reviewer<'a> {
    policy: &'a Policy,
    root: &'a Path,
    private: &'a Passages,
    ledger: &'a Ledger,
    facts: LedgerFacts<'a>,
    review: Review,
}

impl Reviewer<'_> {
    fn file(&mut self, name: &Path, path: &Path) -> Result<(), FileError> {
        let shown = name.to_string_lossy();
        let extension = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // Hidden files, such as those that editors leave, are not reviewed as drafts.
        let is_hidden = name.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let medium = Some(Medium::of(&shown)).filter(|it| it.is_writing() && !is_hidden);
        let read = |limit| files::read(path, limit).map_err(FileError::on("read", name));
        if path.metadata().is_ok_and(|file| self.private.may_be_copy(file.len()))
            && let Some(original) = self.private.copy_of(&read(usize::MAX)?)
        {
            let problem = format!("This is a copy of the private file {original}.");
            self.review.add(
                PRIVATE,
                &shown,
                "",
                vec![Problem::new(0, problem, "Leave the file out.")],
            );
            return Ok(());
        }
        let is_binary = looks_binary(&read(SNIFFED_BYTES)?) || extension == "pdf";
        let text = if WORD_PROCESSORS.contains(&extension.as_str()) {
            Err(("This is a word processor's file.", "Save it as Markdown or plain text."))
        } else if is_binary && medium.is_none() {
            self.review.unread.extend((!is_hidden).then(|| shown.into_owned()));
            return Ok(());
        } else {
            decoded(read(MAX_TEXT_BYTES + 1)?)
        };
        match (text, medium) {
            (Err((problem, remedy)), _) => {
                self.review.add(READABLE, &shown, "", vec![Problem::new(0, problem, remedy)]);
            }
            (Ok(text), Some(medium)) => {
                self.draft(name, path, medium, &ParsedDraft::read(medium, &text))
            }
            (Ok(text), None) => {
                self.withheld(&shown, &ParsedDraft { source: text, ..ParsedDraft::default() });
            }
        }
        Ok(())
    }

    /// The rules about what must never appear, in a file of any kind.
    fn withheld(&mut self, file: &str, draft: &ParsedDraft) {
        if self.policy.ledger_files().next().is_some() {
            self.review.add(
                BLOCKED,
                file,
                &draft.source,
                wording::blocked(&draft.source, self.ledger),
            );
        }
        if self.policy.has_private_tier() {
            self.review.add(PRIVATE, file, &draft.source, wording::copied(draft, self.private));
        }
    }

    fn draft(&mut self, name: &Path, path: &Path, medium: Medium, draft: &ParsedDraft) {
        self.withheld(&name.to_string_lossy(), draft);
        let kinds: Vec<_> = self.policy.review_kinds(name).collect();
        let mut rules = vec![("placeholders".to_owned(), wording::placeholders(draft, &kinds))];
        if draft.source.trim().is_empty() {
            let problem_of =
                Problem::new(0, "The file is empty.", "Write the draft, or remove the file.");
            rules.push(("empty".to_owned(), vec![problem_of]));
        }
        if self.policy.ledger_files().next().is_some() {
            rules.push(("facts".to_owned(), self.facts.untraced(draft)));
        }
        for kind in kinds {
            let written = self.written_rules(kind, medium, draft);
            rules.extend(
                written.map(|(rule, problems)| (format!("{}.{rule}", kind.name), problems)),
            );
            for line in &kind.commands {
                let timeout = Duration::from_secs(kind.timeout_seconds);
                let problems =
                    CommandRule { line, root: self.root, timeout }.problems(path, &draft.source);
                rules.push((format!("{}: {line}", kind.name), problems));
            }
        }
        for (rule, mut problems) in rules {
            for text in problems.iter_mut().flat_map(|it| [&mut it.problem, &mut it.remedy]) {
                if !self.ledger.find_blocked(text).is_empty() || !self.private.find(text).is_empty()
                {
                    "(Left out, since it quotes blocked or private text.)".clone_into(text);
                }
            }
            self.review.add(&rule, &name.to_string_lossy(), &draft.source, problems);
        }
    }

    /// The rules that the kind sets, each under its key in the policy.
    fn written_rules(
        &self,
        kind: &DraftKind,
        medium: Medium,
        draft: &ParsedDraft,
    ) -> impl Iterator<Item = (&'static str, Vec<Problem>)> {
        let form = match medium {
            Medium::Html => "Add <meta name=\"{}\" content=\"…\"> to the page's head.",
            Medium::Mail => "Add the header \"{}: …\" at the top.",
            _ => "Add the line \"{}: …\" at the top, between two lines of \"---\".",
        };
        let sections = || lengths::named_sections(draft, &kind.sections);
        let rules = [
            ("fields", (!kind.fields.is_empty()).then(|| wording::fields(draft, kind, form))),
            ("words", kind.words.map(|it| lengths::whole_words(draft, it))),
            ("characters", kind.characters.map(|it| lengths::whole_characters(draft, it))),
            ("sections", (!kind.sections.is_empty()).then(sections)),
            ("section_words", kind.section_words.map(|it| lengths::each_section(draft, it))),
            ("sentence_words", kind.sentence_words.map(|it| lengths::sentences(draft, it))),
            ("required", (!kind.required.is_empty()).then(|| wording::required(draft, kind))),
            ("banned", (!kind.banned.is_empty()).then(|| wording::banned(draft, kind))),
            ("numbers_need_source", kind.numbers_need_source.then(|| self.facts.unsourced(draft))),
        ];
        rules.into_iter().filter_map(|(rule, problems)| Some((rule, problems?)))
    }
}

/// The text, or else a problem and its remedy.
fn decoded(bytes: Vec<u8>) -> Result<String, (&'static str, &'static str)> {
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(("This is more than 16 MiB of text.", "Split it into smaller files."));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.map(|text| plain(text).replace('\r', "\n"))
        .ok_or(("This file is not saved as UTF-8.", "Save it again, with the encoding UTF-8."))
}
