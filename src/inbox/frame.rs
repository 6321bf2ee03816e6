//! The rows of the screen: a title, the list, the chosen request, and the keys.

use std::time::Instant;

use anstyle::Style;
use vetogate_queue::Request;
use vetogate_sign::{Content, Kind};
use vetogate_text::escape;

use super::draft::{Prompt, Purpose};
use super::screen::Size;
use super::state::{Focus, Notice, State, thread};
use super::wrap::{self, fitted};
use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::view::age;

const SMALLEST: Size = Size { width: 40, height: 16 };
const MOST_FIELD_ROWS: usize = 3;
const CURSOR: char = '▏';

/// Also notes in the state what has been shown, and since when.
pub fn lines(state: &mut State, Size { width, height }: Size, now: Instant) -> Vec<String> {
    if width < SMALLEST.width || height < SMALLEST.height {
        state.focus.iter_mut().for_each(|focus| focus.since = None);
        let mut rows = wrap::rows("Make the window larger, or press q.", width);
        rows.resize(height, String::new());
        return rows;
    }
    // A column is kept free on each side.
    let room = width - 2;
    let mut foot = notice(&state.notice, room);
    foot.extend(state.prompt.iter().flat_map(|prompt| field(prompt, room)));
    foot.extend(hints(state, room));
    let mut rows = vec![title(state, room)];
    rows.extend(list(state, room, height / 4));
    let page = height.saturating_sub(rows.len() + foot.len() + 2);
    let (heading, more) = match &mut state.focus {
        Some(focus) => {
            (format!("Request {}", focus.request.number), Some(request(focus, room, page, now)))
        }
        None => (String::new(), None),
    };
    let (mut body, position) = more.unwrap_or_else(|| (idle(state, room), String::new()));
    body.resize(page, String::new());
    rows.push(rule(&heading, BOLD, room));
    rows.extend(body);
    rows.push(rule(&position, WARN, room));
    rows.extend(foot);
    rows.truncate(height);
    rows.into_iter().map(|row| format!(" {}", coloured(row))).collect()
}

fn coloured(row: String) -> String {
    match anstream::AutoStream::choice(&std::io::stdout()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(&row).to_string(),
        _ => row,
    }
}

fn title(state: &State, room: usize) -> String {
    let mut left = format!("Vetogate · {} waiting", state.requests.len());
    if state.unreadable > 0 {
        left += &format!(" · {} unreadable", state.unreadable);
    }
    let paused = if state.paused { " · PAUSED" } else { "" };
    let right = format!("signing as {}", escape(&state.signer));
    let rest = room.saturating_sub(wrap::width(&left) + wrap::width(paused));
    let right = if wrap::width(&right) < rest { format!("{right:>rest$}") } else { String::new() };
    paint(BOLD, left) + &paint(BAD, paused) + &paint(DIM, right)
}

fn rule(label: &str, style: Style, room: usize) -> String {
    let label = if label.is_empty() { String::new() } else { format!(" {label} ") };
    let rest = "─".repeat(room.saturating_sub(2 + wrap::width(&label)));
    paint(DIM, "──") + &paint(style, label) + &paint(DIM, rest)
}

/// At most `most` rows of the list, around the cursor.
fn list(state: &State, room: usize, most: usize) -> Vec<String> {
    let (chosen, mut rows, mut cursor, mut last) = (state.position(), Vec::new(), 0, None);
    for (index, request) in state.requests.iter().enumerate() {
        if last.replace(thread(request)) != Some(thread(request)) {
            rows.push((request, None));
        }
        if chosen == Some(index) {
            cursor = rows.len();
        }
        rows.push((request, Some(chosen == Some(index))));
    }
    let top = cursor.saturating_sub(most / 2).min(rows.len().saturating_sub(most));
    let row = |(request, is_chosen): (&Request, Option<bool>)| match is_chosen {
        Some(is_chosen) => entry(request, is_chosen, room),
        None => {
            let (project, session, actor) = thread(request);
            let project = state.titles.get(project).map_or(project, String::as_str);
            let session = session.map(|id| format!(" · session {id:.13}")).unwrap_or_default();
            paint(DIM, fitted(&escape(&format!("{project} · {actor}{session}")), room))
        }
    };
    rows.into_iter().skip(top).take(most).map(row).collect()
}

fn entry(request: &Request, is_chosen: bool, room: usize) -> String {
    let left = format!("{} {:>3}  ", if is_chosen { '▸' } else { ' ' }, request.number);
    let right = format!(
        " {} {:>3} ",
        if request.awaited { "● held" } else { "      " },
        age(request.filed)
    );
    let room = room.saturating_sub(wrap::width(&left) + wrap::width(&right));
    let consequence: String = request.shown.consequence.chars().take(room + 1).collect();
    let text = left + &fitted(&escape(&consequence), room) + &right;
    if is_chosen { paint(Style::new().invert(), text) } else { text }
}

/// The rows on show, and what is to be said about the rest.
fn request(focus: &mut Focus, room: usize, page: usize, now: Instant) -> (Vec<String>, String) {
    let rows = match focus.rows.take() {
        Some((width, rows)) if width == room => rows,
        _ => focus.lines().iter().flat_map(|line| wrap::line(line, room)).collect(),
    };
    let top = focus.top.min(rows.len().saturating_sub(page));
    let below = rows.len().saturating_sub(top + page);
    let shown = rows.iter().skip(top).take(page).cloned().collect();
    (focus.top, focus.page, focus.rows) = (top, page, Some((room, rows)));
    focus.is_read |= below == 0 && page > 0;
    focus.since.get_or_insert(now);
    let position = match (top, below) {
        (0, 0) => String::new(),
        (above, 0) => format!("↑ {above} more lines: b"),
        (_, below) => format!("↓ {below} more lines: space, or G"),
    };
    (shown, position)
}

fn idle(state: &State, room: usize) -> Vec<String> {
    let text = match state.requests.is_empty() {
        true => "Nothing waits. While this is open, agents ask here.",
        false => "Choose a request with ↑ and ↓.",
    };
    let rows = wrap::rows(text, room).into_iter().map(|row| paint(DIM, row));
    std::iter::once(String::new()).chain(rows).collect()
}

fn notice(notice: &Notice, room: usize) -> Vec<String> {
    let (style, text) = match notice {
        Notice::None => (DIM, ""),
        Notice::Done(text) => (GOOD, text.as_str()),
        Notice::Problem(text) => (BAD, text.as_str()),
    };
    wrap::rows(&escape(text), room).into_iter().take(3).map(|row| paint(style, row)).collect()
}

fn field(prompt: &Prompt, room: usize) -> Vec<String> {
    let before = format!("{}{CURSOR}", escape(&prompt.editor.before));
    let cursor = wrap::rows(&before, room - 2).len();
    let rows = wrap::rows(&(before + &escape(&prompt.editor.after)), room - 2);
    let top = (cursor + 1).min(rows.len()).saturating_sub(MOST_FIELD_ROWS);
    let rows = rows.into_iter().skip(top).take(MOST_FIELD_ROWS).map(|row| paint(GOOD, "> ") + &row);
    std::iter::once(paint(BOLD, fitted(&escape(&prompt.title()), room))).chain(rows).collect()
}

fn hints(state: &State, room: usize) -> Vec<String> {
    let request = state.focus.as_ref().map(|focus| &focus.request);
    let mut keys =
        match (state.prompt.as_ref().map(|it| &it.purpose), request.map(|it| &it.shown.content)) {
            (Some(Purpose::Answer(question)), _) => {
                let is_choice = matches!(question.form, vetogate_sign::Form::Choice { .. });
                let choose = is_choice.then_some(("↑↓", "choose"));
                choose.into_iter().chain([("enter", "answer"), ("esc", "cancel")]).collect()
            }
            (Some(Purpose::Time | Purpose::Reason), _) => {
                vec![("enter", "approve"), ("esc", "cancel")]
            }
            (Some(_), _) => vec![("enter", "keep"), ("esc", "cancel")],
            (None, Some(Content::Call { .. })) => vec![
                ("a", "approve"),
                ("r", "reject"),
                ("x", "kill"),
                ("f", "feedback"),
                ("e", "edit"),
                ("s", "for this session"),
                ("t", "for a time"),
            ],
            (None, Some(Content::Questions { .. })) => {
                vec![("a", "answer"), ("r", "reject"), ("f", "feedback")]
            }
            (None, Some(Content::Document { kind: Kind::Draft | Kind::Release, .. })) => {
                vec![("a", "approve"), ("r", "send back"), ("x", "kill"), ("f", "feedback")]
            }
            (None, Some(Content::Document { kind: Kind::Plan, .. })) => {
                vec![("a", "sign"), ("o", "overturn an answer"), ("r", "reject"), ("f", "feedback")]
            }
            (None, Some(_)) => vec![("a", "approve"), ("r", "reject"), ("f", "feedback")],
            (None, None) => Vec::new(),
        };
    if state.prompt.is_none() {
        keys.extend(request.filter(|it| !it.pending.is_empty()).map(|_| ("c", "co-sign")));
        keys.extend([
            ("↑↓", "move"),
            ("p", if state.paused { "resume" } else { "pause" }),
            ("q", "quit"),
        ]);
    }
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for (key, meaning) in keys {
        let needs = wrap::width(key) + 1 + meaning.len();
        if used + needs > room {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        row += &format!("{} {}  ", paint(BOLD, key), paint(DIM, meaning));
        used += needs + 2;
    }
    rows.push(row);
    rows
}
