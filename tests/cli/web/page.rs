//! What the page shows, and what it leaves alone.

use serde_json::json;

use super::{Inbox, file, unattended};
use crate::support::World;
use crate::support::mock::Mock;

#[test]
#[ignore = "needs Python and Chromium"]
fn hostile_text_stays_text_and_none_of_it_is_cut() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let markup = "</textarea></pre><img src=x onerror=alert(1)><script>alert(1)</script>";
    let long = "x".repeat(20_000);
    let command = format!("npm publish --tag '{markup}' # \u{202e}dangis\u{1b}[2J\r\n: {long} end");
    unattended(&world, "Bash", json!({"command": command, "timeout": 1000})).denies("approve");

    let shown = phone.sees("#request-1 pre", markup);
    assert!(shown.contains(r"\u{202e}dangis\u{1b}[2J\r") && shown.contains(&format!("{long} end")));
    assert_eq!(phone.count("main :is(img, script)"), 0);
    assert_eq!(phone.count("#request-1 pre mark"), 3);
    assert_eq!(phone.eval("document.documentElement.scrollWidth"), 390);
    let clipped =
        "[...document.querySelectorAll('pre')].some(it => it.scrollWidth > it.clientWidth)";
    assert_eq!(phone.eval(clipped), false);

    // Editing one argument leaves the other as it was, byte for byte.
    phone.click("#request-1 summary");
    phone.fill("#request-1 [name=argument-1]", "5000");
    phone.decide(1, "approve", "Signed by ada");
    let request = world.vetogate(&["show", "1", "--json"]).succeeded().stdout;
    let request: serde_json::Value = serde_json::from_str(&request).unwrap();
    let grant = &request["decided"]["claim"]["outcome"]["approved"]["grant"];
    assert_eq!(grant["arguments"], json!({"command": command, "timeout": 5000}));
    assert_eq!(phone.complaints, [""; 0]);
}

#[test]
#[ignore = "needs Python and Chromium"]
fn news_moves_nothing_and_loses_nothing_that_was_typed() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    file(&world, "npm publish");
    let edit = json!({"file_path": world.project.join("vetogate.toml"), "old_string": "name = \"ada\"", "new_string": "name = \"eve\""});
    unattended(&world, "Edit", edit).denies("approve");
    phone.sees("#request-2 .removed", "- name = \"ada\"");
    phone.sees("#request-2 .added", "+ name = \"eve\"");
    phone.fill("#request-2 [name=feedback]", "Half a thou");
    let state = "[document.querySelector('#request-2 [value=approve]').getBoundingClientRect().y,
        document.activeElement.value]";
    let before = phone.eval(state);

    // Another tab decides the request above, a new one arrives, and agents are paused.
    phone.eval(
        "import('/assets/server.js').then(async ({post}) => {
            const {shown} = document.querySelector('#request-1').dataset;
            const choices = [{number: 1, shown, verb: 'reject', fields: {}}];
            const {signStatement} = await import('/assets/passkey.js');
            await post('/web/submit', await signStatement((await post('/web/draft', {choices})).statement));
        })",
    );
    file(&world, "cargo publish");
    world.vetogate(&["pause"]).succeeded();
    phone.sees("#request-1 .status", "Rejected");
    phone.sees("#request-3", "cargo publish");
    phone.sees("#pause", "Paused");
    assert_eq!(phone.eval(state), before);
    assert_eq!(phone.count("#request-1 form button:enabled"), 0);
}

#[test]
#[ignore = "needs Python and Chromium"]
fn the_page_is_installable_and_every_control_has_a_name() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    file(&world, "npm publish");
    phone.click("#request-1 summary");
    assert_eq!(
        phone.send("Page.getInstallabilityErrors", json!({}))["installabilityErrors"],
        json!([])
    );

    let tree = phone.send("Accessibility.getFullAXTree", json!({}));
    let roles = ["button", "checkbox", "link", "radio", "switch", "textbox"];
    let is_control =
        |node: &&serde_json::Value| roles.iter().any(|it| node["role"]["value"] == *it);
    let controls: Vec<_> = tree["nodes"].as_array().unwrap().iter().filter(is_control).collect();
    assert!(controls.len() > 10);
    for control in controls {
        assert_ne!(control["name"]["value"], "", "{control}");
    }
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_failing_notification_shows_as_text_and_without_its_address() {
    let world = World::guarded("");
    let mut statuses = std::iter::once("200 OK");
    let hook = Mock::start(move |_| {
        (statuses.next().unwrap_or("502 Bad Gateway"), "<img src=x> at /s3cret".into())
    });
    let address = format!("{}/s3cret", hook.url);
    world.vetogate(&["notify", "add", "webhook", "--yes", "--address", &address]).succeeded();
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    assert_eq!(phone.count("#show-failures"), 0);
    file(&world, "npm publish");
    phone.click("#show-failures");
    phone.sees("#failures:popover-open", "502 Bad Gateway <img src=x> at ***");
}
