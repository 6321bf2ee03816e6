#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

use jiff::Timestamp;
use serde_json::json;
use vetogate_queue::{Request, SignedDecision};
use vetogate_sign::{Outcome, Proof, RequestBody};

use super::*;
use crate::inbox::feed::Update;
use crate::inbox::frame;
use crate::inbox::screen::Size;

/// An inbox with a clock of its own.
struct Bench {
    state: State,
    now: Instant,
    size: Size,
}

fn request(number: u64, session: &str, command: &str) -> Request {
    let (tool, input, directory) = ("Bash".into(), json!({"command": command}), "/app".into());
    let content = Content::Call { tool, input, directory, facts: Vec::new() };
    Request {
        number,
        shown: RequestBody {
            session: Some(session.into()),
            ..RequestBody::new("p", "claude", "runs", content)
        },
        filed: Timestamp::now(),
        expires: Timestamp::MAX,
        state: vetogate_sign::RequestState::Waiting,
        came_by_token: false,
        awaited: false,
        pending: Vec::new(),
        decided: None,
        revoked: None,
    }
}

impl Bench {
    fn with(requests: &[Request]) -> Self {
        let size = Size { width: 80, height: 24 };
        let mut bench = Self { state: State::new("ada"), now: Instant::now(), size };
        bench.list(requests);
        bench
    }

    fn list(&mut self, requests: &[Request]) {
        self.state.update(Update { requests: requests.to_vec(), ..Update::default() });
        self.draw();
    }

    fn draw(&mut self) -> String {
        frame::lines(&mut self.state, self.size, self.now).join("\n")
    }

    fn choice(&mut self, key: KeyCode) -> Option<Choice> {
        let action = self.state.press(key.into(), self.now);
        self.draw();
        match action {
            Some(Action::Decide(choice, _)) => Some(choice),
            _ => None,
        }
    }

    /// The number of the request that the key decides.
    fn press(&mut self, letter: char) -> Option<u64> {
        self.choice(KeyCode::Char(letter)).map(|choice| choice.number)
    }

    fn read_and_press(&mut self, letter: char) -> Option<u64> {
        self.now += SETTLING;
        self.press(letter)
    }
}

#[test]
fn a_request_that_has_just_appeared_is_not_decided_even_by_a_held_key() {
    let mut bench = Bench::with(&[request(1, "s", "a")]);
    for _ in 0..10 {
        assert_eq!(bench.press('a'), None);
        bench.now += SETTLING / 2;
    }
    assert_eq!(bench.read_and_press('a'), Some(1));
}

#[test]
fn a_second_press_does_not_reach_the_next_request() {
    let mut bench = Bench::with(&[request(1, "s", "a"), request(2, "s", "b")]);
    assert_eq!(bench.read_and_press('a'), Some(1));
    bench.state.decided(1, true);
    bench.draw();
    assert_eq!(bench.press('a'), None);
    assert_eq!(bench.read_and_press('a'), Some(2));
}

#[test]
fn the_cursor_stays_on_its_request_when_a_row_is_put_above_it() {
    let (first, second) = (request(1, "one", "a"), request(2, "two", "b"));
    let mut bench = Bench::with(&[first.clone(), second.clone()]);
    bench.press('j');
    bench.list(&[first, second, request(3, "one", "c")]);
    assert_eq!(bench.state.position(), Some(2));
    assert_eq!(bench.read_and_press('a'), Some(2));
}

#[test]
fn when_the_request_goes_or_changes_no_key_decides_until_another_is_chosen() {
    for replacement in [request(2, "s", "b"), request(1, "s", "swapped")] {
        let mut bench = Bench::with(&[request(1, "s", "a")]);
        bench.list(std::slice::from_ref(&replacement));
        bench.list(std::slice::from_ref(&replacement));
        assert_eq!(bench.read_and_press('a'), None);
        bench.press('j');
        assert_eq!(bench.read_and_press('a'), Some(replacement.number));
    }
}

#[test]
fn typing_goes_on_into_the_field_when_its_request_goes() {
    let mut bench = Bench::with(&[request(1, "s", "a")]);
    bench.read_and_press('f');
    bench.list(&[]);
    bench.list(&[request(2, "s", "b")]);
    assert!("just approve".chars().all(|letter| bench.read_and_press(letter).is_none()));
    assert!(bench.draw().contains("just approve"));
}

#[test]
fn a_long_request_is_approved_only_once_its_end_was_shown() {
    let mut bench = Bench::with(&[request(1, "s", &format!("{}the end", "line\n".repeat(30)))]);
    let first_page = bench.draw();
    assert!(first_page.contains("more lines") && !first_page.contains("the end"));
    assert_eq!(bench.read_and_press('s'), None);
    bench.press('G');
    assert!(bench.draw().contains("the end"));
    assert_eq!(bench.read_and_press('a'), Some(1));
}

#[test]
fn nothing_is_decided_in_a_window_too_small_to_show_it() {
    let mut bench = Bench::with(&[request(1, "s", "a")]);
    for (width, height) in [(0, 0), (20, 30), (80, 5)] {
        bench.size = Size { width, height };
        bench.draw();
        assert_eq!(bench.read_and_press('a'), None);
    }
}

#[test]
fn an_approval_for_a_time_takes_a_time_that_can_be_read() {
    let mut bench = Bench::with(&[request(1, "s", "a")]);
    assert_eq!(bench.read_and_press('t'), None);
    bench.press('?');
    assert_eq!(bench.choice(KeyCode::Enter), None);
    assert!(bench.draw().contains("such as 30m"));
    bench.choice(KeyCode::Backspace);
    let reach = Reach::For(std::time::Duration::from_hours(1));
    let reply = bench.choice(KeyCode::Enter).map(|choice| choice.reply);
    assert_eq!(reply, Some(Reply::Approve { reach, arguments: None }));
}

#[test]
fn cosigning_joins_the_approval_whose_terms_are_on_the_screen() {
    let mut begun = request(1, "s", "a");
    assert_eq!(Bench::with(std::slice::from_ref(&begun)).read_and_press('c'), None);
    let changed =
        Outcome::approve_changed(&begun.shown, json!({"command": "other"}), Timestamp::MAX);
    let claim = begun.decision(changed, None).unwrap();
    let (id, signers) = (claim.id, ["grace".to_owned()].into());
    begun.pending.push(SignedDecision { claim, signers, proof: Proof::new(id, Vec::new()) });
    let mut bench = Bench::with(&[begun]);
    bench.press('G');
    assert!(bench.draw().contains("so far by grace") && bench.draw().contains("other"));
    bench.now += SETTLING;
    assert_eq!(bench.choice(KeyCode::Char('c')).map(|it| it.reply), Some(Reply::Join(id)));
}
