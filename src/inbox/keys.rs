//! From key presses to decisions.

use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use vetogate_requests::{Choice, Reach, Reply};
use vetogate_sign::{Content, Form, Kind};
use vetogate_sys::Digest;

use super::draft::{Prompt, Purpose};
use super::editor::Editor;
use super::state::{Focus, Notice, SETTLING, State};

#[derive(Debug, PartialEq)]
pub enum Action {
    /// With the digest of what was on the screen.
    Decide(Choice, Digest),
    Pause,
    Quit,
}

impl State {
    pub fn press(&mut self, key: KeyEvent, now: Instant) -> Option<Action> {
        let is_chord = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        if is_chord && key.code == KeyCode::Char('c') {
            return Some(Action::Quit);
        }
        self.notice = Notice::None;
        let reply = match (self.prompt.take(), key.code) {
            (Some(prompt), _) => self.type_into(prompt, key),
            _ if is_chord => Ok(None),
            (None, KeyCode::Char('q')) => return Some(Action::Quit),
            (None, KeyCode::Char('p')) => return Some(Action::Pause),
            (
                None,
                KeyCode::Char(letter @ ('a' | 'c' | 'e' | 'f' | 'o' | 'r' | 's' | 't' | 'x')),
            ) => self.decide(letter, now),
            (None, code) => {
                self.navigate(code);
                Ok(None)
            }
        };
        let reply = reply.map_err(|why| self.notice = Notice::Problem(why)).ok()??;
        let Focus { request, digest, draft, .. } = self.focus.as_ref()?;
        let choice = Choice { number: request.number, reply, feedback: draft.feedback.clone() };
        Some(Action::Decide(choice, *digest))
    }

    /// Pasted text is never a row of commands.
    pub fn paste(&mut self, text: &str) {
        if let Some(prompt) = &mut self.prompt {
            prompt.editor.before += &text.replace("\r\n", "\n").replace('\r', "\n");
        }
    }

    fn navigate(&mut self, code: KeyCode) {
        let at = self.position();
        match (code, &mut self.focus) {
            (KeyCode::Down | KeyCode::Char('j'), _) => self.select(at.map_or(0, |at| at + 1)),
            (KeyCode::Up | KeyCode::Char('k'), _) => self.select(at.unwrap_or(0).saturating_sub(1)),
            (KeyCode::PageDown | KeyCode::Char(' '), Some(focus)) => focus.top += focus.page,
            (KeyCode::PageUp | KeyCode::Char('b'), Some(focus)) => {
                focus.top = focus.top.saturating_sub(focus.page);
            }
            (KeyCode::Home | KeyCode::Char('g'), Some(focus)) => focus.top = 0,
            (KeyCode::End | KeyCode::Char('G'), Some(focus)) => focus.top = usize::MAX / 2,
            (KeyCode::Esc, Some(focus)) => (focus.draft, focus.rows) = Default::default(),
            _ => {}
        }
    }

    fn decide(&mut self, letter: char, now: Instant) -> Result<Option<Reply>, String> {
        let focus = self.focus.as_mut().ok_or("No request is chosen.")?;
        if focus.since.is_none_or(|since| now < since + SETTLING) {
            // The wait starts again, so a key that is held down never gets through.
            focus.since = focus.since.map(|_| now);
            let number = focus.request.number;
            return Err(format!(
                "Request {number} has only just appeared. Read it, then press again."
            ));
        }
        if matches!(letter, 'a' | 'c' | 's' | 't') && !focus.is_read {
            (focus.top, focus.since) = (focus.top + focus.page, Some(now));
            return Err("There is more to this request. See the end of it first.".to_owned());
        }
        let Focus { request, draft, .. } = &*focus;
        self.prompt = match (letter, &request.shown.content) {
            ('r', _) => return Ok(Some(Reply::SendBack)),
            ('f', _) => {
                Some(Prompt::new(Purpose::Feedback, draft.feedback.as_deref().unwrap_or("")))
            }
            ('c', _) => return Ok(request.pending.first().map(|it| Reply::Join(it.claim.id))),
            ('a', content @ Content::Questions { .. }) => draft.next_question(content),
            ('a', content)
                if content.kind().rules().needs_reason
                    && draft.feedback.is_none()
                    && request.pending.is_empty() =>
            {
                Some(Prompt::new(Purpose::Reason, ""))
            }
            ('o', Content::Document { kind: Kind::Plan, .. }) => {
                Some(Prompt::new(Purpose::Overturn, ""))
            }
            ('a', _) => return Ok(Some(draft.approval(Reach::Once))),
            ('x', Content::Call { .. }) => return Ok(Some(Reply::Kill)),
            ('x', Content::Document { kind: Kind::Draft | Kind::Release, .. }) => {
                return Ok(Some(Reply::Kill));
            }
            ('s', Content::Call { .. }) => return Ok(Some(draft.approval(Reach::Session))),
            ('t', Content::Call { .. }) => Some(Prompt::new(Purpose::Time, "1h")),
            ('e', Content::Call { input, .. }) => {
                Some(Prompt::arguments(draft.arguments.as_ref().unwrap_or(input)))
            }
            _ => None,
        };
        Ok(None)
    }

    /// A field keeps the keyboard even if its request goes, or the typing would become commands.
    fn type_into(&mut self, mut prompt: Prompt, key: KeyEvent) -> Result<Option<Reply>, String> {
        let form = match &prompt.purpose {
            Purpose::Answer(question) => question.form.clone(),
            _ => Form::Text,
        };
        match (key.code, form) {
            (KeyCode::Esc, _) => {
                self.focus.iter_mut().for_each(|focus| focus.draft.answers.clear());
                return Ok(None);
            }
            (KeyCode::Enter, _) => return self.finish(prompt),
            (KeyCode::Down | KeyCode::Tab, Form::Choice { options }) => {
                prompt.editor = following(options.iter(), &prompt.editor);
            }
            (KeyCode::Up | KeyCode::BackTab, Form::Choice { options }) => {
                prompt.editor = following(options.iter().rev(), &prompt.editor);
            }
            _ => prompt.editor.press(key),
        }
        self.prompt = Some(prompt);
        Ok(None)
    }

    fn finish(&mut self, prompt: Prompt) -> Result<Option<Reply>, String> {
        let focus = self.focus.as_mut().ok_or("That request is no longer as it was shown.")?;
        let content = &focus.request.shown.content;
        let taken = focus.draft.take(&prompt, content);
        match (&taken, &prompt.purpose) {
            (Err(_), _) => self.prompt = Some(prompt),
            (Ok(None), Purpose::Answer(_)) => self.prompt = focus.draft.next_question(content),
            // What was typed is shown at the end of the request.
            (Ok(None), _) if focus.is_read => (focus.rows, focus.top) = (None, usize::MAX / 2),
            _ => focus.rows = None,
        }
        taken
    }
}

/// The option after the one in the field, or the first.
fn following<'a>(options: impl Iterator<Item = &'a String> + Clone, field: &Editor) -> Editor {
    let (first, text) = (options.clone().next(), field.text());
    let next = options.skip_while(|option| **option != text).nth(1).or(first);
    Editor::holding(next.map_or("", String::as_str))
}

#[cfg(test)]
mod tests;
