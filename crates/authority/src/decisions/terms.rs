//! What a document opens, where and for how long, read from the sections that its signer saw.

use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use vetogate_policy::sections::decisions::names_path;
use vetogate_sign::{Approval, Content, Decision, Gives, Kind, Outcome, RequestBody, Section};
use vetogate_sys::{Id, digest};

/// The branch of a detached HEAD. Git allows no branch of this name, nor of the next.
pub const DETACHED: &str = "HEAD";
/// The branch of a project that does not use git.
pub const NO_GIT: &str = "no git";

/// These branches are never merged and deleted, so plans on them get a shorter term.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", NO_GIT];
const LONGEST_ON_TRUNK: Duration = Duration::from_hours(48);
const LONGEST_OVERRIDE: Duration = Duration::from_hours(24);

/// The titles of the sections that have a meaning.
pub mod title {
    pub const TITLE: &str = "Title";
    pub const PATHS: &str = "Paths";
    pub const BRANCH: &str = "Branch";
    /// A line for each project: its id, then its name.
    pub const REPOSITORIES: &str = "Repositories";
    /// The last day, in UTC.
    pub const EXPIRES: &str = "Expires";
    /// A time, counted from the signature.
    pub const LASTS: &str = "Lasts";
    /// A line for each earlier plan: its decision's id, then its name.
    pub const SUPERSEDES: &str = "Supersedes";
    /// A line for each file: the digest of its content or `-`, then its path.
    pub const FILES: &str = "Files";
    /// The name of the draft that becomes the record.
    pub const SHEET: &str = "Sheet";
    /// It is followed by a number, a colon and the question.
    pub const ANSWER: &str = "Answer ";
}

pub fn is_trunk(branch: &str) -> bool {
    TRUNKS.contains(&branch)
}

/// A branch in words, to follow "on".
pub fn on_branch(branch: &str) -> String {
    match branch {
        DETACHED => "a detached HEAD".to_owned(),
        NO_GIT => "a project without git".to_owned(),
        name => format!("the branch `{name}`"),
    }
}

/// The section that signs for exactly this content. `None` is a file that is gone.
pub fn files_section<'a>(files: impl IntoIterator<Item = (&'a str, Option<&'a [u8]>)>) -> Section {
    let lines: Vec<_> = files.into_iter().map(|(path, bytes)| file_line(path, bytes)).collect();
    Section { title: title::FILES.to_owned(), text: lines.join("\n") }
}

/// Git may change a text's line ends between the work tree and the commit.
pub(super) fn file_line(path: &str, bytes: Option<&[u8]>) -> String {
    let content = bytes.map(|bytes| match str::from_utf8(bytes) {
        Ok(text) if text.contains("\r\n") => digest(text.replace("\r\n", "\n")),
        _ => digest(bytes),
    });
    let path = path.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    format!("{} {path}", content.as_deref().unwrap_or("-"))
}

#[derive(Debug, Clone, Copy)]
pub struct RecordTerms<'a> {
    kind: Kind,
    sections: &'a [Section],
}

impl<'a> RecordTerms<'a> {
    pub fn of(shown: &'a RequestBody) -> Self {
        Self::of_content(&shown.content)
    }

    pub fn of_content(content: &'a Content) -> Self {
        match content {
            Content::Document { kind, sections } => Self::new(*kind, sections),
            other => Self::new(other.kind(), &[]),
        }
    }

    pub(super) fn new(kind: Kind, sections: &'a [Section]) -> Self {
        Self { kind, sections }
    }

    pub fn sections(self) -> &'a [Section] {
        self.sections
    }

    pub fn section(self, title: &str) -> Option<&'a str> {
        self.sections.iter().find(|it| it.title == title).map(|it| it.text.as_str())
    }

    pub fn lines(self, title: &str) -> std::str::Lines<'a> {
        self.section(title).unwrap_or_default().lines()
    }

    pub fn branch(self) -> Option<&'a str> {
        self.section(title::BRANCH)
    }

    /// The patterns that it opens. Only plans and overrides open any.
    pub fn paths(self) -> Vec<&'a str> {
        let opens = self.kind.rules().approval == Gives::OpenPaths;
        self.lines(title::PATHS).filter(|_| opens).collect()
    }

    pub fn opens(self, path: &str) -> bool {
        Self::any_opens(&self.paths(), path)
    }

    /// Every pattern starts from the project's root, even one without a slash. A path that ends
    /// in a slash is a folder that is only being made, and is open if any pattern lies inside it.
    pub fn any_opens(patterns: &[impl AsRef<str>], path: &str) -> bool {
        patterns.iter().map(AsRef::as_ref).any(|pattern| {
            // Brackets are common in file names, so a pattern also matches its literal text.
            pattern == path.trim_end_matches('/')
                || pattern
                    .strip_suffix("**")
                    .is_some_and(|it| it.ends_with('/') && path.starts_with(it))
                || (path.ends_with('/') && pattern.starts_with(path))
                || names_path(
                    [format!("/{pattern}").as_str()].into_iter(),
                    path.trim_end_matches('/'),
                )
        })
    }

    /// Whether it is for this project. One that names none is for the project that filed it.
    pub(super) fn is_for(self, project: &str, filed_by: &str) -> bool {
        match self.section(title::REPOSITORIES) {
            Some(all) => all.lines().any(|line| first_word(line) == project),
            None => project == filed_by,
        }
    }

    pub(super) fn supersedes(self) -> impl Iterator<Item = Id> {
        let id = |line| serde_json::from_value(first_word(line).into()).ok();
        self.lines(title::SUPERSEDES).filter_map(id)
    }

    /// The longest that it may last, where the policy lets a plan last `lasts`.
    pub fn longest(self, lasts: Duration) -> Duration {
        match self.kind {
            Kind::Override if !self.paths().is_empty() => lasts.min(LONGEST_OVERRIDE),
            Kind::Plan if self.branch().is_none_or(is_trunk) => lasts.min(LONGEST_ON_TRUNK),
            _ => lasts,
        }
    }

    /// The latest that it may end, if it is signed at `signed`.
    pub fn latest_end(self, signed: Timestamp, lasts: Duration) -> Timestamp {
        signed.checked_add(self.longest(lasts)).unwrap_or(Timestamp::MAX)
    }

    /// The end that it asks for, if it is signed at `signed`.
    pub fn asked_end(self, signed: Timestamp) -> Option<Timestamp> {
        if let Some(day) = self.section(title::EXPIRES) {
            let next_day = day.parse::<Date>().ok()?.tomorrow().ok()?;
            return TimeZone::UTC.to_timestamp(next_day.into()).ok();
        }
        signed.checked_add(self.section(title::LASTS)?.parse::<SignedDuration>().ok()?).ok()
    }

    /// The answers that a signer may overturn: each one's number, and its section.
    pub fn answers(self) -> impl Iterator<Item = (&'a str, &'a Section)> {
        let sections = self.sections.iter().filter(move |_| self.kind == Kind::Plan);
        sections.filter_map(|section| {
            Some((section.title.strip_prefix(title::ANSWER)?.split_once(':')?.0, section))
        })
    }

    /// The title of each answer that `decision` overturns, and what its signer put in its place.
    pub fn overturned(self, decision: &'a Decision) -> impl Iterator<Item = (&'a str, &'a str)> {
        let changed = match &decision.outcome {
            Outcome::Approved(Approval::Grant(grant)) => grant.arguments.as_ref(),
            _ => None,
        };
        self.answers().filter_map(move |(number, section)| {
            Some((section.title.as_str(), changed?.get(number)?.as_str()?))
        })
    }
}

fn first_word(line: &str) -> &str {
    line.split(' ').next().unwrap_or(line)
}
