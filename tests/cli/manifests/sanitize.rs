//! Releasing a redacted copy, and finding what was copied without one.

use vetogate_policy::Policy;
use vetogate_requests::Reply;
use vetogate_ship::private::Passages;

use super::{NOTES, ZONES, business};
use crate::support::approvals::ApprovalFixture;

#[test]
fn a_redacted_copy_leaves_the_tier_only_once_it_is_approved() {
    let fixture = ApprovalFixture::around(business(""));
    let world = &fixture.world;
    world.write(
        "private/deal.md",
        &format!("\u{feff}Stonemill pays $4,000. Write to mill@example.com.\r\n{NOTES}"),
    );
    let sanitize =
        || world.vetogate(&["sanitize", "private/deal.md", "--redact", "stonemill", "--json"]);
    let first = sanitize();
    let number = first.json()["request"].as_u64().unwrap();
    let copy = format!(
        "[name removed] pays [amount removed]. Write to [e-mail address removed].\n{NOTES}"
    );
    assert_eq!((first.code, world.read("private/deal.sanitized.md")), (3, copy.clone()));
    let shown = number.to_string();
    for arguments in [
        &["show", &shown][..],
        &["show", &shown, "--json"],
        &["requests", "--json"],
        &["log", "--json"],
    ] {
        assert!(
            !world.vetogate(arguments).succeeded().stdout.contains("market stall"),
            "{arguments:?}"
        );
    }

    world.write("output/post.md", &format!("News. {NOTES}"));
    let is_refused = || world.vetogate(&["review", "output/post.md"]).stdout.contains("private/");
    assert!(is_refused());

    // The approval is for that text, and not for an edit made since.
    fixture.decide(number, Reply::APPROVE, None);
    world.write("private/deal.sanitized.md", "Something else.\n");
    assert_eq!(sanitize().code, 3);
    assert!(!world.has("sanitized"));
    world.write("private/deal.sanitized.md", &copy);
    assert_eq!(sanitize().succeeded().json()["released"], "sanitized/deal.md");
    assert_eq!(world.read("sanitized/deal.md"), copy);
    assert!(!is_refused());
}

#[test]
fn sanitize_refuses_what_it_cannot_do_safely() {
    let fixture = ApprovalFixture::around(business(""));
    fixture.world.write("private/empty.md", "");
    fixture.world.write("private/scan.pdf", "%PDF\0");
    std::os::unix::fs::symlink("../.env", fixture.world.project.join("private/link")).unwrap();
    for (arguments, cause) in [
        (&["private/link"][..], "is a link"),
        (&["README.md"], "not in the project's private tier"),
        (&["private/../.env"], "not in the project's private tier"),
        (&["private/empty.md"], "is empty"),
        (&["private/scan.pdf"], "not UTF-8 text"),
        (&["private/notes.md", "--to", "README.md"], "exists"),
        (&["private/notes.md", "--to", "brain/new.md"], "only a person may change"),
        (&["private/notes.md", "--to", "../out.md"], "in the project"),
    ] {
        let ran = fixture.world.vetogate(&[&["sanitize"], arguments].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{arguments:?}: {ran:?}");
    }
}

#[test]
fn a_passage_is_found_however_it_is_laid_out_unless_it_is_open_anyway() {
    let fixture = ApprovalFixture::around(business(""));
    let world = &fixture.world;
    let (known, released) = (
        "We have baked in the same oven since the day we opened.",
        "Our rye takes two days from the first mix to the shelf.",
    );
    let chinese = "磨坊已经同意如果我们春天之前离开市场就把价格减半";
    world.write("private/more.md", &format!("{known}\n\n{released}\n\n{chinese}"));
    world.write("brain/facts.md", known);
    world.write("private/photo.jpg", "\0a photograph, in bytes");
    let policy = Policy::parse(None, Some(ZONES)).unwrap();
    world.write("private/rye.md", released);
    let sanitize = || world.vetogate(&["sanitize", "private/rye.md", "--json"]);
    fixture.decide(sanitize().json()["request"].as_u64().unwrap(), Reply::APPROVE, None);
    sanitize().succeeded();
    let passages = Passages::of_project(&world.system(), &world.project, &policy).unwrap();

    let copied = "AGREED to **halve**\r\nits pri\u{ad}ce, if we leave";
    let text = format!("News! They {copied} town.");
    let found = passages.find(&text);
    assert_eq!(
        (found.len(), text.get(found[0].span.clone()).unwrap(), found[0].source),
        (1, copied, "private/notes.md")
    );
    assert_eq!(passages.find(&format!("据说{chinese}")).len(), 1);
    for text in [known, released, "It agreed to halve its price if we stay."] {
        assert_eq!(passages.find(text), []);
    }
    assert_eq!(passages.copy_of(b"\0a photograph, in bytes"), Some("private/photo.jpg"));
    assert_eq!(passages.copy_of(b"\0a photograph, in byteZ"), None);
}
