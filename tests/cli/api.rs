//! The HTTP API, and several servers on one database.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::thread::scope;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use vetogate_queue::{BlockingQueue, Location};
use vetogate_requests::remote::Remote;
use vetogate_sign::{Content, RequestBody, RequestState};
use vetogate_sys::Id;
use vetogate_test_database::Database;

use crate::support::mock::{Daemon, eventually, free_port, http};
use crate::support::servers::{Server, load_test, push, token};
use crate::support::{VETOGATE, World};

impl World {
    pub fn sqlite(&self) -> Location {
        Location::Sqlite(self.system().state.queue())
    }

    /// A server on this home's own queue, and that queue.
    pub fn relay(&self) -> (Server, BlockingQueue) {
        (
            Server::start(&self.home, &self.sqlite(), 0),
            BlockingQueue::open(&self.sqlite(), &vetogate_sys::Clock::real()).unwrap(),
        )
    }
}

fn submit(server: &Server, token: &str, shown: &RequestBody) -> u16 {
    let body = json!({"shown": shown, "expires_in": u64::MAX}).to_string();
    http(&format!("{}/api/v1/requests", server.url), token, Some(&body)).0
}

fn look(server: &Server, token: &str, rest: &str) -> (u16, String) {
    http(&format!("{}/api/v1/requests/{rest}", server.url), token, None)
}

#[test]
fn a_token_files_for_its_project_and_sees_only_its_own_requests() {
    let world = World::new();
    let (server, queue) = world.relay();
    let (own, other) = (token(&queue, "own", "shop"), token(&queue, "other", "shop"));
    assert_eq!([(); 2].map(|()| submit(&server, &own, &push("shop", 0))), [201, 200]);
    assert_eq!(look(&server, &own, "1").1, r#"{"number":1,"state":"waiting","proof":null}"#);
    assert_eq!(look(&server, &other, "1"), (404, r#"{"error":"there is no request 1"}"#.into()));
    for stranger in ["", "vgt_00"] {
        assert_eq!(look(&server, stranger, "1").0, 401);
        assert_eq!(submit(&server, stranger, &push("shop", 1)), 401);
    }
    assert_eq!(submit(&server, &own, &push("bank", 0)), 403);
    let resume =
        RequestBody::new("shop", "x", "resumes", Content::Resume { pause: Id::random().unwrap() });
    assert_eq!(submit(&server, &own, &resume), 403);
    for page in ["/", "/history", "/requests/1"] {
        assert!(!http(&format!("{}{page}", server.url), &own, None).1.contains("pushes 3 commits"));
    }
}

#[test]
fn a_malformed_or_oversized_body_is_refused_and_files_nothing() {
    let world = World::new();
    let (server, queue) = world.relay();
    let (token, url) = (token(&queue, "ci", "shop"), format!("{}/api/v1/requests", server.url));
    for (body, status) in
        [("".into(), 400), ("[".repeat(9999), 400), (" ".repeat((4 << 20) + 1), 413)]
    {
        assert_eq!(http(&url, &token, Some(&body)).0, status);
    }
    assert!(queue.waiting(None).unwrap().requests.is_empty());
}

#[test]
fn a_token_is_stored_hashed_and_stops_working_when_revoked() {
    let world = World::new();
    let (server, _) = world.relay();
    let card = json!({"version": 1, "project": "shop", "title": "Shop", "signers": []});
    world.write("card.json", &format!("\u{feff}{card}\r\n"));
    let made = world.vetogate(&["token", "create", "ci", "--card", "card.json"]).succeeded();
    let token = made.stdout.trim();
    assert_eq!(submit(&server, token, &push("shop", 0)), 201);
    for file in fs::read_dir(world.system().state.path()).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(token));
    }
    world.vetogate(&["token", "revoke", "ci"]).succeeded();
    assert_eq!(look(&server, token, "1").0, 401);
    assert!(world.vetogate(&["token", "list", "--json"]).json()[0]["revoked"].is_string());
}

#[test]
#[ignore = "slow"]
fn a_stopping_server_releases_its_waiters_and_an_agent_finds_it_again() {
    let (world, port) = (World::new(), free_port());
    let mut server = Server::start(&world.home, &world.sqlite(), port);
    let queue = BlockingQueue::open(&world.sqlite(), &vetogate_sys::Clock::real()).unwrap();
    let token = token(&queue, "ci", "shop");
    let submission = json!({"shown": push("shop", 0), "expires_in": 5}).to_string();
    http(&format!("{}/api/v1/requests", server.url), &token, Some(&submission));
    assert_eq!(submit(&server, &token, &push("shop", 1)), 201);
    let remote = Remote::new(vec![server.url.parse().unwrap()], &token).unwrap();
    let agent = std::thread::spawn(move || remote.wait(1, Duration::from_secs(60)));
    scope(|scope| {
        let held = scope.spawn(|| look(&server, &token, "2?wait=50"));
        eventually(|| queue.get(2).unwrap().awaited.then_some(()));
        server.signal(Signal::TERM);
        assert_eq!(held.join().unwrap().0, 503);
    });
    assert!(server.process.wait().unwrap().success());
    let _again = Server::start(&world.home, &world.sqlite(), port);
    assert_eq!(agent.join().unwrap().unwrap().state, RequestState::Expired);
}

#[test]
#[ignore = "slow"]
fn waits_past_the_limit_are_refused_and_leave_room_for_other_calls() {
    let (world, port) = (World::new(), free_port());
    let token = token(
        &BlockingQueue::open(&world.sqlite(), &vetogate_sys::Clock::real()).unwrap(),
        "ci",
        "shop",
    );
    // Three quarters of the files go to waits.
    let serve = format!("ulimit -n 256 && exec \"$0\" serve --listen 127.0.0.1:{port}");
    let _server = Daemon::start(world.command("sh").args(["-c", &serve, VETOGATE]), port);
    let url = format!("http://127.0.0.1:{port}/api/v1/requests");
    let submission = json!({"shown": push("shop", 0), "expires_in": 600}).to_string();
    assert_eq!(http(&url, &token, Some(&submission)).0, 201);
    let hold = || {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        let headers = format!("Host: localhost\r\nAuthorization: Bearer {token}");
        write!(stream, "GET /api/v1/requests/1?wait=50 HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        stream
    };
    let status = |query| http(&format!("{url}/1{query}"), &token, None).0;
    let mut held: Vec<_> = std::iter::repeat_with(hold).take(192).collect();
    eventually(|| {
        // The last probe may have taken a place from one of them.
        held.push(hold());
        (status("?wait=1") == 429).then_some(())
    });
    assert_eq!(status(""), 200);
    drop(held);
    eventually(|| (status("?wait=1") == 200).then_some(()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_is_healthy_only_while_its_database_answers() {
    let (world, database) = (World::new(), Database::postgres());
    let server = Server::start(&world.home, &database.location, 0);
    let health = || http(&format!("{}/health", server.url), "", None).0;
    assert_eq!(health(), 200);
    drop(database);
    assert_eq!(health(), 503);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn killing_one_of_two_servers_loses_no_request_and_decides_none_twice() {
    let (world, database) = (World::new(), Database::postgres());
    let servers = [(); 2].map(|()| Server::start(&world.home, &database.location, 0));
    let heard = load_test(&database.location, &servers, 60, || servers[0].signal(Signal::KILL));
    assert_eq!(heard.len(), 60);
}
