//! The yeses that a person gave at the client's prompt, and that hold for the rest of a session.
//!
//! One line is added when a question is put, and one when its call has run. No client reports a no,
//! so something is agreed only if the latest question about it was followed by its call.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::Accepted;
use vetogate_policy::Repeat;
use vetogate_sys::{Digest, FileError, System, Version, files};

use super::Session;

/// As long as a signature for a session can last. No client says when a session has ended for good.
const LASTS: Duration = Duration::from_hours(24);
/// A longer file holds no yes.
const MAX_FILE_BYTES: usize = 4 << 20;

/// A question at the client's prompt, which has said what a yes would be remembered for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub version: Version,
    /// Stands for the call's id and for what it does.
    pub call: Digest,
    pub time: Timestamp,
    pub session: String,
    pub actor: String,
    pub project: Option<PathBuf>,
    pub policies: PolicyVersions,
    pub repeats: BTreeSet<Repeat>,
}

/// The ids of the accepted policies that objected, each with the digest of its accepted copy.
pub type PolicyVersions = Vec<(String, Digest)>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Asked(Question),
    Ran(Digest),
    /// The session has read text from outside.
    Read,
}

/// A yes that is in force.
#[derive(Debug, Clone, Serialize)]
pub struct RememberedYes {
    pub session: String,
    pub actor: String,
    pub project: Option<PathBuf>,
    pub rule: String,
    /// What it lets through, in words.
    pub covers: String,
    pub given: Timestamp,
}

/// A session's questions, oldest first, each with whether its yes is in force.
pub struct Yeses(Vec<(Question, bool)>);

pub fn policy_version(system: &System, id: &str) -> Option<(String, Digest)> {
    let copy = files::read(&Accepted::path(system, id), usize::MAX).ok()?;
    Some((id.to_owned(), Digest::of(copy)))
}

impl Yeses {
    /// The question whose yes covers this.
    pub fn covering(&self, wanted: &Repeat) -> Option<&Question> {
        let mut latest_first = self.0.iter().rev();
        let found = latest_first.find(|(it, _)| it.repeats.iter().any(|it| it.covers(wanted)));
        found.filter(|(_, holds)| *holds).map(|(question, _)| question)
    }

    fn listed(&self) -> Vec<RememberedYes> {
        let repeats: BTreeSet<_> = self.0.iter().flat_map(|(it, _)| &it.repeats).collect();
        let describe = |repeat: &Repeat| {
            let Question { session, actor, project, time, .. } = self.covering(repeat)?.clone();
            let (rule, covers) = (repeat.rule.clone(), repeat.words.clone());
            Some(RememberedYes { session, actor, project, rule, covers, given: time })
        };
        repeats.into_iter().filter_map(describe).collect()
    }
}

impl Session {
    fn yeses_file(&self) -> PathBuf {
        self.file("yeses")
    }

    pub(crate) fn note_question(&self, question: Question) -> io::Result<()> {
        self.add_line(&Line::Asked(question))
    }

    /// If this fails, the person is only asked again.
    pub(crate) fn note_yes(&self, call: Digest) {
        if self.yeses_file().exists() {
            let _ = self.add_line(&Line::Ran(call));
        }
    }

    /// Ends the yeses that were given in view of the outside text read so far.
    pub(super) fn end_yeses_about_outside_text(&self) -> Result<(), FileError> {
        let file = self.yeses_file();
        let noted = if file.exists() { self.add_line(&Line::Read) } else { Ok(()) };
        noted.map_err(FileError::on("write", &file))
    }

    /// One write, so that the lines of racing hooks do not mix.
    fn add_line(&self, line: &Line) -> io::Result<()> {
        let text = serde_json::to_string(line)? + "\n";
        files::open_private(&self.yeses_file(), File::options().append(true))?
            .write_all(text.as_bytes())
    }

    pub(crate) fn yeses(&self, system: &System) -> Yeses {
        let text = files::read_text(&self.yeses_file(), MAX_FILE_BYTES).unwrap_or_default();
        let mut questions = Vec::<(Question, bool)>::new();
        let mut read_before = 0;
        for line in text.lines() {
            match serde_json::from_str(line) {
                Ok(Line::Asked(question)) => questions.push((question, false)),
                Ok(Line::Ran(call)) => {
                    let asked = questions.iter_mut().rev().find(|(it, _)| it.call == call);
                    asked.into_iter().for_each(|(_, ran)| *ran = true);
                }
                Ok(Line::Read) => {
                    for (question, _) in questions.iter_mut().skip(read_before) {
                        question.repeats.retain(|it| !it.ends_with_outside_text());
                    }
                    read_before = questions.len();
                }
                // It may have been a question that got a no.
                Err(_) => (questions, read_before) = (Vec::new(), 0),
            }
        }
        let ids: BTreeSet<_> =
            questions.iter().flat_map(|(it, _)| &it.policies).map(|it| &it.0).collect();
        let current = Vec::from_iter(ids.into_iter().filter_map(|id| policy_version(system, id)));
        for (question, holds) in &mut questions {
            let age = Duration::try_from(system.now().duration_since(question.time));
            *holds &= age.is_ok_and(|age| age < LASTS)
                && question.policies.iter().all(|it| current.contains(it));
        }
        Yeses(questions)
    }

    pub fn forget_yeses(&self) -> Result<(), FileError> {
        files::remove(&self.yeses_file())
    }

    /// The yeses in force in every session.
    pub fn all_yeses(system: &System) -> Result<Vec<RememberedYes>, FileError> {
        let found = files::children(&system.state.sessions())?.into_iter();
        let sessions = found.filter(|file| *file == Self::of_file(file).yeses_file());
        let mut all =
            Vec::from_iter(sessions.flat_map(|it| Self::of_file(&it).yeses(system).listed()));
        all.sort_by(|a, b| (&a.session, a.given).cmp(&(&b.session, b.given)));
        Ok(all)
    }
}
