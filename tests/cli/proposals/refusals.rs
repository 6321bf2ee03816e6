//! Proposals that write nothing, and say why.

use std::fs;
use std::os::unix::fs::symlink;

use vetogate_requests::{Choice, Reply};
use vetogate_sign::Content;

use super::{AFTER, BEFORE, PAGE, PRICES, fixture};
use crate::support::approvals::ApprovalFixture;

fn refusal_of_approval(fixture: &ApprovalFixture, number: u64) -> String {
    let choice = Choice { number, reply: Reply::APPROVE, feedback: None };
    fixture.requests.draft(&[choice]).unwrap_err().to_string()
}

#[test]
fn a_proposal_that_is_incomplete_or_does_not_fit_is_not_filed() {
    let world = ApprovalFixture::new(
        "[zones]\nauthority = [\"brain/**\", \".env\", \".claude/**\"]\nprivate = [\"own.md\"]\n",
    )
    .world;
    world.write(PRICES, BEFORE);
    symlink("../README.md", world.project.join("brain/out.md")).unwrap();
    symlink("../../gone.md", world.project.join("brain/dangling.md")).unwrap();
    for (written, instead, why) in [
        ("$10", "$11", "no longer there"),
        ("- Basic costs $10.", "costs", "twice, on lines 3 and 4"),
        ("$12", "$10", "line 12: Becomes is the same as Was"),
        ("- Basic costs $12.", "", "line 12: Becomes is empty"),
        ("## Was", "Was", "no heading \"Was\""),
        ("Source: the invoice of 1 January", "Source:", "Why names no source"),
        ("submitted-by: writer\n", "", "no `submitted-by`"),
        ("2027-01-02", "01/02/2027", "line 5: the date is written as YYYY-MM-DD"),
        ("action: change", "action: edit", "line 3: the action is add, change or remove"),
        ("action: change", "action: remove", "takes no Becomes"),
        (PRICES, "brain/other.md", "no such file"),
        (PRICES, "README.md", "not in the authority zone"),
        (PRICES, "brain/../README.md", "not in the authority zone"),
        (PRICES, "brain/out.md", "not in the authority zone"),
        (PRICES, "brain/dangling.md", "is a link"),
        (PRICES, "brain/../../.gitconfig", "outside the project"),
        (PRICES, "brain/no/../../../x", "outside the project"),
        (PRICES, "brain/own.md", "it is private"),
        (PRICES, ".env", "where secrets are kept"),
        (PRICES, ".claude/settings.json", "no proposal can change it"),
    ] {
        world.propose(&PAGE.replace(written, instead)).is_refusal(why);
    }
    world.propose("").is_refusal("no `target`");
    world.propose(&PAGE.repeat(10_000)).is_refusal("larger than 1 MiB");
    let unsourced =
        world.vetogate(&["propose", "--target", PRICES, "--becomes", "x", "--why", "y"]);
    assert!(unsourced.code == 2 && unsourced.stderr.contains("no source"), "{unsourced:?}");
    assert_eq!(world.vetogate(&["show", "1"]).code, 1);
}

#[test]
fn a_target_that_changed_while_the_proposal_waited_is_refused_before_anyone_signs() {
    let fixture = fixture();
    let world = &fixture.world;
    world.propose(PAGE).waiting();
    for (now, why) in [
        (BEFORE.replace("$10", "$11"), "no longer there"),
        (BEFORE.repeat(2), "twice"),
        (BEFORE.replace("$10.", "$10. Or not."), "not as they were shown"),
    ] {
        world.write(PRICES, &now);
        assert!(refusal_of_approval(&fixture, 1).contains(why), "{why}");
        assert_eq!(world.read(PRICES), now);
    }
    world.write("../elsewhere.md", BEFORE);
    fs::remove_file(world.project.join(PRICES)).unwrap();
    symlink("../../elsewhere.md", world.project.join(PRICES)).unwrap();
    assert!(refusal_of_approval(&fixture, 1).contains("outside the authority zone"));
    fixture.decide(1, Reply::SendBack, None);
}

#[test]
fn a_target_that_changed_during_the_signing_is_left_alone_for_good() {
    let fixture = fixture();
    let world = &fixture.world;
    world.propose(PAGE).waiting();
    let signed = fixture.signed(&fixture.key, 1, Reply::APPROVE, None);
    for now in [AFTER.replace("12", "15"), BEFORE.to_owned()] {
        world.write(PRICES, &now);
        let refusal = fixture.requests.submit(&signed).unwrap_err().to_string();
        assert!(refusal.starts_with("nothing was written to brain/prices.md"), "{refusal}");
        assert_eq!(world.read(PRICES), now);
    }
    assert_eq!(fixture.history(1), ["waiting", "approved", "denied"]);
    assert_eq!(world.propose(PAGE).waiting()["request"], 2);
}

#[test]
fn a_request_whose_diff_is_not_its_edit_cannot_be_approved() {
    let fixture = fixture();
    fixture.world.propose(PAGE).waiting();
    let mut shown = fixture.requests.queue().unwrap().get(1).unwrap().shown;
    let Content::Document { sections, .. } = &mut shown.content else { panic!() };
    sections.iter_mut().find(|it| it.title == "Becomes").unwrap().text = "- Basic is free.".into();
    let number = fixture.requests.file(&shown).unwrap();
    assert!(refusal_of_approval(&fixture, number).contains("not as they were shown"));
}

#[test]
fn one_signature_writes_nothing_where_the_zones_take_two() {
    let fixture = fixture();
    let policy = fixture.world.read("vetogate.toml").replace("[zones]", "[zones]\nsignatures = 2");
    fixture.world.write("vetogate.toml", &policy);
    fixture.sign(&fixture.world.propose(PAGE).waiting());
    assert_eq!(fixture.world.read(PRICES), BEFORE);
    assert_eq!(fixture.world.propose(PAGE).waiting()["request"], 1);
}
