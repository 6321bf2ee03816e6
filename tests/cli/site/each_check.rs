//! A site that fails each check alone, beside a like one that passes.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use vetogate_ship::check::Check;

use super::{NONE, URL, faults, page, report};
use crate::support::World;

const POLICY: &str = r#"
[zones]
private = ["private/**"]
[ledger]
path = "ledger.md"
[check.budget]
page = "2 kB"
image = "2 kB"
code = "2 kB"
file = "2 kB"
[[check.command]]
run = 'test ! -e "$VETOGATE_ARTIFACT/menu-old.txt"'
"#;
const LEDGER: &str = "## Blocked\n\n### awards\nReason: There is no award.\n- award-winning\n";
const NOTE: &str = "The landlord will double the rent unless we sign before the end of March.";
/// In pieces, so that no scanner takes this file for a leak.
const TOKEN: [&str; 2] = ["ghp", "_R7mQ2xLp9VtB4nZc8KdW3yHs6FgJ1aEu5Tio"];

/// Where a fixture's text goes.
#[derive(Clone, Copy)]
enum Slot {
    Head,
    Body,
    /// A file, whose text is this with the fixture's in place of `@@`.
    In(&'static str, &'static str),
    /// The text is a file's name.
    Name,
    /// A file with that many bytes.
    Size(&'static str),
    /// What a link in the site leads to.
    Link,
}
use Slot::{Body, Head, In, Link, Name, Size};

const CSS: Slot = In("css/more.css", "@@");
const PAGE: Slot = In("other.html", "@@");
const RSS: Slot =
    In("feed.xml", "<?xml version='1.0'?><rss><channel><item>@@</item></channel></rss>");
const ATOM: Slot =
    In("atom.xml", "<feed><entry><link href='https://bakery.example/@@'/></entry></feed>");
const JSON_FEED: Slot = In("feed.json", r#"{"items": [{"url": @@}]}"#);
const SITEMAP: Slot = In("sitemap.xml", "<urlset><url><loc>@@</loc></url></urlset>");

/// The check, where the text goes, text that fails and text that passes.
#[rustfmt::skip]
const FIXTURES: &[(&str, Slot, &str, &str)] = &[
    ("empty-page", PAGE, "\n", "<p>A snippet</p>"),
    ("link", Body, "<a href=/menu/>Menu</a>", "<a href=/about/>About</a>"),
    ("anchor", Body, "<a href=about/#prices>Prices</a>", "<a href=about/#hours>Hours</a>"),
    ("anchor", Body, "<a href=#end>End</a>", "<a href=#end>End</a><a name=end></a>"),
    ("letter-case", Body, "<img alt='' src=Loaf.PNG>", "<img alt='' src=loaf.png>"),
    ("redirect", PAGE, "<meta http-equiv=refresh content='0; URL=/menu/'>", "<meta http-equiv=refresh content='0; URL=/about/'>"),
    ("image", Body, "<img alt='' src=cake.png>", "<img alt='' src='data:image/png;base64,AA'>"),
    ("srcset", Body, "<source srcset='loaf.png 1x, big.png 2x'>", "<source srcset='loaf.png 1x, loaf.png?w=2,3 2x'>"),
    ("script", Head, "<script src=main.js></script>", "<script src=app.js></script>"),
    ("style", Head, "<link rel=stylesheet href=site.css>", "<link rel=stylesheet href=css/site.css?v=2>"),
    ("style", CSS, "@import 'base.css';", "@import url(site.css); @namespace url(a);"),
    ("font", CSS, "@font-face{src:url(../sans.woff2)}", "@font-face{src:url(a.eot),url('../serif.woff2')}"),
    ("css-url", CSS, "@media print{a{background:url(loaf.png)}}", "a{background:url(../loaf.png);content:'url(a)'}/* url(b) */"),
    ("css-url", Body, "<p style='background:url(&quot;cake.png&quot;)'>", "<p style='background:url(&quot;loaf.png&quot;)'>"),
    ("media", Body, "<video src=tour.webm></video>", "<iframe src=about/></iframe>"),
    ("icon", Head, "<link rel='shortcut icon' href=favicon.ico>", "<link rel=icon href=loaf.png>"),
    ("mixed-content", Head, "<script src=http://cdn.example/a.js></script>", "<script src=//cdn.example/a.js></script>"),
    ("feed", RSS, "<title>Salt & rye</title>", "<title>Salt &amp; rye</title>"),
    ("feed", RSS, "<title>Rye&nbsp;bread</title>", "<title><![CDATA[Rye&nbsp;bread]]></title>"),
    ("feed", JSON_FEED, "/about/", "\"/about/\""),
    ("feed-link", RSS, "<link>https://bakery.example/menu/</link>", "<link>https://bakery.example/about/?a&amp;b</link>"),
    ("feed-link", RSS, "<enclosure url='https://bakery.example/1.mp3'/>", "<enclosure url='https://audio.example/1.mp3'/>"),
    ("feed-link", ATOM, "menu/", "about/"),
    ("feed-link", JSON_FEED, "\"/menu/\"", "\"/about/\""),
    ("sitemap", In("sitemap.xml", "@@"), "<urlset><url>", "<urlset></urlset>"),
    ("sitemap-link", SITEMAP, "https://bakery.example/menu/", "https://bakery.example/about/"),
    ("sitemap-link", SITEMAP, "https://example.org/", "https://bakery.example"),
    ("robots", In("robots.txt", "User-agent: *\r\n@@\r\n"), "Sitemap: https://bakery.example/sitemap.xml", "Allow: /"),
    ("structured-data", Head, r#"<script type=application/ld+json>{"a": "b"c"}</script>"#, r#"<script type=application/ld+json>{"a": "b"}</script>"#),
    ("title", In("other.html", "<html><meta name=description content=Rye>@@"), "<svg><title>Rye</title></svg>", "<title>Rye</title>"),
    ("description", In("other.html", "<html><title>Rye</title><meta name=description content='@@'>"), " ", "Rye"),
    ("canonical", Head, "<link rel=canonical href=https://bakery.example/home/>", "<link rel=canonical href=https://bakery.example/>"),
    ("canonical", Head, "<link rel=canonical href=https://staging.example/>", "<link rel=canonical href=/>"),
    ("social-card", Head, "<meta property=og:image content=/loaf.png>", "<meta property=og:image content=https://bakery.example/loaf.png>"),
    ("social-card", Head, "<meta name=twitter:image content=https://bakery.example/card.png>", "<meta name=twitter:image content=https://cdn.example/card.png>"),
    ("alt-text", Body, "<img src=loaf.png>", "<img src=loaf.png alt>"),
    ("draft", Head, "<meta name=draft content=true>", "<meta name=draft content=false>"),
    ("draft", Head, "<title>[Draft] Rye</title>", "<title>Draft beer</title>"),
    ("draft", In("post.md", "\u{feff}---\r\ndraft: @@\r\n---\r\n"), "true", "false"),
    ("draft", In("post.md", "\n+++ \ndraft = @@ # until Monday\n+++\n"), "true", "false"),
    ("draft", In("post.md", "---\nstatus: '@@'\n---\n"), "draft", "final"),
    ("placeholder", Body, "<p>Lorem <em>ipsum</em></p>", "<pre><code>Lorem ipsum, TODO, {{ name }}</code></pre>"),
    ("placeholder", Body, "<a href='{{ url }}'>Menu</a>", "<template><a href='{{ url }}'>{{ name }}</a></template>"),
    ("localhost", Body, "<a href=http://localhost:1313/about/>About</a>", "<code>http://localhost:1313/</code>"),
    ("localhost", Body, "<img alt='' src='C:\\photos\\loaf.png'>", "<a href=mailto:hi@bakery.example>Mail</a>"),
    ("localhost", In("api.js", "@@"), "const api = 'http://127.0.0.1:3000';", "new URL(path, 'http://localhost');"),
    ("blocked-claim", Body, "<p>Our Award&#8209;<b>winning</b> rye</p>", "<p>Our rye</p>"),
    ("secret", In("config.js", "const key = '@@';"), "TOKEN", "ghp_xxxxxxxxxxxxxxxxxxxx sk-toggleable__label-arrow"),
    ("secret", In("setup.txt", "postgres://app:@@@db.example/app"), "tR4vq9Lm2x", "password"),
    ("secret", In("a.txt", "-----BEGIN PRIVATE KEY-----\n@@\n"), "Zk3Jq8Lm2Xv9Tb4Nc7Rd1Wy6Hs5Fg0Pa+Zk3Jq8Lm2Xv9Tb4Nc7Rd1Wy6Hs5Fg0P", "…"),
    ("secret-file", Name, ".env", ".env.example"),
    ("private-file", In("notes.txt", "@@"), NOTE, "We are staying."),
    ("private-file", Body, "<p>So the landlord will <b>double</b> the rent unless we sign.</p>", "<p>The landlord is kind.</p>"),
    ("private-file", In("scan.pdf", "@@"), "%PDF\0 the lease, scanned", "%PDF\0 the menu, scanned."),
    ("stray-file", Name, ".git/config", ".well-known/security.txt"),
    ("stray-file", Name, "index.html.bak", ".nojekyll"),
    ("symlink", Link, "../ledger.md", "app.js"),
    ("page-size", Size("big.html"), "2001", "2000"),
    ("image-size", Size("big.png"), "2001", "2000"),
    ("code-size", Size("big.js"), "2001", "2000"),
    ("file-size", Size("big.zip"), "2001", "2000"),
    ("command", Name, "menu-old.txt", "menu.txt"),
];
/// These have tests of their own.
const ELSEWHERE: [&str; 2] = ["home-page", "outside-link"];

fn build(world: &World, slot: Slot, text: &str) {
    let _ = fs::remove_dir_all(world.project.join("site"));
    let write = |path: &str, text: &str| world.write(format!("site/{path}"), text);
    for path in ["loaf.png", "app.js", "css/site.css", "serif.woff2"] {
        write(path, "");
    }
    write("about/index.html", &page("", "<h2 id=hours>Hours</h2>"));
    write("index.html", &page("", ""));
    let text = text.replace("TOKEN", &TOKEN.concat());
    match slot {
        Head => write("index.html", &page(&text, "")),
        Body => write("index.html", &page("", &text)),
        In(path, around) => write(path, &around.replacen("@@", &text, 1)),
        Name => write(&text, "a"),
        Size(path) => write(path, &"a".repeat(text.parse().unwrap())),
        Link => symlink(text, world.project.join("site/linked.txt")).unwrap(),
    }
}

fn bakery() -> World {
    let world = World::new();
    world.write("ledger.md", LEDGER);
    world.write("private/rent.md", NOTE);
    world.write("private/lease.pdf", "%PDF\0 the lease, scanned");
    world.write("vetogate.toml", POLICY);
    world.accept(&world.project);
    world
}

#[test]
#[ignore = "slow"]
fn each_fixture_fails_its_own_check_alone_and_its_twin_passes() {
    let (world, mut wrong) = (bakery(), Vec::new());
    for &(check, slot, failing, passing) in FIXTURES {
        for (text, expected) in [(failing, vec![check]), (passing, vec![])] {
            build(&world, slot, text);
            let found = faults(&world, &["site", "--url", URL]);
            if !found.iter().map(|it| it.split(' ').next().unwrap()).eq(expected) {
                wrong.push(format!("{check}: {text} gave {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_check_has_a_fixture_and_a_row_in_the_manual() {
    let covered: BTreeSet<_> = FIXTURES.iter().map(|it| it.0).chain(ELSEWHERE).collect();
    assert_eq!(covered, Check::ALL.iter().map(|it| it.name()).collect());
    for check in Check::ALL {
        let row = format!("| `{}` | {} |", check.name(), check.demand());
        assert!(include_str!("../../../docs/checks.md").contains(&row), "{row}");
    }
}

#[test]
fn a_folder_passes_only_once_it_has_a_home_page() {
    let world = World::new();
    world.write("site/about.html", &page("", ""));
    assert_eq!(faults(&world, &["site"]), ["home-page "]);
    world.write("site/index.html", &page("", ""));
    assert_eq!(faults(&world, &["site"]), NONE);
}

#[test]
fn a_report_does_not_repeat_what_must_not_be_published() {
    let (world, token) = (bakery(), TOKEN.concat());
    build(&world, Body, &format!("<a href='/gone?key=TOKEN'>award-winning</a><p>{NOTE}</p>"));
    let report = report(&world, &["site"]);
    assert_eq!(report["faults"].as_array().unwrap().len(), 4, "{report}");
    for text in [token.as_str(), "award-winning", "landlord"] {
        assert!(!report.to_string().contains(text), "{report}");
    }
}
