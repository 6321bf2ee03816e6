//! Seeing what is remembered, and all that outranks or ends it.

use std::fs;
use std::time::Duration;

use serde_json::json;
use vetogate_authority::Pause;
use vetogate_gate::Session;
use vetogate_requests::Reply;
use vetogate_sys::Clock;

use super::{LOOK, LOOK_AGAIN, OFFER, with};
use crate::support::approvals::ApprovalFixture;
use crate::support::files::files_below;
use crate::support::{VETOGATE, World, run};

fn agreed() -> World {
    let world = World::guarded("");
    world.say_yes(&world.shell(LOOK));
    world.bash(LOOK_AGAIN).passes();
    world
}

#[test]
fn a_person_sees_it_in_explain_the_log_and_grants_and_ends_it() {
    let world = agreed();
    let last = world.log().pop().unwrap();
    assert_eq!((&last["to"], &last["rule"]), (&json!("remembered"), &json!("remote.run")));
    assert!(last["item"].as_str().unwrap().contains("journalctl"), "{last}");
    let payload = world.shell(LOOK).to_string();
    let explained = run(world.command(VETOGATE).arg("explain"), payload.as_bytes());
    assert!(explained.stdout.contains("an earlier yes: reading on web-1"), "{explained:?}");
    assert!(world.vetogate(&["explain", LOOK]).stdout.contains("session: reading on web-1"));
    assert!(world.vetogate(&["grants"]).stdout.contains("reading on web-1"));

    let elsewhere = || with(&world.shell(LOOK), json!({ "session_id": "other" }));
    world.say_yes(&elsewhere());
    assert_eq!(world.vetogate(&["forget", "nosuch"]).code, 1);
    assert!(world.vetogate(&["forget", "session-"]).succeeded().stdout.contains("web-1"));
    world.bash(LOOK).asks(OFFER);
    world.before(&elsewhere()).passes();
    world.vetogate(&["forget"]).succeeded();
    assert_eq!(world.vetogate(&["grants", "--remembered", "--json"]).json(), json!([]));
    world.before(&elsewhere()).asks(OFFER);
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
fn a_later_question_about_it_that_gets_no_yes_ends_it() {
    let world = World::guarded("");
    let [first, second] = [LOOK, LOOK_AGAIN].map(|it| world.shell(it));
    [&first, &second].iter().for_each(|call| world.before(call).asks(OFFER));
    world.after(&first);
    world.say_yes(&world.shell(LOOK));
    world.bash(LOOK).passes();

    world.vetogate(&["forget"]).succeeded();
    let [first, second] = [LOOK, LOOK_AGAIN].map(|it| world.shell(it));
    [&first, &second].iter().for_each(|call| world.before(call).asks(OFFER));
    world.after(&first);
    world.bash(LOOK).asks(OFFER);
}

#[test]
fn a_question_leaves_out_what_is_agreed_and_a_no_to_it_does_not_end_that() {
    let world = agreed();
    for (command, rule) in [
        ("ssh web-1 'cat /srv/app/.env'", "secret.read"),
        ("ssh web-1 docker inspect api", "secret.print"),
        ("ssh web-1 uptime && git push", "git.push"),
        ("ssh web-1 uptime; ssh web-2 uptime", "remote.run"),
    ] {
        let question = world.before(&world.shell(command));
        question.asks(rule);
        assert!(!question.reason.contains("reading on web-1"), "{question:?}");
        assert_eq!(question.reason.matches("Vetogate [").count(), 1, "{question:?}");
        assert_eq!(world.log().pop().unwrap()["rule"], rule);
        world.bash(LOOK).passes();
    }
}

#[test]
fn a_changed_policy_ends_it_for_good() {
    let world = agreed();
    world.write("vetogate.toml", "[zones]\nauthority = ['brain/**']\n");
    world.bash(LOOK).asks("remote.run");
    world.accept(&world.project);
    world.write("vetogate.toml", "");
    world.accept(&world.project);
    assert!(!world.vetogate(&["grants"]).stdout.contains("web-1"));
    world.bash(LOOK).asks(OFFER);
}

#[test]
fn a_pause_outranks_it_even_for_a_read() {
    let world = agreed();
    world.say_yes(&world.shell("cat .env"));
    Pause::begin(&world.system(), "test").unwrap();
    world.bash(LOOK).denies("paused");
    assert_ne!(world.bash("cat .env").verdict, "pass");
}

#[test]
fn a_signed_no_outranks_it_and_ends_the_sessions_other_yeses() {
    for reply in [Reply::Kill, Reply::SendBack] {
        let fixture = ApprovalFixture::new("");
        let (world, number) = (&fixture.world, fixture.ask(LOOK));
        let own = |command| with(&fixture.payload(command), json!({ "tool_use_id": command }));
        for command in [LOOK, "cat .env"] {
            world.say_yes(&own(command));
            world.before(&own(command)).passes();
        }
        fixture.decide(number, reply, Some("Not there."));
        world.before(&own(LOOK)).denies("Not there.");
        world.before(&own("cat .env")).asks(OFFER);
    }
}

#[test]
fn it_lasts_a_day_and_not_from_the_future() {
    let world = agreed();
    let mut system = world.system();
    let now = system.now();
    let hours = Duration::from_hours;
    for (time, count) in [(now + hours(23), 1), (now + hours(25), 0), (now - hours(1), 0)] {
        system.clock = Clock::manual(time);
        assert_eq!(Session::all_yeses(&system).unwrap().len(), count, "{time}");
    }
}

#[test]
fn a_damaged_line_ends_all_before_it_and_a_pass_that_cannot_be_logged_is_blocked() {
    let world = agreed();
    let state = world.system().state;
    let files = files_below(&state.sessions());
    let file = files.iter().find(|it| it.extension().is_some_and(|it| it == "yeses")).unwrap();
    world.write(file, &(world.read(file) + "{\"asked\":\n"));
    world.say_yes(&world.shell(LOOK));
    world.bash(LOOK).passes();

    fs::remove_file(state.log()).unwrap();
    fs::create_dir(state.log()).unwrap();
    world.bash(LOOK).denies("log");
}
