//! The record of one snapshot: when and why it was taken, and where its state is.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::Version;

use crate::objects::ObjectId;
use crate::stamp::Moment;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) version: Version,
    /// It is unique among all projects.
    pub number: u64,
    pub made: Timestamp,
    pub expires: Timestamp,
    #[serde(flatten)]
    pub occasion: Occasion,
    /// The project's folder in the worktree where it was taken.
    pub worktree: Option<PathBuf>,
    #[serde(with = "hex")]
    pub(crate) state: ObjectId,
    /// How the turn, the call or the command that followed left things.
    pub end: Option<End>,
    /// To save room, it was cut down to what no later snapshot holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_thinned: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occasion {
    pub reason: Reason,
    /// The prompt, the call or the command in a few words, with secrets masked.
    pub words: String,
    /// The agent session.
    pub session: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    SessionStart,
    Prompt,
    /// The agent went on working without a prompt that the hook heard of.
    Resumed,
    /// A minute of a turn had passed.
    Interval,
    TurnEnd,
    /// Before a call that no rule objects to.
    Call,
    /// Before a call that a person was asked about.
    AskedCall,
    /// Before `vetogate undo` or `vetogate restore`.
    Revert,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub at: Timestamp,
    pub worktree: Option<PathBuf>,
    #[serde(with = "hex")]
    pub(crate) state: ObjectId,
    /// For a turn whose end the host did not report: a file that changed after this is the person's.
    pub(crate) idle_since: Option<Moment>,
}

impl Reason {
    pub fn begins_turn(self) -> bool {
        matches!(self, Self::Prompt | Self::Resumed)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::AskedCall)
    }
}

impl Snapshot {
    pub fn reason(&self) -> Reason {
        self.occasion.reason
    }

    /// Its occasion, for a person.
    pub fn label(&self) -> String {
        let words = &self.occasion.words;
        match self.reason() {
            Reason::SessionStart => "A session starts".to_owned(),
            Reason::Prompt if words.is_empty() => "A prompt".to_owned(),
            Reason::Prompt => format!("Prompt: {words}"),
            Reason::Resumed => "The agent goes on".to_owned(),
            Reason::Interval => "During a turn".to_owned(),
            Reason::TurnEnd => "A turn ends".to_owned(),
            Reason::Call | Reason::AskedCall | Reason::Revert => words.clone(),
        }
    }

    /// Whether changes are counted from it: those of a turn, or of a call or command that has ended.
    pub(crate) fn begins_span(&self) -> bool {
        self.reason().begins_turn() || self.end.is_some()
    }

    /// Whether it begins a turn whose end the host has not reported.
    pub fn is_open_ended(&self) -> bool {
        self.reason().begins_turn() && self.end.as_ref().is_none_or(|it| it.idle_since.is_some())
    }

    /// Whether it begins another session's turn that ran at the same time as `turn`.
    pub(crate) fn overlaps(&self, turn: &Self) -> bool {
        self.reason().begins_turn()
            && self.occasion.session != turn.occasion.session
            && turn.end.as_ref().is_none_or(|end| self.made <= end.at)
            && self.end.as_ref().is_none_or(|end| end.at >= turn.made)
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = ObjectId> {
        [self.state].into_iter().chain(self.end.as_ref().map(|end| end.state))
    }
}
