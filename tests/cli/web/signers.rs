//! Pairing, and who is offered what.

use serde_json::json;

use super::{Inbox, Process, file, verdict};
use crate::support::World;
use crate::support::browser::Browser;

fn signers(world: &World) -> usize {
    world.vetogate(&["signer", "list", "--json"]).json().as_array().unwrap().len()
}

#[test]
#[ignore = "needs Python and Chromium"]
fn serve_at_a_terminal_pairs_the_first_passkey_even_by_ip_address() {
    let world = World::guarded("");
    let mut serve = Process::at_terminal(&world, "y\n", &["serve", "--listen", "127.0.0.1:0"]);
    let link = serve.word_after("/pair#").replace("localhost", "127.0.0.1");
    let mut browser = Browser::new(&world);
    browser.make_passkey(&link, &mut serve);
    serve.word_after("Paired.");
    browser.sign_in("user");
    browser.sees("main", "Nothing is waiting");

    browser.click("[data-action=sign-out]");
    browser.sees("main", "Sign in with a passkey");
    assert_eq!(browser.eval("localStorage.length + document.cookie.length"), 0);
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_link_serves_once_is_stored_nowhere_and_enrols_nobody_unless_the_codes_match() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let piped = world.vetogate(&["pair"]);
    assert!(piped.code == 1 && piped.stderr.contains("only at a terminal"), "{piped:?}");

    let (mut pair, link) = inbox.invite("ada", "n\n");
    let mut grep = world.command("grep");
    grep.args(["-r", link.split_once('#').unwrap().1]).arg(&world.home);
    assert_eq!(grep.status().unwrap().code(), Some(1));

    let mut browser = Browser::new(&world);
    browser.make_passkey(&link, &mut pair);
    assert_eq!((pair.code(), signers(&world)), (1, 0));
    browser.click("[data-action=sign-in]");
    browser.sees("main [role=alert]", "not a signer");
    browser.open(&link);
    browser.sees("main [role=alert]", "has been used");
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_second_person_is_signed_in_by_the_first_and_adds_the_second_signature() {
    let rule =
        "[[rule]]\nid = 'release'\ncommand = 'release'\nverdict = 'ask'\nwhy = 'Two people.'";
    let world = World::guarded(&format!("{rule}\nsignatures = 2\n"));
    let inbox = Inbox::start(&world, &[]);
    let mut ada = inbox.signed_in();
    let (mut bob, code) = inbox.pair("bob");
    assert_eq!((code, signers(&world)), (3, 1));
    ada.sees("#request-1 .removed", &format!("SHA256:{}", bob.sees(".code", "")));
    ada.decide(1, "approve", "Approved");
    bob.sign_in("bob");

    file(&world, "release");
    bob.sees("#request-2", "2 signatures");
    ada.fill("#request-2 [name=feedback]", "Checked the notes.");
    ada.decide(2, "approve", "waiting for another signer");
    assert_eq!(ada.count("#request-2 .primary"), 0);
    assert_eq!(verdict(&world, "release"), "deny");

    bob.click("#request-2 .refresh");
    bob.sees("#request-2 .ruling", "Checked the notes.");
    bob.click("#request-2 .ruling button");
    bob.sees("#request-2", "Signed by ada, bob");
    assert_eq!(verdict(&world, "release"), "allow");
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_person_sees_only_their_own_projects_and_kinds() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut ada = inbox.signed_in();
    let other = world.home.join("other");
    let policy = world.read("vetogate.toml").replace("\"ada\"", "\"ada\"\nkinds = ['policy']");
    world.write(other.join("vetogate.toml"), &policy);
    world.accept(&other);
    let mut payload = world.payload("Bash", json!({"command": "cargo publish"}));
    payload["cwd"] = json!(other);
    super::hook(&world, &payload).answer().denies("approve 1");
    file(&world, "npm publish");

    ada.sees("#request-2", "npm publish");
    assert_eq!(ada.count(".request"), 1);
    let session = ada.authorization();
    assert_eq!(inbox.http("GET /web/requests/1", &[&session], "").0, 404);
    for page in ["history", "update?open=1&list=true"] {
        let (status, page) = inbox.http(&format!("GET /web/{page}"), &[&session], "");
        assert!(status == 200 && page.contains("/requests/2"));
        assert!(!page.contains("/requests/1") && !page.contains("status-of"));
    }
}
