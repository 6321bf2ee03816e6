//! The live inbox at the terminal.
//!
//! [`state`] holds what is on show, [`keys`] turns key presses into decisions and [`frame`] lays
//! out the lines. None of them does I/O, which is left to this file and to [`screen`].

mod draft;
mod editor;
mod feed;
mod frame;
mod keys;
mod screen;
mod state;
mod wrap;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossterm::event::{self, Event, KeyEventKind};
use vetogate_authority::Pause;
use vetogate_authority::decisions::RecordOrigin;
use vetogate_gate::Presence;
use vetogate_requests::{Choice, Reply, Requests};
use vetogate_sign::private::SigningKey;
use vetogate_sys::{Digest, System};

use keys::Action;
use screen::Screen;
use state::{Notice, State};

/// How long the keyboard is watched between looks at the queue.
const TICK: Duration = Duration::from_millis(50);

pub struct Inbox {
    pub system: System,
    pub requests: Requests,
    pub key: SigningKey,
    pub signer: String,
}

impl Inbox {
    pub fn run(&self) -> Result<()> {
        // While this is held, hooks send their questions here.
        let _open = Presence::new(&self.system).open_inbox()?;
        let updates = feed::start(self.requests.clone());
        let mut screen = Screen::enter()?;
        let mut state = State::new(&self.signer);
        loop {
            for update in updates.try_iter() {
                match update {
                    Ok(update) => state.update(update),
                    Err(error) => state.notice = Notice::Problem(error.to_string()),
                }
            }
            state.paused = Pause::is_on(&self.system);
            screen.draw(frame::lines(&mut state, screen.size()?, Instant::now()))?;
            if !event::poll(TICK)? {
                continue;
            }
            let action = match event::read()? {
                Event::Key(key) if key.kind == KeyEventKind::Press => {
                    state.press(key, Instant::now())
                }
                Event::Paste(text) => {
                    state.paste(&text);
                    None
                }
                Event::Resize(..) => {
                    screen.forget();
                    None
                }
                _ => None,
            };
            let done = match action {
                None => continue,
                Some(Action::Quit) => return Ok(()),
                Some(Action::Pause) => self.pause().map(Notice::Done),
                Some(Action::Decide(choice, seen)) => {
                    let decided = self.decide(&choice, seen, &mut screen);
                    decided.map(|(notice, is_over)| {
                        state.decided(choice.number, is_over);
                        notice
                    })
                }
            };
            state.notice = done.unwrap_or_else(|error| Notice::Problem(format!("{error:#}")));
        }
    }

    fn pause(&self) -> Result<String> {
        if let Some(number) = self.requests.request_resume()? {
            return Ok(format!("Approve request {number} to resume."));
        }
        Pause::begin(&self.system, &self.signer)?;
        Ok("Paused: every agent is denied all but reads.".to_owned())
    }

    /// Returns what happened, and whether the request has stopped waiting.
    fn decide(&self, choice: &Choice, seen: Digest, screen: &mut Screen) -> Result<(Notice, bool)> {
        let number = choice.number;
        let statement = self.requests.draft(std::slice::from_ref(choice))?;
        ensure!(
            statement.claims().iter().all(|claim| claim.shown == seen),
            "request {number} has changed since it was shown, so nothing was signed"
        );
        let signed = match self.key.needs_touch() {
            true => screen.set_aside(|| self.key.sign(statement))??,
            false => self.key.sign(statement)?,
        };
        let requests = self.requests.submit(&signed)?;
        let is_over = requests.iter().all(|request| request.latest_decision().is_some());
        let words = match choice.reply {
            _ if !is_over => format!("Signed request {number}. It waits for another signer."),
            Reply::SendBack => format!("Sent back request {number}."),
            Reply::Kill => format!("Killed request {number}."),
            Reply::Answer(_) => format!("Answered request {number}."),
            _ => format!("Approved request {number}."),
        };
        let trouble = requests.iter().find_map(|it| {
            RecordOrigin::trouble(&self.system, &it.shown, it.latest_decision()?.claim.id)
        });
        let notice = match trouble {
            Some(trouble) => Notice::Problem(format!("{words} {trouble}")),
            None => Notice::Done(words),
        };
        Ok((notice, is_over))
    }
}
