//! A project whose inbox is on another machine never falls back to the queue on this one, and
//! believes nothing that its server says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use vetogate_authority::items::Submission;
use vetogate_authority::{
    DecisionStatus, RemoteInbox, RemoteState, RequestSummary, SyncError, SyncQuery,
};
use vetogate_requests::remote::{Remote, RemoteError};
use vetogate_requests::{Error, Result};
use vetogate_sign::{Kind, Outcome, RequestState};
use vetogate_sys::Id;
use vetogate_test_machine::{ADA, DAMAGES, EVE, push, release};

use crate::support::Inbox;

/// A server on loopback. It gives every request the same answer, and hangs up while it has none.
#[derive(Default)]
struct Server(Arc<Mutex<Option<Value>>>);

impl Server {
    fn of(inbox: &Inbox) -> Self {
        let (server, listener) = (Self::default(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let (answer, listener) = (server.0.clone(), listener.unwrap());
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let remote = Remote::new(vec![url], "vgt_0123abcd").unwrap();
        remote.save(&inbox.system(), &inbox.accepted().name).unwrap();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer.lock().unwrap().iter().for_each(|answer| respond(&stream, answer));
            }
        });
        server
    }

    fn says(&self, answer: Value) {
        *self.0.lock().unwrap() = Some(answer);
    }

    fn lists(&self, reports: Value, vetoes: Value) {
        self.says(json!({"paused": false, "requests": reports, "vetoes": vetoes}));
    }
}

fn respond(mut stream: &TcpStream, answer: &Value) {
    let mut reader = BufReader::new(stream);
    let head = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let length = |line: String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let length = head.filter_map(length).last().unwrap_or(0);
    reader.read_exact(&mut vec![0; length]).unwrap();
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{answer}").unwrap();
}

fn sync(inbox: &Inbox, requests: &[u64]) -> Result<Vec<Id>, SyncError> {
    let (project, requests) = (inbox.accepted().name, requests.to_vec());
    inbox.requests().sync(&SyncQuery { project, session: None, content: None, requests })
}

/// Asserts that each way to the inbox fails, and returns why.
#[track_caller]
fn failures(inbox: &Inbox) -> Vec<Error> {
    let (requests, shown) = (inbox.requests(), push(inbox, "main"));
    let post = release(inbox, Kind::Release, "post.md", "1").into();
    let submission = Submission { number: 1, filed: inbox.clock.now(), shown: post };
    let results = [
        requests.file(&shown).map(drop),
        inbox.filing().file(&shown, Duration::ZERO, |_| ()).map(drop),
        inbox.poll(1, &shown).map(drop),
        requests.item(&inbox.authority(), "post.md", &[submission]).map(drop),
    ];
    assert!(sync(inbox, &[]).is_err());
    assert!(!inbox.system().state.queue().exists(), "the queue on this machine was opened");
    results.into_iter().map(Result::unwrap_err).collect()
}

#[test]
fn a_server_that_is_down_or_talks_nonsense_is_an_error() {
    let inbox = Inbox::new("");
    let is_unreachable = |it: &Error| matches!(it, Error::Remote(RemoteError::Unreachable(_)));
    let server = Server::of(&inbox);
    assert!(failures(&inbox).iter().all(is_unreachable));
    server.says(json!("ok"));
    assert!(failures(&inbox).iter().all(is_unreachable));
}

#[test]
fn a_settings_file_that_is_damaged_or_lost_is_an_error_until_a_person_removes_the_remote() {
    let inbox = Inbox::new("");
    let (system, project) = (inbox.system(), inbox.accepted().name);
    Server::of(&inbox).says(json!({"number": 7, "state": "waiting"}));
    assert_eq!(inbox.file_push("main"), 7);
    let file = system.state.remote(&project);
    DAMAGES[1](&file);
    assert!(failures(&inbox).iter().all(|it| matches!(it, Error::File(_))));
    DAMAGES[2](&file);
    assert!(failures(&inbox).iter().all(|it| matches!(it, Error::Remote(RemoteError::Lost))));

    assert!(Remote::forget(&system, &project).unwrap());
    assert_eq!(inbox.file_push("main"), 1);
}

#[test]
fn only_a_signers_approval_of_what_was_filed_is_taken_from_a_server() {
    let inbox = Inbox::new("");
    let (server, shown, other) = (Server::of(&inbox), push(&inbox, "main"), push(&inbox, "other"));
    server.says(json!({"number": 1, "state": "approved"}));
    assert_eq!(inbox.poll(inbox.file(&shown), &shown).unwrap().state, RequestState::Waiting);
    for (about, by) in [(&shown, &EVE), (&other, &ADA)] {
        server.says(json!(inbox.sign(about, inbox.yes(about), &[by]).report()));
        assert!(matches!(inbox.poll(1, &shown), Err(Error::Refused(_))));
    }
    assert!(inbox.in_force().is_empty());
    server.says(json!(inbox.sign(&shown, inbox.yes(&shown), &[&ADA]).report()));
    assert_eq!(inbox.poll(1, &shown).unwrap().status, DecisionStatus::InForce);
}

#[test]
fn a_sync_brings_an_approval_and_later_its_revocation() {
    let inbox = Inbox::new("");
    let (server, shown) = (Server::of(&inbox), push(&inbox, "main"));
    let approved = inbox.sign(&shown, inbox.yes(&shown), &[&ADA]);
    server.says(json!({"number": 1, "state": "waiting"}));
    inbox.file(&shown);
    server.lists(json!([approved.report()]), json!([]));
    assert_eq!((sync(&inbox, &[1]), inbox.in_force()), (Ok(vec![approved.id()]), vec![1]));
    server.lists(json!([inbox.revocation(&approved, &ADA).report()]), json!([]));
    assert_eq!((sync(&inbox, &[1]), inbox.in_force()), (Ok(vec![]), vec![]));
}

#[test]
fn a_sync_brings_the_pause_and_a_signers_kill_and_no_approval_that_was_not_asked_for() {
    let inbox = Inbox::new("");
    let (server, shown) = (Server::of(&inbox), push(&inbox, "main"));
    let kill = || Outcome::kill(&shown);
    let all = [(kill(), &EVE), (inbox.yes(&shown), &ADA), (kill(), &ADA)];
    let all = all.map(|(outcome, by)| inbox.sign(&shown, outcome, &[by]));
    let vetoes =
        all.each_ref().map(|it| json!({"request": RequestSummary::of(&shown), "proof": it.proof}));
    let is_paused = || RemoteState::is_paused(&inbox.system(), &inbox.accepted().name);
    server.says(json!({"paused": true, "requests": [all[1].report()], "vetoes": vetoes}));
    sync(&inbox, &[]).unwrap();
    assert_eq!((is_paused(), inbox.in_force()), (true, vec![3]));
    server.lists(json!([]), json!([]));
    sync(&inbox, &[]).unwrap();
    assert_eq!((is_paused(), inbox.in_force()), (false, vec![3]));
}
