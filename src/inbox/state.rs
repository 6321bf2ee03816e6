//! What the inbox has on show, and whether a key press can be meant for it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use vetogate_queue::Request;
use vetogate_requests::layout::Block;
use vetogate_requests::terms;
use vetogate_sys::Digest;

use super::draft::{Draft, Prompt};
use super::feed::Update;
use crate::view::{self, TerminalLine};

/// Nobody has read a request that has been on the screen for less than this.
pub const SETTLING: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct State {
    pub signer: String,
    /// In threads by agent session, oldest first.
    pub requests: Vec<Request>,
    pub titles: HashMap<String, String>,
    pub unreadable: usize,
    pub paused: bool,
    pub focus: Option<Focus>,
    pub prompt: Option<Prompt>,
    pub notice: Notice,
    /// A listing that was already under way may still hold these.
    decided: HashSet<u64>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Notice {
    #[default]
    None,
    Done(String),
    Problem(String),
}

/// The request under the cursor. The cursor holds on to its number, never to its row.
pub struct Focus {
    pub request: Request,
    pub digest: Digest,
    pub draft: Draft,
    /// The first row on show, and how many there is room for.
    pub top: usize,
    pub page: usize,
    /// When it was first drawn, or a key was last pressed too early.
    pub since: Option<Instant>,
    pub is_read: bool,
    /// The wrapped rows, with the width that they are for.
    pub rows: Option<(usize, Vec<String>)>,
}

impl Focus {
    fn on(request: &Request) -> Self {
        Self {
            request: request.clone(),
            digest: request.shown.digest(),
            draft: Draft::default(),
            top: 0,
            page: 0,
            since: None,
            is_read: false,
            rows: None,
        }
    }

    pub fn lines(&self) -> Vec<TerminalLine> {
        let mut lines = view::signed_lines(&self.request.shown);
        for ruling in self.request.pending.iter().take(1) {
            let names = Vec::from_iter(ruling.signers.iter().cloned()).join(", ");
            let begun = Block::text(&format!("Signed so far by {names}"), &terms(&ruling.claim));
            lines.extend(view::lines(&begun));
            lines.extend(ruling.claim.reason.iter().map(|it| TerminalLine::detail("Feedback", it)));
        }
        lines.extend(self.draft.blocks().iter().flat_map(view::lines));
        lines
    }
}

pub fn thread(request: &Request) -> (&str, Option<&str>, &str) {
    (&request.shown.project, request.shown.session.as_deref(), &request.shown.actor)
}

impl State {
    pub fn new(signer: &str) -> Self {
        Self { signer: signer.to_owned(), ..Self::default() }
    }

    pub fn update(&mut self, Update { mut requests, titles, unreadable }: Update) {
        requests.retain(|request| !self.decided.contains(&request.number));
        requests.sort_by_key(|request| request.number);
        let mut oldest = HashMap::new();
        let places =
            requests.iter().map(|it| (it.number, *oldest.entry(thread(it)).or_insert(it.number)));
        let places: HashMap<_, _> = places.collect();
        requests.sort_by_key(|request| places.get(&request.number).copied());
        let was_empty = self.requests.is_empty();
        (self.requests, self.titles, self.unreadable) = (requests, titles, unreadable);

        let Some(focus) = &self.focus else {
            if was_empty && self.prompt.is_none() {
                self.select(0);
            }
            return;
        };
        let (number, begun) =
            (focus.request.number, |it: &Request| it.pending.first().map(|it| it.claim.clone()));
        match self.requests.iter().find(|request| request.number == number) {
            Some(now)
                if now.shown == focus.request.shown && begun(now) == begun(&focus.request) => {}
            // The cursor stays on nothing, so a key that was meant for it decides nothing.
            gone => {
                let what = if gone.is_some() {
                    "has changed"
                } else {
                    "was decided elsewhere, or has expired"
                };
                self.notice = Notice::Problem(format!("Request {number} {what}."));
                self.focus = None;
            }
        }
    }

    pub fn position(&self) -> Option<usize> {
        let number = self.focus.as_ref()?.request.number;
        self.requests.iter().position(|request| request.number == number)
    }

    pub fn select(&mut self, index: usize) {
        let index = index.min(self.requests.len().saturating_sub(1));
        if self.position() != Some(index) {
            self.focus = self.requests.get(index).map(Focus::on);
        }
    }

    /// After this person's signature. `is_over` unless the request waits for another.
    pub fn decided(&mut self, number: u64, is_over: bool) {
        let index = self.position().unwrap_or(0);
        self.focus = None;
        if is_over {
            self.decided.insert(number);
            self.requests.retain(|request| request.number != number);
            self.select(index);
        }
    }
}
