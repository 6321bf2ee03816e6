//! Drafts as their audience will see them, and the board.

use std::fs;

use serde_json::json;

use super::Inbox;
use crate::support::World;
use crate::support::mock::{Mock, http};
use crate::support::shipping::POST;

const PICTURE: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='240' height='80'>\
                       <ellipse cx='120' cy='40' rx='110' ry='34' fill='#b5763c'/></svg>";
const MAIL: &str = "From: Shop <shop@example.com>\r\nSubject: =?utf-8?q?Caf=C3=A9_<news>?=\r\n\
                    Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
                    <p>Fresh b=\r\nuns</p>\r\n";

/// One second of silence.
fn recording() -> Vec<u8> {
    let numbers = |all: &[u32]| all.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let format = numbers(&[16, 0x0001_0001, 8000, 8000, 0x0008_0001]);
    [b"RIFF", &*numbers(&[8036]), b"WAVEfmt ", &format, b"data", &numbers(&[8000]), &[128; 8000]]
        .concat()
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_draft_is_previewed_from_its_frozen_copy_and_can_run_or_fetch_nothing() {
    let (world, elsewhere) = (World::guarded(""), Mock::accepting());
    let inbox = Inbox::start(&world, &[]);
    let mut browser = inbox.signed_in();
    let prying = format!(
        "<link rel=stylesheet href=/look.css><p>Rye</p><img src='{0}/seen'>\
         <script>document.body.textContent = 'ran'; fetch('{0}/ran')</script>",
        elsewhere.url
    );
    world.write(POST, "---\ntitle: Rye\n---\nThe **rye** loaf is back.\n\n![A loaf](loaf.svg)\n");
    world.write("output/page.html", &prying);
    world.write("output/look.css", "p { color: rgb(1, 2, 3) }");
    world.write("output/mail.eml", MAIL);
    world.write("output/loaf.svg", PICTURE);
    fs::write(world.project.join("output/read aloud.wav"), recording()).unwrap();
    let number = world.submit_at("text", "output").waits();
    world.write(POST, "Words that were never submitted");

    browser.open(&format!("{}/requests/{number}", inbox.url));
    browser.until("document.querySelector('audio').duration == 1");
    browser.until("(it => (it.scrollIntoView(), it.naturalWidth == 240))(document.querySelector('figure img'))");
    assert_eq!(browser.count("iframe[sandbox='']"), 3);
    let post = browser.eval("document.querySelector('iframe[title=\"post.md\"]').src");
    let post = post.as_str().unwrap();
    let get = |name: &str| http(&post.replace("post.md", name), "", None);
    assert!(get("post.md").1.contains("<h1>Rye</h1><p>The <strong>rye</strong> loaf is back."));
    assert!(
        ["Café &lt;news&gt;", "<p>Fresh buns</p>"].iter().all(|it| get("mail.eml").1.contains(it))
    );
    assert_eq!(get("..%2Fmanifest.json").0, 404);
    assert_eq!(http(&post.replace("/post.md", "0/post.md"), "", None).0, 403);

    // Just after a scroll, the browser may send the mouse to the frame that was under it before.
    browser.eval("document.querySelector('[name=feedback]').value = 'Say which day'");
    browser.eval("document.querySelector('button[value=reject]').click()");
    browser.sees(".ruling", "Say which day");
    browser.open(&format!("{}/board", inbox.url));
    assert!(browser.sees(".column", "Sent back").contains("Say which day"));

    browser.complaints.clear();
    browser.open(&post.replace("post.md", "page.html"));
    browser.until("getComputedStyle(document.querySelector('p')).color == 'rgb(1, 2, 3)'");
    assert_eq!(browser.eval("[document.body.innerText.trim(), origin]"), json!(["Rye", "null"]));
    assert!(browser.complaints.iter().any(|it| it.contains("/seen")), "{:?}", browser.complaints);

    let state = world.system().state.path().to_owned();
    let mut find = world.command("find");
    let copy = crate::support::run(find.arg(&state).args(["-name", "post.md"]), b"").stdout;
    fs::write(copy.trim(), "Swapped").unwrap();
    assert_eq!(get("post.md").0, 409);
}
