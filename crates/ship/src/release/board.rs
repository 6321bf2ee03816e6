//! Where each item stands.

use std::cmp::Reverse;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use vetogate_sign::Kind;

use super::{Answer, Decisions, Item, Manifest, Ruling};

/// In the order of the board: what waits for the person comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Failed,
    TextWaiting,
    FinalWaiting,
    Ready,
    SentBack,
    TextApproved,
    Open,
    Shipped,
    Killed,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "Shipping did not finish",
            Self::TextWaiting => "Text waits for you",
            Self::FinalWaiting => "Final version waits for you",
            Self::Ready => "Ready to ship",
            Self::SentBack => "Sent back",
            Self::TextApproved => "Text approved",
            Self::Open => "Changed or lapsed, to be submitted again",
            Self::Shipped => "Shipped",
            Self::Killed => "Killed",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub item: String,
    pub stage: Stage,
    pub request: Option<u64>,
    /// What the person said with their decision.
    pub reason: Option<String>,
    pub time: Timestamp,
}

/// One row for each item, by what is on the disk now. A draft that was deleted has none.
pub fn board(root: &Path, items: &[Item], decisions: &Decisions) -> Vec<Row> {
    let mut rows: Vec<_> = items.iter().filter_map(|item| row(root, item, decisions)).collect();
    rows.sort_by_key(|row| (row.stage, Reverse(row.time)));
    rows
}

fn row(root: &Path, item: &Item, decisions: &Decisions) -> Option<Row> {
    let (latest, path) = (item.submissions.last()?, root.join(&item.name));
    let row = |stage, request, reason, time| {
        Some(Row { item: item.name.clone(), stage, request, reason, time })
    };
    let ruled = |stage, ruling: Ruling<'_>| {
        row(stage, Some(ruling.submission.number), ruling.reason(), ruling.submission.filed)
    };
    if let Some(kill) = decisions.last(item, Answer::Killed) {
        return ruled(Stage::Killed, kill);
    }
    let now = Manifest::of(&path).ok();
    if let Some(ruling) = now.as_ref().and_then(|it| decisions.at_gate(item, Kind::Release, it)) {
        return ruled(stage(ruling.answer, Stage::FinalWaiting, Stage::Ready), ruling);
    }
    let is_unchanged = |shipped| now.as_ref().is_none_or(|it| it.fingerprint() == shipped);
    if let Some(last) = item.shipments.last().filter(|it| is_unchanged(it.fingerprint.as_str())) {
        let stage = if last.is_done { Stage::Shipped } else { Stage::Failed };
        return row(stage, last.request, None, last.time);
    }
    let text = now.and_then(|it| it.text(&item.produced));
    if let Some(ruling) = text.and_then(|it| decisions.at_gate(item, Kind::Draft, &it)) {
        return ruled(stage(ruling.answer, Stage::TextWaiting, Stage::TextApproved), ruling);
    }
    let last = decisions.rulings(item, |_| true).next();
    match last.filter(|it| it.answer == Answer::SentBack && it.submission.number == latest.number) {
        _ if !path.exists() => None,
        Some(ruling) => ruled(Stage::SentBack, ruling),
        None => row(Stage::Open, Some(latest.number), None, latest.filed),
    }
}

fn stage(answer: Answer, waiting: Stage, approved: Stage) -> Stage {
    match answer {
        Answer::Waiting => waiting,
        Answer::Approved => approved,
        Answer::SentBack => Stage::SentBack,
        Answer::Killed => Stage::Killed,
    }
}
