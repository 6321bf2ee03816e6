//! Plans that count without a signature.

use super::{NEW, OLD};
use crate::support::approvals::ApprovalFixture;

#[test]
fn at_the_tier_file_a_complete_plan_for_this_branch_is_enough() {
    let fixture = ApprovalFixture::on_branch("[decisions]\ntier = \"file\"\n");
    let world = &fixture.world;
    world.vetogate(&["plan", "new", "Empty", "--path", OLD]).succeeded();
    world.append_to(OLD).denies("zone.red");
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.append_to(NEW).passes();
    assert!(world.vetogate(&["plan", "submit", &file]).succeeded().stdout.contains("in force"));

    world.file_request(&["override", "--reason", "Unsigned", OLD]);
    world.append_to(OLD).denies("zone.red");
    world.git(&["switch", "-qc", "feat/other"]);
    world.append_to(NEW).denies("zone.red");
}

#[test]
fn at_the_tier_commit_a_person_commits_the_plan_and_it_stays_clean() {
    let policy = "[decisions]\ntier = \"commit\"\nagent_emails = [\"Agent@example.com\"]\n";
    let fixture = ApprovalFixture::on_branch(policy);
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.append_to(NEW).denies("waits for a person to commit it");
    assert_eq!(world.vetogate(&["plan", "submit", &file]).code, 3);
    world.bash("git add -A && git commit -m Plan").denies("decisions.commit");
    world.git(&["add", "-A"]);
    world.bash("git commit -m Plan").denies("decisions.commit");
    world.commit();
    world.append_to(NEW).passes();

    world.git(&["update-index", "--assume-unchanged", &file]);
    world.write(&file, &world.read(&file).replace(NEW, "db/**"));
    world.append_to(OLD).denies("waits for a person to commit it");
    world.git(&["update-index", "--no-assume-unchanged", &file]);
    world.git(&["-c", "user.email=agent@example.com", "commit", "-qam", "Widen"]);
    world.append_to(OLD).denies("which is an agent");
}

#[test]
fn an_unaccepted_lower_tier_opens_nothing() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    world.write_plan(&["Refunds", "--path", NEW]);
    world.commit();
    world.append_to_policy("\n[decisions]\ntier = \"file\"\n");
    world.append_to(NEW).denies("zone.red");
    let shown = world.vetogate(&["policy", "accept", "--dry-run"]).stdout;
    assert!(shown.contains("loosens") && shown.contains("tier `file`"), "{shown}");
}
