//! Notifications, through real ntfy and mail servers and stand-ins for the rest.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::{Value, json};
use vetogate_queue::BlockingQueue;
use vetogate_sign::RequestBody;
use vetogate_test_database::Database;

use crate::support::mock::{Daemon, Mock, eventually, free_port, http, installed};
use crate::support::servers::{Server, push};
use crate::support::{Ran, VETOGATE, World, run};

const AWKWARD: &str =
    "<!channel> *é* &\r\nBcc: x@example.com https://me:hunter2hunter2@example.com";
const TAMED: &str = r"<!channel> *é* &\r\nBcc: x@example.com https://me:***@example.com";

fn add(world: &World, arguments: &[&str], secret: &str) -> Ran {
    let mut command = world.command(VETOGATE);
    command.env("SSL_CERT_FILE", world.home.join("certificate.pem"));
    run(command.args(["notify", "add"]).args(arguments), secret.as_bytes())
}

fn file(queue: &BlockingQueue, shown: &RequestBody) {
    queue.file(shown, Timestamp::now() + Duration::from_secs(600)).unwrap();
}

fn awkward() -> RequestBody {
    RequestBody { consequence: AWKWARD.into(), ..push("shop", 0) }
}

#[test]
#[ignore = "needs ntfy"]
fn ntfy_gets_a_summary_and_a_link_and_a_wrong_password_saves_nothing() {
    let (world, port) = (World::new(), free_port());
    world.write("ntfy.yml", "auth-file: users.db\nauth-default-access: read-only\n");
    let mut serve = world.command(installed("ntfy"));
    let _ntfy = Daemon::start(
        serve.args(["serve", "-c", "ntfy.yml", "-l", &format!("127.0.0.1:{port}")]),
        port,
    );
    let mut user = world.command(installed("ntfy"));
    user.args(["user", "-c", "ntfy.yml", "add", "--role=admin", "ada"])
        .env("NTFY_PASSWORD", "pä ss");
    run(&mut user, b"").succeeded();

    let topic = format!("http://127.0.0.1:{port}/alerts");
    let arguments = ["ntfy", "--address", &topic, "--user", "ada"];
    assert!(add(&world, &arguments, "wrong").stderr.contains("401"));
    assert_eq!(world.vetogate(&["notify", "list", "--json"]).json(), json!([]));
    add(&world, &arguments, "pä ss\r\n").succeeded();

    let (_server, queue) = world.relay();
    file(&queue, &awkward());
    let poll =
        || http(&format!("{topic}/json?poll=1"), "", None).1.lines().nth(1).map(str::to_owned);
    let message: Value = serde_json::from_str(&eventually(poll)).unwrap();
    assert_eq!(message["title"], "Request 1 waits for you");
    assert_eq!(message["message"], format!("claude in shop: {TAMED}"));
    assert!(message["click"].as_str().unwrap().ends_with("/requests/1"));
}

#[test]
#[ignore = "needs OpenSSL"]
fn mail_goes_over_tls_and_an_agents_words_stay_in_its_body() {
    let (world, smtp, web) = (World::new(), free_port(), free_port());
    world.make_certificate();
    world.write("logins", "ada@example.com:p%40ss\n");
    let mut mailpit = world.command(installed("mailpit"));
    mailpit.args(["-s", &format!("127.0.0.1:{smtp}"), "-l", &format!("127.0.0.1:{web}")]);
    mailpit.args(["-d", "mail.db", "--disable-version-check", "--smtp-disable-rdns"]);
    mailpit.args(["--smtp-tls-cert", "../certificate.pem", "--smtp-tls-key", "../key.pem"]);
    let _mailpit =
        Daemon::start(mailpit.args(["--smtp-require-tls", "--smtp-auth-file", "logins"]), smtp);
    eventually(|| std::net::TcpStream::connect(("127.0.0.1", web)).ok());

    let (server, me) = (format!("smtps://localhost:{smtp}"), "ada@example.com");
    add(&world, &["email", "--address", &server, "--to", me, "--user", me], "p%40ss").succeeded();
    let (_server, queue) = world.relay();
    file(&queue, &awkward());
    let latest = || http(&format!("http://127.0.0.1:{web}/api/v1/message/latest"), "", None).1;
    let mail = eventually(|| Some(latest()).filter(|mail| mail.contains("Request 1")));
    let mail: Value = serde_json::from_str(&mail).unwrap();
    assert_eq!((&mail["Subject"], &mail["Bcc"]), (&json!("Request 1 waits for you"), &json!([])));
    let text = mail["Text"].as_str().unwrap();
    assert!(text.contains(TAMED) && text.contains("/requests/1"), "{text}");
}

#[test]
#[ignore = "slow"]
fn slack_gets_an_agents_words_as_plain_text() {
    let (world, slack) = (World::new(), Mock::accepting());
    add(&world, &["slack", "--address", &slack.url], "").succeeded();
    assert_eq!(slack.next().body["text"], "Vetogate can reach you here");
    let (_server, queue) = world.relay();
    file(&queue, &awkward());
    let body = slack.next().body;
    let text = r"claude in shop: &lt;!channel&gt; *é* &amp;\r\nBcc: x@example.com https://me:***@example.com";
    assert_eq!(
        body["blocks"][1]["text"],
        json!({"type": "plain_text", "text": text, "emoji": false})
    );
    assert!(!body.to_string().contains("git push"));
}

#[test]
#[ignore = "slow"]
fn a_failure_is_listed_without_the_secret_address_and_retried_until_it_clears() {
    let (gate, verdicts) = std::sync::mpsc::channel();
    let hook = Mock::start(move |_| (verdicts.recv().unwrap(), "cannot POST /s3cret-path".into()));
    gate.send("200 OK").unwrap();
    gate.send("503 Service Unavailable").unwrap();
    let (world, address) = (World::new(), format!("{}/s3cret-path", hook.url));
    add(&world, &["webhook", "--address", &address, "--token"], "t0ken").succeeded();
    assert!(hook.next().head.contains("Bearer t0ken"));

    let (_server, queue) = world.relay();
    file(&queue, &push("shop", 0));
    let failure = || world.vetogate(&["notify", "list", "--json"]).json()[0]["failure"].take();
    let why = eventually(|| failure()["why"].as_str().map(str::to_owned));
    assert_eq!(why, "503 Service Unavailable cannot POST ***");
    gate.send("200 OK").unwrap();
    assert_eq!(hook.next().body, hook.next().body);
    eventually(|| failure().is_null().then_some(()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_burst_is_one_message_across_two_servers_and_a_restart() {
    let (world, database, hook) = (World::new(), Database::postgres(), Mock::accepting());
    add(&world, &["webhook", "--address", &hook.url], "").succeeded();
    hook.next();
    let queue = BlockingQueue::open(&database.location, &vetogate_sys::Clock::real()).unwrap();
    (0..8).for_each(|agent| file(&queue, &push("shop", agent)));
    let start = || Server::start(&world.home, &database.location, 0);
    let servers = [start(), start()];
    let burst = hook.next().body;
    assert_eq!((&burst["count"], burst["requests"].as_array().unwrap().len()), (&json!(8), 5));
    for mut server in servers {
        server.signal(Signal::TERM);
        server.process.wait().unwrap();
    }
    let _again = start();
    file(&queue, &push("shop", 8));
    assert_eq!(hook.next().body["title"], "Request 9 waits for you");
}

#[test]
#[ignore = "needs Python"]
fn a_signers_channel_hears_only_of_what_they_may_decide() {
    let (world, hook) = (World::guarded(""), Mock::accepting());
    world.enrol("ada");
    let project = world.vetogate(&["remote", "card"]).json()["project"].take();
    add(&world, &["webhook", "--address", &hook.url, "--for", "ada"], "").succeeded();
    hook.next();
    let (_server, queue) = world.relay();
    file(&queue, &push("someone-elses", 0));
    file(&queue, &push(project.as_str().unwrap(), 0));
    assert_eq!(hook.next().body["title"], "Request 2 waits for you");
}

#[test]
fn credentials_are_private_and_an_agent_is_stopped_from_reading_them() {
    let (world, hook) = (World::guarded(""), Mock::accepting());
    add(&world, &["webhook", "--address", &hook.url], "").succeeded();
    let file = world.system().state.notification_channels();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    world.tool("Read", json!({"file_path": file})).asks("secret");
    for command in ["notify add ntfy", "remote remove", "token create x", "phone"] {
        assert_eq!(world.bash(&format!("vetogate {command}")).verdict, "deny", "{command}");
    }
}

#[test]
fn an_unfit_address_is_refused_with_the_cause() {
    let world = World::new();
    for (service, address, cause) in [
        ("ntfy", "https://ntfy.invalid", "topic"),
        ("ntfy", "https://me:pw@ntfy.invalid/a", "leave the user and password out"),
        ("slack", "http://slack.invalid/x", "in the clear"),
        ("webhook", "ftp://hook.invalid", "must start with"),
        ("webhook", "hook", "not a URL"),
        ("email", "smtps://mail.invalid", "not an e-mail address"),
    ] {
        let ran = add(&world, &[service, "--address", address, "--to", "nobody"], "");
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
}
