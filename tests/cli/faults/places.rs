//! Projects in awkward places.

use std::fs;

use super::{NOTED, NOTES, POLICY, SHIP};
use crate::plans::OLD;
use crate::proposals::{AFTER, PRICES};
use crate::support::World;
use crate::support::approvals::ApprovalFixture;

fn every_kind_of_request_works(prepare: impl Fn(&World)) {
    let mut world = World::new();
    world.project = world.home.join("my café\nпроект 計画");
    world.write("vetogate.toml", POLICY);
    world.write(OLD, "");
    world.furnish();
    prepare(&world);
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    let world = &fixture.world;

    world.append_to(OLD).denies("zone.red");
    world.file_documents().into_iter().for_each(|number| fixture.agree(number));
    world.append_to(OLD).passes();
    fixture.agree(world.vetogate(&SHIP).waits());
    world.vetogate(&SHIP).succeeded();
    fixture.remove_notes();
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!([PRICES, NOTES, "../sent"].map(|it| world.read(it)), [AFTER, NOTED, "sent\n"]);
    world.log_verifies();
}

#[test]
fn in_an_oddly_named_folder_without_git_every_kind_of_request_works() {
    every_kind_of_request_works(|_| ());
}

#[test]
fn in_an_oddly_named_repository_without_commits_every_kind_of_request_works() {
    every_kind_of_request_works(|world| drop(world.git(&["init", "-q", "-b", "main"])));
}

#[test]
fn after_a_move_copies_and_waiting_requests_go_to_the_new_place_and_nothing_to_the_old() {
    let mut fixture = ApprovalFixture::furnished();
    fixture.remove_notes();
    let numbers = fixture.world.file_documents();
    let old = std::mem::replace(&mut fixture.world.project, fixture.world.home.join("moved"));
    let world = &fixture.world;
    fs::rename(&old, &world.project).unwrap();

    assert_eq!(world.listed("restore").len(), 1);
    world.vetogate(&["restore", "1"]).succeeded();
    for number in numbers {
        let early = world.vetogate(&["approve", &number.to_string(), "--reason", "Yes."]);
        early.is_refused_for("run `vetogate policy accept` in its new place");
    }
    world.accept(&world.project);
    numbers.into_iter().for_each(|number| fixture.agree(number));
    world.append_to(OLD).passes();
    assert_eq!([PRICES, NOTES].map(|it| world.read(it)), [AFTER, NOTED]);
    assert!(!old.exists());
}
