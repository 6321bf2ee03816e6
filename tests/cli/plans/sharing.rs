//! Two people with two homes, and two projects with one decisions repository.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use vetogate_authority::{AcceptTarget, enrol};
use vetogate_requests::Reply;

use super::{BRANCH, NEW, OLD, REASON};
use crate::support::approvals::ApprovalFixture;
use crate::support::terminal::NEW_KEY;
use crate::support::{VETOGATE, World, run};

pub const SHARED: &str = "[decisions]\npath = \"../brain\"\n";

impl World {
    /// A clone of an empty remote, beside the project.
    fn make_brain(&self) {
        self.git(&["init", "-q", "--bare", "-b", "main", "../brain.git"]);
        self.git(&["init", "-q", "-b", "main", "../brain"]);
        let remote = self.home.join("brain.git");
        self.git(&["-C", "../brain", "remote", "add", "origin", remote.to_str().unwrap()]);
    }

    fn clone_to(&self, from: &Path, to: &Path) {
        let mut clone = self.command("git");
        run(clone.current_dir(&self.home).arg("clone").args([from, to]), b"").succeeded();
    }

    /// Another home with fresh clones, whose owner has accepted the policy.
    fn colleague(&self) -> Self {
        self.commit();
        let other = Self::new();
        fs::remove_dir_all(&other.project).unwrap();
        other.clone_to(&self.project, &other.project);
        if self.has("../brain.git") {
            other.clone_to(&self.home.join("brain.git"), &other.home.join("brain"));
        }
        other.at_terminal(&[("Accept this policy?", "y\n")], &["policy", "accept"]).succeeded();
        other
    }

    fn take_from(&self, other: &Self) {
        other.commit();
        self.git(&[
            "pull",
            "-q",
            "--no-rebase",
            "--no-edit",
            other.project.to_str().unwrap(),
            BRANCH,
        ]);
    }
}

pub fn with_brain(policy: &str) -> ApprovalFixture {
    let world = World::guarded(policy);
    world.make_brain();
    world.git(&["switch", "-qc", BRANCH]);
    let fixture = ApprovalFixture::around(world);
    fixture.world.commit();
    fixture
}

/// The first signer enrols a second, who has not pulled that yet.
fn second_signer(first: &World) -> World {
    let second = first.colleague();
    assert_eq!(second.at_terminal(&NEW_KEY, &["signer", "add", "--name", "second"]).code, 3);
    first.take_from(&second);
    first.signing(&["signer", "add", "--from", "decisions/introductions/second.json"]).succeeded();
    second
}

#[test]
#[ignore = "needs Python"]
fn one_enrols_the_other_and_signs_and_after_a_pull_both_work() {
    let fixture = ApprovalFixture::on_branch("");
    let (first, second) = (&fixture.world, second_signer(&fixture.world));
    fixture.sign_plan(&["Refunds", "--path", NEW]);
    second.append_to(NEW).denies("zone.red");
    second.take_from(first);
    for world in [first, &second] {
        world.append_to(NEW).passes();
        world.append_to(OLD).denies("zone.red");
    }

    let file = second.write_plan(&["Wider ids", "--path", OLD]);
    let number = second.file_request(&["plan", "submit", &file]).to_string();
    second.signing(&["approve", &number, "--reason", REASON]).succeeded();
    first.take_from(&second);
    first.append_to(OLD).passes();
    assert_eq!(first.decisions(&["wider"])[0]["signers"][0], "second");
}

#[test]
#[ignore = "needs Python"]
fn a_separate_repository_is_pushed_on_signing_and_fetched_before_a_refusal() {
    let fixture = with_brain(SHARED);
    let (first, second) = (&fixture.world, second_signer(&fixture.world));
    assert!(!first.has("decisions/policy"));
    let (file, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    assert!(first.git(&["-C", "../brain.git", "log", "-1", "--format=%s"]).contains("Refunds"));
    second.take_from(first);
    assert!(!second.has(&file));
    second.append_to(NEW).passes();

    // The first signs again meanwhile, so the second's push has to catch up.
    fixture.sign_plan(&["Wider ids", "--path", OLD]);
    second.signing(&["plan", "revoke", &file, "--reason", "Not this quarter."]).succeeded();
    assert!(!first.opening_lines().contains("Refunds"));
    first.append_to(NEW).denies("is revoked");

    fs::rename(first.home.join("brain.git"), first.home.join("gone.git")).unwrap();
    first.append_to(OLD).passes();
    first.append_to(NEW).denies("could not be fetched");
    let number = first.file_request(&["override", "--reason", "Offline", NEW]).to_string();
    assert!(first.signing(&["approve", &number]).succeeded().stdout.contains("not pushed"));
    first.append_to(NEW).passes();
    assert!(first.vetogate(&["decisions"]).stderr.contains("not pushed"));
}

#[test]
#[ignore = "slow"]
fn a_plan_in_a_shared_repository_opens_only_the_projects_that_it_names() {
    let fixture = with_brain(SHARED);
    let (world, api) = (&fixture.world, fixture.world.home.join("api"));
    world.git(&["init", "-q", "-b", BRANCH, "../api"]);
    world.write("../api/vetogate.toml", SHARED);
    world.accept(&api);
    let key = fixture.key.public_key().to_string();
    let signer = vetogate_policy::Signer { name: "ada".into(), key, kinds: Vec::new() };
    enrol(&world.system(), AcceptTarget::Project(&api), signer, "test").unwrap();
    assert_eq!(fs::read_dir(world.home.join("brain/policy")).unwrap().count(), 2);

    fixture.sign_plan(&["Here", "--path", OLD]);
    fixture.sign_plan(&["Both", "--path", NEW, "--repository", "api"]);
    world.append_to(OLD).passes();
    world.append_to(NEW).passes();
    world.bash_in("../api", &format!("touch {NEW}")).passes();
    world.bash_in("../api", &format!("touch {OLD}")).denies("is for another repository");
    let listed =
        run(world.command(VETOGATE).current_dir(&api).args(["decisions", "--json"]), b"").json();
    assert_eq!([&listed[0]["state"], &listed[1]["state"]], ["in-force", "elsewhere"]);
}

#[test]
#[ignore = "needs Python"]
fn the_chain_moves_with_the_decisions_and_an_earlier_clone_follows_it() {
    let fixture = ApprovalFixture::on_branch("");
    let (first, second) = (&fixture.world, fixture.world.colleague());
    first.append_to_policy("\n[decisions]\npath = \"docs/records\"\n");
    first.signing(&["policy", "accept"]).succeeded();
    assert_eq!(fs::read_dir(first.project.join("docs/records/policy")).unwrap().count(), 2);
    fs::remove_dir_all(first.project.join("decisions")).unwrap();

    assert!(fixture.sign_plan(&["Refunds", "--path", NEW]).0.starts_with("docs/records/"));
    second.take_from(first);
    second.append_to(NEW).passes();
    first.colleague().append_to(NEW).passes();
}

#[test]
#[ignore = "needs Python"]
fn a_teammates_revocation_reaches_a_running_session_within_minutes() {
    let fixture = with_brain(SHARED);
    let (first, second) = (&fixture.world, second_signer(&fixture.world));
    second.take_from(first);
    let (file, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    first.append_to(NEW).passes();
    second.append_to(OLD).denies("does not name this path");
    second.signing(&["plan", "revoke", &file, "--reason", "Not this quarter."]).succeeded();
    first.append_to(NEW).passes();

    let marks = fs::read_dir(first.system().state.path().join("decisions")).unwrap().flatten();
    let mark =
        marks.map(|it| it.path()).find(|it| it.extension().is_some_and(|it| it == "fetched"));
    let earlier = SystemTime::now() - Duration::from_mins(6);
    fs::File::open(mark.unwrap()).unwrap().set_modified(earlier).unwrap();
    first.append_to(NEW).denies("is revoked");
}

#[test]
fn a_draft_that_was_merged_from_another_clone_does_not_block_the_fetch() {
    let fixture = with_brain(&format!("{SHARED}tier = \"commit\"\n"));
    let world = &fixture.world;
    fixture.decide(
        world.file_request(&["override", "--reason", "Pushes", OLD]),
        Reply::APPROVE,
        None,
    );
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.append_to(NEW).denies("waits for a person to commit it");
    world.clone_to(&world.home.join("brain.git"), &world.home.join("own"));
    world.write(file.replace("../brain", "../own"), &world.read(&file));
    for step in [&["add", "-A"][..], &["commit", "-qm", "Plan refunds"], &["push", "-q"]] {
        world.git(&[&["-C", "../own"], step].concat());
    }
    world.append_to(NEW).passes();
}
