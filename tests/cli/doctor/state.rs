//! Damage to the state folder, and to what the hook's registration names.

use std::fs;

use vetogate_requests::Reply;

use super::CLAUDE;
use crate::support::World;
use crate::support::approvals::ApprovalFixture;
use crate::support::files::files_holding;
use crate::support::shipping::POST;

#[test]
fn a_lost_list_of_projects_fails() {
    let world = World::under_policy("");
    fs::remove_file(world.system().state.registry()).unwrap();
    world.doctor().has_check("fail", "the list of guarded projects is gone");
}

#[test]
fn a_git_that_is_gone_from_where_init_found_it_fails() {
    let world = World::under_policy("");
    let git = world.system().git().unwrap();
    world.write(CLAUDE, &world.read(CLAUDE).replace(git.to_str().unwrap(), "/gone/git"));
    world.doctor().has_check("fail", "The hook's git, /gone/git, is gone");
}

#[test]
fn a_damaged_kill_and_a_damaged_draft_are_named_with_a_remedy_that_works() {
    let fixture = ApprovalFixture::with_draft("");
    let (world, state) = (&fixture.world, fixture.world.system().state);
    fixture.decide(world.submit_at("text", POST).waits(), Reply::Kill, Some("never this"));
    let copies =
        state.vetoes().paths().each_ref().map(|it| files_holding(it, "never this")).concat();
    let record =
        files_holding(&state.shipping(&fixture.authority().trust().project), "submissions");

    world.write(&copies[0], "");
    world.doctor().has_check("fail", "One of the two copies");
    copies.iter().chain(&record).for_each(|file| world.write(file, ""));
    world.doctor().has_check("fail", "Both copies of a no").has_check("fail", "item.json");
    copies.iter().chain(&record).for_each(|file| fs::remove_file(file).unwrap());
    world.submit_at("text", POST).waits();
}
