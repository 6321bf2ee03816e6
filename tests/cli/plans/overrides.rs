//! The quick way out, and a person's own edits.

use std::time::Duration;

use jiff::Timestamp;
use vetogate_authority::ProjectPolicy;
use vetogate_authority::decisions::{PlanRequirements, RecordStore};
use vetogate_requests::{Reach, Reply};

use super::{NEW, OLD};
use crate::support::World;
use crate::support::approvals::ApprovalFixture;

#[test]
fn an_override_opens_its_paths_once_signed_and_is_recorded_with_its_reason() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    let ask = ["override", "--reason", "The deploy is stuck", OLD];
    world.bash(&format!("vetogate override --reason 'The deploy is stuck' {OLD}")).passes();
    assert_eq!(world.vetogate(&[&ask[..], &["--for", "25h"]].concat()).code, 1);
    assert_eq!(world.vetogate(&["override", "--reason", " "]).code, 1);
    assert_eq!(world.vetogate(&["override", "--reason", "Why", "../elsewhere"]).code, 1);
    let number = world.file_request(&ask);
    world.append_to(OLD).denies("zone.red");

    fixture.decide(number, Reply::APPROVE, None);
    world.vetogate(&ask).succeeded();
    world.append_to(OLD).passes();
    world.append_to(NEW).denies("does not name this path");
    let entry = &world.decisions(&["stuck"])[0];
    let time = |key: &str| entry[key].as_str().unwrap().parse::<Timestamp>().unwrap();
    assert_eq!(time("expires").duration_since(time("date")).as_secs(), 3600);
    assert!(world.read(entry["file"].as_str().unwrap()).contains("The deploy is stuck"));
}

#[test]
fn an_override_serves_on_a_detached_head_and_ends_when_its_time_is_up() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.git(&["switch", "-q", "--detach"]);
    let brief = Reply::Approve { reach: Reach::For(Duration::from_millis(1)), arguments: None };
    fixture.decide(world.file_request(&["override", "--reason", "Too short"]), brief, None);
    world.append_to(OLD).denies("expired at");
    fixture.decide(
        world.file_request(&["override", "--reason", "Bisecting"]),
        Reply::APPROVE,
        None,
    );
    world.append_to(OLD).passes();
    world.git(&["switch", "-qc", "feat/other"]);
    world.append_to(OLD).denies("is for a detached HEAD");
}

#[test]
fn a_project_without_git_gets_its_record_and_no_repository() {
    let world = World::new();
    std::fs::remove_dir_all(world.project.join(".git")).unwrap();
    world.write("vetogate.toml", "");
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    fixture.sign_plan(&["Refunds", "--path", NEW]);
    fixture.world.append_to(NEW).passes();
    fixture.world.append_to(OLD).denies("a project without git");
    assert!(!fixture.world.has(".git"));
}

#[test]
#[ignore = "needs Python"]
fn mine_signs_for_exact_content_and_opens_nothing_for_an_agent() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.write(NEW, "CREATE TABLE refunds (id int);\r\n");
    std::fs::remove_file(world.project.join(OLD)).unwrap();
    world.bash(&format!("vetogate approve --mine {NEW}")).denies("guard.human-only");
    world.signing(&["approve", "--mine", "db/migrations"]).succeeded();
    world.append_to(NEW).denies("zone.red");

    let system = world.system();
    let project = ProjectPolicy::all(&system).unwrap().remove(0);
    let all = RecordStore::of(&system, &project.policy, &world.project).read().unwrap();
    let bar = PlanRequirements::of(&project.policy, &project.name, Timestamp::now());
    let vouches =
        |path, text: Option<&str>| all.vouching(&bar, path, text.map(str::as_bytes)).count() == 1;
    assert!(vouches(NEW, Some("CREATE TABLE refunds (id int);\n")) && vouches(OLD, None));
    assert!(!vouches(NEW, Some("DROP TABLE users;\n")) && !vouches(NEW, None));
}
