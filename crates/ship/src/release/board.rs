//! Where each item stands.

use std::cmp::Reverse;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::{ItemDecisions, ItemStatus};
use vetogate_sign::{Kind, RequestState};

use super::{FileManifest, ReleaseItem};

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
pub struct BoardRow {
    pub item: String,
    pub stage: Stage,
    pub request: Option<u64>,
    /// What the person said with their decision.
    pub reason: Option<String>,
    pub time: Timestamp,
}

/// One row for each item, by what is on the disk now. A draft that was deleted has none.
pub fn board(root: &Path, items: &[(ReleaseItem, ItemDecisions)]) -> Vec<BoardRow> {
    let mut rows: Vec<_> =
        items.iter().filter_map(|(item, decisions)| row(root, item, decisions)).collect();
    rows.sort_by_key(|row| (row.stage, Reverse(row.time)));
    rows
}

fn row(root: &Path, item: &ReleaseItem, decisions: &ItemDecisions) -> Option<BoardRow> {
    let (latest, path) = (item.submissions.last()?, root.join(&item.name));
    let row = |stage, request, reason, time| {
        Some(BoardRow { item: item.name.clone(), stage, request, reason, time })
    };
    let decided =
        |stage, status: &ItemStatus| row(stage, Some(status.number), status.reason(), status.time);
    if let Some(kill) = decisions.kill() {
        return decided(Stage::Killed, kill);
    }
    let now = FileManifest::of(&path).ok();
    if let Some(status) =
        now.as_ref().and_then(|it| decisions.at_gate(Kind::Release, &it.fingerprint()))
    {
        return decided(stage(status.state, Stage::FinalWaiting, Stage::Ready), status);
    }
    let is_unchanged = |shipped| now.as_ref().is_none_or(|it| it.fingerprint() == shipped);
    if let Some(last) = item.shipments.last().filter(|it| is_unchanged(it.fingerprint.as_str())) {
        let stage = if last.is_done { Stage::Shipped } else { Stage::Failed };
        return row(stage, last.request, None, last.time);
    }
    let text = now.and_then(|it| it.text(&item.produced));
    if let Some(status) = text.and_then(|it| decisions.at_gate(Kind::Draft, &it.fingerprint())) {
        return decided(stage(status.state, Stage::TextWaiting, Stage::TextApproved), status);
    }
    let last = decisions.all().next();
    match last.filter(|it| it.state == RequestState::SentBack && it.number == latest.number) {
        _ if !path.exists() => None,
        Some(status) => decided(Stage::SentBack, status),
        None => row(Stage::Open, Some(latest.number), None, latest.filed),
    }
}

fn stage(state: RequestState, waiting: Stage, approved: Stage) -> Stage {
    match state {
        RequestState::Waiting => waiting,
        RequestState::Approved => approved,
        RequestState::SentBack => Stage::SentBack,
        RequestState::Killed => Stage::Killed,
        RequestState::Expired | RequestState::Revoked => Stage::Open,
    }
}
