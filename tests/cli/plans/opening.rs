//! What a signed plan opens, and what ends it.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use vetogate_authority::ProjectPolicy;
use vetogate_authority::decisions::{PlanRequirements, RecordStore, Void};
use vetogate_hosts::Host;
use vetogate_requests::{Choice, Reach, Reply};

use super::{BRANCH, NEW, OLD, REASON};
use crate::support::approvals::{ApprovalFixture, instead, new_key};
use crate::support::files::await_file_clock;
use crate::support::mock::eventually;
use crate::support::{VETOGATE, World, run};

#[test]
#[ignore = "needs the agent clients"]
fn claude_code_is_stopped_by_edit_sed_and_python_until_a_plan_is_signed() {
    let fixture = ApprovalFixture::around(World::initialised(Host::Claude, &[]));
    let world = &fixture.world;
    world.commit();
    world.git(&["switch", "-qc", BRANCH]);
    let original = world.read(OLD);
    let edit = json!({"file_path": format!("{{project}}/{OLD}"), "old_string": "users", "new_string": "people"});
    let python = format!("python3 -c \"open('{OLD}', 'a').write('-- python')\"");
    let edits = || {
        let claude = world.client(Host::Claude).read(OLD).call("Edit", edit.clone());
        claude.shell(&format!("sed -i s/int/bigint/ {OLD}")).shell(&python)
    };

    let transcript = edits().shell(&format!("vetogate plan new Refunds --path {OLD}")).run();
    for call in 1..=3 {
        for text in ["**/migrations/**", BRANCH, "vetogate plan new", "vetogate override --reason"]
        {
            transcript.says(call, text);
        }
    }
    transcript.says(4, "-refunds.md");
    assert_eq!(world.read(OLD), original);

    fixture.sign_plan(&["Wider ids", "--path", OLD]);
    let transcript = edits().create(NEW, "DROP TABLE people;").run();
    assert_eq!(world.read(OLD), "CREATE TABLE people (id bigint);\n-- python");
    transcript.says(4, "does not name this path");
    assert!(!world.has(NEW));
}

#[test]
fn a_plan_opens_its_own_paths_on_its_own_branch() {
    let fixture = ApprovalFixture::on_branch("[zones]\nauthority = [\"docs/**\"]\n");
    let world = &fixture.world;
    let page = "app/billing/[id]/page.tsx";
    let (file, _) =
        fixture.sign_plan(&["Refunds", "--path", NEW, "--path", page, "--path", "docs/"]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert!(world.git(&["log", "-1", "--format=%B"]).contains(REASON));
    assert!(world.read(&file).contains("signed-by: ada") && world.read(&file).contains(REASON));

    world.append_to(NEW).passes();
    world.bash("mkdir -p 'app/billing/[id]'").passes();
    world.append_to(page).passes();
    world.append_to(OLD).denies("does not name this path");
    world.append_to(&format!("other/{NEW}")).denies("zone.red");
    world.bash(&format!("touch {NEW} {OLD}")).denies(OLD);
    world.bash("rm -r db/migrations").denies("zone.red");
    world.append_to("docs/voice.md").denies("zone.authority");
    let opening = world.opening_lines();
    assert!(opening.contains("Refunds") && opening.contains(NEW), "{opening}");

    world.git(&["switch", "-qc", "feat/other"]);
    world.append_to(NEW).denies("is for the branch `feat/refunds`");
    assert!(!world.opening_lines().contains("In force"));
    world.git(&["switch", "-q", "--detach", BRANCH]);
    world.append_to(NEW).denies("detached HEAD");
    assert!(world.vetogate(&["plan", "new"]).stderr.contains("--branch"));

    world.git(&["switch", "-q", BRANCH]);
    run(world.command("git").args(["rebase", "--exec", "false", "HEAD~1"]), b"");
    assert_eq!(world.git(&["branch", "--show-current"]), "");
    world.append_to(NEW).passes();
}

#[test]
fn each_worktree_has_its_own_branch_and_gets_its_own_record() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    let tree = ".claude/worktrees/refunds";
    world.git(&["worktree", "add", "-qb", BRANCH, tree]);
    let file = world.write_plan(&["Refunds", "--path", NEW, "--branch", BRANCH]);
    fs::rename(world.project.join(&file), world.project.join(tree).join(&file)).unwrap();
    let mut submit = world.command(VETOGATE);
    submit.current_dir(world.project.join(tree)).args(["plan", "submit", &file]);
    assert_eq!(run(&mut submit, b"").code, 3);
    fixture.decide(1, Reply::APPROVE, Some(REASON));

    assert!(world.git(&["log", "-1", "--format=%s", BRANCH]).contains("Sign the plan"));
    world.append_to(&format!("{tree}/{NEW}")).passes();
    world.bash_in(tree, &format!("touch {NEW}")).passes();
    world.append_to(NEW).denies("the branch `main`");
}

#[test]
fn editing_a_record_voids_it_and_resaving_it_does_not() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let (file, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    let signature = file.replace(".md", ".sig.json");
    let (page, proof) = (world.read(&file), world.read(&signature));
    // The second call is answered from the cache.
    (0..2).for_each(|_| world.append_to(NEW).passes());

    world.write(&file, &page.replace("Whole refunds", "Other refunds"));
    world.append_to(NEW).denies("was edited after it was signed");
    assert_eq!(world.decisions(&[])[0]["state"], "void");
    assert_eq!(world.vetogate(&["plan", "submit", &file]).code, 1);

    for (path, text) in [(&file, &page), (&signature, &proof)] {
        world.write(path, &text.replace("0002_refunds.sql", "**"));
    }
    world.append_to(OLD).denies("does not verify");
    assert!(!world.opening_lines().contains("Refunds"));

    for (path, text) in [(&file, &page), (&signature, &proof)] {
        world.write(path, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    }
    world.append_to(NEW).passes();
    fs::remove_file(world.project.join(&signature)).unwrap();
    world.append_to(NEW).denies("zone.red");
}

#[test]
#[ignore = "slow"]
fn a_plan_from_a_stranger_or_another_project_opens_nothing() {
    let (ours, theirs) = (ApprovalFixture::on_branch(""), ApprovalFixture::on_branch(""));
    let (file, _) = theirs.sign_plan(&["Refunds", "--path", NEW]);
    for path in [file.replace(".md", ".sig.json"), file] {
        ours.world.write(&path, &theirs.world.read(&path));
    }
    ours.world.append_to(NEW).denies("is for another repository");

    let file = ours.world.write_plan(&["Own", "--path", OLD]);
    ours.world.commit();
    let number = ours.world.file_request(&["plan", "submit", &file]);
    let forged = ours.signed(&new_key(&ours.world, "agent"), number, Reply::APPROVE, Some(REASON));
    assert!(ours.requests.submit(&forged).is_err());
    ours.world.append_to(OLD).denies("zone.red");
}

#[test]
fn a_superseded_or_revoked_plan_stays_closed_in_an_older_checkout() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let (first, _) = fixture.sign_plan(&["Refunds", "--path", "db/migrations"]);
    world.git(&["tag", "first"]);
    world.append_to(OLD).passes();
    let (_, second) = fixture.sign_plan(&["Narrower", "--path", NEW, "--supersedes", &first]);
    world.append_to(OLD).denies("is superseded by");
    world.append_to(NEW).passes();

    fixture.decide(second, Reply::Revoke, Some("Finance changed its mind."));
    world.append_to(NEW).denies("is revoked");
    let listed = world.decisions(&[]);
    let states = [0, 1, 2].map(|at| listed[at]["state"].as_str().unwrap());
    assert_eq!(states, ["recorded", "revoked", "superseded"]);
    assert_eq!(world.decisions(&["CHANGED", "mind"]).as_array().unwrap().len(), 1);

    world.git(&["reset", "-q", "--hard", "first"]);
    world.append_to(OLD).denies("is revoked");
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
fn a_plan_on_main_lasts_two_days_at_most() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    let sheet = world.read(&file);
    let expires = sheet.lines().find(|line| line.starts_with("expires")).unwrap();
    let next_week = (Timestamp::now() + SignedDuration::from_hours(7 * 24)).strftime("%F");
    for (day, complaint) in [(next_week.to_string(), "48 hours"), ("2020-01-01".into(), "past")] {
        world.write(&file, &sheet.replace(expires, &format!("expires: {day}")));
        let refused = world.vetogate(&["plan", "submit", &file]);
        assert!(refused.code == 1 && refused.stderr.contains(complaint), "{refused:?}");
    }
    world.write(&file, &sheet);
    let number = world.file_request(&["plan", "submit", &file]);
    let reply =
        Reply::Approve { reach: Reach::For(std::time::Duration::from_hours(49)), arguments: None };
    let choice = Choice { number, reply, feedback: Some(REASON.into()) };
    assert!(fixture.requests.draft(&[choice]).is_err());
    fixture.decide(number, Reply::APPROVE, Some(REASON));
    world.append_to(NEW).passes();

    let (system, later) = (world.system(), Timestamp::now() + SignedDuration::from_hours(49));
    let project = ProjectPolicy::all(&system).unwrap().remove(0);
    let all = RecordStore::of(&system, &project.policy, &world.project).read().unwrap();
    let requirements = PlanRequirements::of(&project.policy, &project.name, later);
    assert!(matches!(all.validate(&all.records()[0], &requirements), Err(Void::Expired(_))));
}

#[test]
#[ignore = "needs Python"]
fn approve_takes_a_reason_and_the_agent_hears_what_was_overturned() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.file_request(&["plan", "submit", &file]);
    assert!(world.vetogate(&["approve", "1"]).stderr.contains("with a reason"));
    let approve = ["approve", "1", "--reason", REASON, "--overturn"];
    assert!(world.vetogate(&[&approve[..], &["3=No"]].concat()).stderr.contains("no answer 3"));
    world.append_to(NEW).denies("zone.red");

    let signed = world.signing(&[&approve[..], &["2=Leave them empty."]].concat()).succeeded();
    assert!(signed.stdout.contains(&format!("recorded in {file}.")), "{signed:?}");
    let heard = world.vetogate(&["plan", "submit", &file]).succeeded().stdout;
    for told in [heard, world.read(&file), world.opening_lines()] {
        assert!(told.contains("old orders?") && told.contains("Leave them empty."), "{told}");
    }
    world.append_to(NEW).passes();
}

#[test]
fn a_zone_that_takes_two_signers_is_not_opened_by_an_earlier_plan_with_one() {
    let fixture = ApprovalFixture::on_branch("");
    fixture.sign_plan(&["Refunds", "--path", NEW]);
    (0..2).for_each(|_| fixture.world.append_to(NEW).passes());
    fixture.world.append_to_policy("\n[zones]\nsignatures = 2\n");
    fixture.world.append_to(NEW).denies("needs 2 signatures");
}

#[test]
fn a_plan_is_not_signed_together_with_words_that_its_record_would_publish() {
    let fixture = ApprovalFixture::on_branch("");
    let file = fixture.world.write_plan(&["Refunds", "--path", NEW]);
    let number = fixture.world.file_request(&["plan", "submit", &file]);
    let plan = Choice { number, reply: Reply::APPROVE, feedback: Some(REASON.into()) };
    let number = fixture.ask("npm publish");
    let with_call =
        |reply| fixture.requests.draft(&[plan.clone(), Choice { number, reply, feedback: None }]);
    with_call(Reply::APPROVE).unwrap();
    let refusal = with_call(instead("npm publish --otp 123456")).unwrap_err();
    assert!(refusal.to_string().contains("decide it on its own"), "{refusal}");
}

#[test]
#[ignore = "slow"]
fn a_plan_and_what_ends_it_are_found_behind_many_newer_records() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let (file, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    let (ended, _) = fixture.sign_plan(&["Wider ids", "--path", OLD]);
    let elsewhere = ["Later", "--branch", "feat/later", "--path", "db/migrations/9.sql"];
    fixture.sign_plan(&[&elsewhere[..], &["--supersedes", &ended]].concat());
    std::fs::remove_dir_all(world.system().state.grants()).unwrap();
    // The index orders by the second.
    let second = Timestamp::now().as_second();
    eventually(|| (Timestamp::now().as_second() > second).then_some(()));
    let (other, _) = fixture.sign_plan(&elsewhere);
    for (copy, ending) in (0..40).flat_map(|copy| [(copy, ".md"), (copy, ".sig.json")]) {
        world.write(format!("decisions/{copy}{ending}"), &world.read(other.replace(".md", ending)));
    }
    world.append_to(OLD).denies("is superseded by");

    // A signature that is mended in place is read again.
    let signature = file.replace(".md", ".sig.json");
    let signed = world.read(&signature);
    world.write(&signature, &signed.replace("feat/refunds", "feat/another"));
    await_file_clock();
    world.append_to(NEW).denies("zone.red");
    world.write(&signature, &signed);
    world.append_to(NEW).passes();
}
