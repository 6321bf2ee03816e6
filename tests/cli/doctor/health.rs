//! `health`, its timer, and `beat`.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use vetogate_policy::{Policy, compare};
use vetogate_requests::{Reach, Reply};

use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::mock::Mock;
use crate::support::{Ran, VETOGATE, World, run};

impl World {
    fn health(&self) -> Ran {
        self.vetogate(&["health", "--json"])
    }
}

#[test]
fn suites_come_from_the_accepted_policy_and_a_failure_is_notified() {
    let policy = "[health.suites]\nunit = \"sh test.sh\"\n";
    let (world, channel) = (World::under_policy(policy), Mock::accepting());
    world.vetogate(&["notify", "add", "webhook", "--yes", "--address", &channel.url]).succeeded();
    channel.next();
    world.write("test.sh", "test -z \"$PUBLISH_ENABLED\"\n");
    world.write("vetogate.toml", &format!("{policy}planted = \"touch planted\"\n"));
    let mut health = world.command(VETOGATE);
    let ran = run(health.args(["health", "--json"]).env("PUBLISH_ENABLED", "1"), b"").succeeded();
    ran.has_check("ok", "unit passes")
        .has_check("ok", "pinned incidents hold")
        .has_check("ok", "No finding");
    assert!(!world.has("planted"));

    world.write("test.sh", "echo '<b>a|b</b> API_KEY=hunter2hunter2'; exit 3\n");
    world.health().fails_with("unit fails (exit status: 3).\n<b>a|b</b> API_KEY=***");
    assert_eq!(
        channel.next().body["failures"],
        json!(["suites in project: unit fails (exit status: 3)."])
    );
    let page = world.vetogate(&["health", "--last", "--markdown"]);
    assert!(page.code == 1 && page.stdout.contains(r"<br>\<b\>a\|b\</b\>"), "{page:#?}");
}

#[test]
#[ignore = "slow"]
fn a_suite_that_hangs_is_stopped_and_a_broken_pin_and_a_scan_finding_fail() {
    let world = World::under_policy(
        "[zones]\nauthority = [\"brain/**\"]\n[health]\ntimeout = \"1s\"\nsuites.slow = \"sleep 600\"\n\
         [[pin]]\ncommand = \"broker buy\"\nverdict = \"deny\"\nwhy = \"It traded\"\n",
    );
    world.write("tidy.sh", "#!/bin/sh\necho x > brain/voice.md\n");
    world.health().fails_with("slow was stopped").fails_with("It traded").fails_with("tidy.sh:2");
}

#[test]
fn a_job_is_alive_for_its_interval_after_a_beat_from_any_folder() {
    let world = World::under_policy("[health.jobs]\nbackup = \"1d\"\n");
    world.health().fails_with("backup has never reported");
    assert!(world.vetogate(&["beat", "bakup"]).stderr.contains("names the job `bakup`"));
    run(world.command(VETOGATE).current_dir(&world.home).args(["beat", "backup"]), b"").succeeded();
    world.health().succeeded().has_check("ok", "backup last ran");

    let beat = fs::read_dir(world.system().state.heartbeats()).unwrap().next().unwrap();
    let late = jiff::Timestamp::now() - Duration::from_hours(27);
    world.change_json(beat.unwrap().path().to_str().unwrap(), |it| it["time"] = json!(late));
    world.health().fails_with("backup last ran 27 hours ago; its interval is 1 day");
}

#[test]
fn a_credential_must_be_outside_the_project_and_closed_to_others() {
    let world = World::under_policy("[health]\ncredentials = [\"~/token\"]\n");
    world.health().fails_with("~/token cannot be found");
    world.write("../token", "made up");
    world.set_mode("../token", 0o400);
    world.health().succeeded().has_check("ok", "1 credential");
    world.set_mode("../token", 0o600);
    world.git(&["add", "--force", ".env"]);
    world
        .health()
        .succeeded()
        .has_check("advice", "from 400 to 600")
        .has_check("advice", "such as .env");
    world.set_mode("../token", 0o640);
    world.health().fails_with("open to other users, with mode 640");
    fs::remove_file(world.home.join("token")).unwrap();
    std::os::unix::fs::symlink(world.project.join(".env"), world.home.join("token")).unwrap();
    world.health().fails_with("is inside the project");
}

#[test]
fn a_log_that_was_cut_or_rewritten_with_its_head_shows_against_the_decisions() {
    let world = World::under_policy("");
    let files = ["log.jsonl", "log.head"].map(|name| world.system().state.path().join(name));
    let earlier = files.each_ref().map(|file| world.read(file));
    world.bash("npm publish").asks("publish");
    world.health().succeeded();
    files.iter().zip(&earlier).for_each(|(file, text)| world.write(file, text));
    fs::remove_dir_all(world.system().state.health()).unwrap();
    world.vetogate(&["log", "verify"]).succeeded();
    world.health().fails_with("The log was cut").fails_with("decisions/log/");

    world.bash("git push").asks("push");
    world.health().fails_with("The log was rewritten");
    world.doctor().fails_with("The log was rewritten");
    fs::remove_dir_all(world.project.join("decisions/log")).unwrap();
    world.health().succeeded();
}

#[test]
fn all_that_is_let_through_is_listed_with_reason_and_age_and_figures_show_their_direction() {
    let world = World::under_policy("");
    world.health().succeeded();
    let policy = "[[exception]]\nrule = \"git.push\"\nbranch = \"feat/*\"\nwhy = \"Reviewed later\"\n\
                  [[rule]]\nid = \"no-trades\"\ncommand = \"broker\"\nverdict = \"deny\"\nwhy = \"No.\"\n";
    world.write("vetogate.toml", policy);
    world.git(&["commit", "-qam", "Rules", "--date", "2020-01-02T00:00:00Z"]);
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    let world = &fixture.world;
    let for_an_hour =
        Reply::Approve { reach: Reach::For(Duration::from_hours(1)), arguments: None };
    fixture.decide(fixture.ask(PUSH), for_an_hour, Some("Release day"));
    let request = world.file_request(&[
        "override",
        "--reason",
        "The deploy is stuck",
        "db/migrations/0001_init.sql",
    ]);
    fixture.decide(request, Reply::APPROVE, None);

    let report = world.health().succeeded().json();
    let openings = report["openings"].as_array().unwrap();
    let listed: Vec<Value> = openings.iter().map(|it| json!([it["kind"], it["reason"]])).collect();
    assert_eq!(listed[0], json!(["exception", "Reviewed later"]));
    assert_eq!(openings[0]["since"], "2020-01-02T00:00:00Z");
    assert!(listed.contains(&json!(["scoped approval", "Release day"])), "{listed:?}");
    assert!(listed.contains(&json!(["override", "The deploy is stuck"])), "{listed:?}");
    assert!(report["runs"][1]["seconds_to_decide"].is_number());
    let shown = world.vetogate(&["health", "--last"]).succeeded().stdout;
    for figure in ["Rules", "Exceptions", "Interruptions a day"] {
        let line = shown.lines().find(|line| line.trim().starts_with(figure)).unwrap();
        assert!(line.ends_with("1  ▁█  up from 0"), "{shown}");
    }
}

#[test]
#[ignore = "needs systemd"]
fn the_timer_is_a_valid_unit_that_only_a_person_installs_or_removes() {
    let world = World::under_policy("");
    world.put_script("../stand-ins/systemctl", "echo \"$@\" >>~/calls");
    world.bash("vetogate health uninstall").denies("guard.human-only");
    run(&mut world.with_stand_ins(&["health", "install", "--at", "04:30"]), b"").succeeded();
    let folder = world.home.join(".config/systemd/user");
    let units = || {
        let mut units: Vec<_> =
            fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect();
        units.sort();
        units
    };
    let [service, timer] = &units()[..] else { panic!("{:?}", units()) };
    assert!(world.read(service).contains(&format!("\"health\" \"-C\" {:?}", world.project)));
    assert!(world.read(timer).contains("OnCalendar=*-*-* 04:30:00"));
    assert!(world.read("../calls").contains("--user enable vetogate-health-"));
    let verified = run(world.command("systemd-analyze").arg("verify").args([service, timer]), b"");
    assert!(!verified.succeeded().stderr.contains("vetogate-health"));

    run(&mut world.with_stand_ins(&["health", "uninstall"]), b"").succeeded();
    assert!(units().is_empty() && world.read("../calls").contains("disable --now"));
}

#[test]
fn watching_more_is_a_tightening_but_a_new_command_is_not() {
    let loosens = |old: &str, new: &str| {
        let [old, new] =
            [old, new].map(|it| Policy::parse(None, Some(&format!("[health]\n{it}"))).unwrap());
        !compare(&old, &new).loosens.is_empty()
    };
    for (less, more) in
        [("", "jobs.a = '1d'"), ("jobs.a = '2d'", "jobs.a = '1d'"), ("", "credentials = '~/a'")]
    {
        assert!(!loosens(less, more) && loosens(more, less), "{more}");
    }
    assert!(loosens("", "suites.a = 'make'") && loosens("suites.a = 'make'", ""));
}
