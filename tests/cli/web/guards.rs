//! What the server refuses.

use serde_json::{Value, json};
use vetogate_test_database::Database;

use super::{Inbox, Process, file, verdict};
use crate::support::{VETOGATE, World};

#[test]
fn other_hosts_other_origins_large_bodies_and_floods_are_refused() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let (status, shell) = inbox.http("GET /", &[], "");
    assert!(status == 200 && shell.contains("content-security-policy: default-src 'none'"));
    assert_eq!(inbox.http("GET /", &["Host: rebound.example"], "").0, 421);
    assert_eq!(inbox.http("POST /web/pass", &["Origin: http://localhost:1"], "").0, 403);
    assert_eq!(inbox.http("POST /web/submit", &["Content-Length: 40000000"], "").0, 413);
    assert_eq!(inbox.http("POST /web/session", &[], &" ".repeat(20_000)).0, 413);
    for route in ["GET /web/waiting", "POST /web/pass"] {
        assert!((0..2000).any(|_| inbox.http(route, &[], "").0 == 429), "{route}");
    }
}

#[test]
fn serve_listens_on_localhost_by_name_and_off_a_terminal_says_how_to_pair() {
    let world = World::guarded("");
    let mut serve =
        Process::start(world.command(VETOGATE).args(["serve", "--listen", "localhost:0"]));
    let url = serve.word_after("Listening on 127.0.0.1:");
    assert_eq!(serve.word_after("vetogate pair --public-url"), url);
}

#[test]
#[ignore = "needs Python and Chromium"]
fn without_a_session_nothing_is_read_or_changed_and_a_session_alone_approves_nothing() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    file(&world, "npm publish");
    let session = phone.authorization();
    let cookie = session.replace("Authorization: Passkey ", "Cookie: session=");
    for route in ["waiting", "update?open=1&list=true", "requests/1", "history"] {
        assert_eq!(inbox.http(&format!("GET /web/{route}"), &[&session], "").0, 200, "{route}");
        assert_eq!(inbox.http(&format!("GET /web/{route}"), &[&cookie], "").0, 401, "{route}");
    }
    for route in ["draft", "submit", "away", "pause", "resume"] {
        assert_eq!(inbox.http(&format!("POST /web/{route}"), &[&cookie], "{}").0, 401, "{route}");
    }

    let shown = phone.until("document.querySelector('#request-1').dataset.shown");
    let draft = |verb, shown: &Value| {
        let choices =
            json!({"choices": [{"number": 1, "shown": shown, "verb": verb, "fields": {}}]});
        inbox.http("POST /web/draft", &[&session], &choices.to_string())
    };
    assert_eq!(draft("approve", &json!("0".repeat(64))).0, 409, "the page shows something else");
    let mut signed = sign(&mut phone, &draft("reject", &shown).1);
    signed["statement"] = body(&draft("approve", &shown).1)["statement"].take();
    assert_eq!(inbox.http("POST /web/submit", &[&session], &signed.to_string()).0, 403);
    assert_eq!(verdict(&world, "npm publish"), "deny");
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_page_on_another_port_of_localhost_gets_no_session_with_the_same_passkey() {
    let world = World::guarded("");
    let (inbox, other) = (Inbox::start(&world, &[]), Inbox::start(&world, &[]));
    let mut phone = inbox.signed_in();
    phone.open(&other.url);
    phone.sees("main", "Sign in with a passkey");
    let pass = body(&inbox.http("POST /web/pass", &[], "").1)["pass"].take();
    let mut signed =
        phone.eval(&format!("import('/assets/passkey.js').then(it => it.signStatement({pass}))"));
    let session = json!({"pass": pass, "assertion": signed["signature"]["passkey"].take()});
    let (status, answer) = inbox.http("POST /web/session", &[], &session.to_string());
    assert!(status == 401 && answer.contains("another"), "{answer}");
}

fn body(answer: &str) -> Value {
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn sign(phone: &mut super::Browser, drafted: &str) -> Value {
    let statement = &body(drafted)["statement"];
    phone.eval(&format!("import('/assets/passkey.js').then(it => it.signStatement({statement}))"))
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_session_and_a_draft_from_one_server_serve_at_another_on_the_same_postgresql() {
    let (world, database) = (World::guarded(""), Database::postgres());
    let first = Inbox::start(&world, &["--database", &database.address()]);
    let second =
        Inbox::start(&world, &["--database", &database.address(), "--public-url", &first.url]);
    let mut phone = first.signed_in();
    let (_, code) = first.pair("bob");
    assert_eq!(code, 3);

    let session = phone.authorization();
    let shown = phone.until("document.querySelector('#request-1').dataset.shown");
    let choices =
        json!({"choices": [{"number": 1, "shown": shown, "verb": "approve", "fields": {}}]});
    let drafted = first.http("POST /web/draft", &[&session], &choices.to_string()).1;
    let signed = sign(&mut phone, &drafted).to_string();
    assert_eq!(second.http("POST /web/submit", &[&session], &signed).0, 200);
    phone.sees("#request-1 .status", "Approved");
}
