//! What a plan opens.

use vetogate_authority::DecisionStatus;
use vetogate_authority::decisions::{PlanRequirements, RecordStore, UnsignedPage, title};
use vetogate_authority::plans::{PlanCover, Plans, TierEvidence};
use vetogate_policy::Policy;
use vetogate_sign::{Kind, Outcome, Quorum, RequestBody};
use vetogate_test_machine::{ADA, BOB, DAY, HOUR, Machine, RED_FILE, SECOND, document, plan};

use crate::support::{
    Offline, assert_closed, assert_open, await_cached, open_paths, opening, record_files,
    with_plans,
};

#[test]
fn a_plan_opens_the_paths_that_it_names_on_its_own_branch() {
    let machine = Machine::new("");
    assert_closed(&machine, RED_FILE, "");
    machine.approve(&plan(&machine, RED_FILE, &[]));
    assert!(opening(&machine, RED_FILE).unwrap().contains("signed by ada"));
    assert_closed(&machine, &format!("other/{RED_FILE}"), "does not name this path");
    machine.approve(&plan(&machine, "db/**", &[(title::BRANCH, "later")]));
    assert_eq!(open_paths(&machine), [RED_FILE]);

    machine.git(&["switch", "-qc", "topic"]);
    assert_closed(&machine, RED_FILE, "is for the branch");
    machine.git(&["switch", "-q", "--detach"]);
    assert_closed(&machine, RED_FILE, "switch to one first");
    machine.git(&["switch", "-qc", "later"]);
    assert_eq!(open_paths(&machine), ["db/**"]);
    opening(&machine, RED_FILE).unwrap();
}

#[test]
fn only_the_approval_of_a_plan_or_an_override_opens_paths() {
    let machine = Machine::new("");
    let sections = [(title::PATHS, RED_FILE), (title::BRANCH, "main")];
    machine.approve(&document(&machine, Kind::Code, &sections));
    let shown = plan(&machine, RED_FILE, &[]);
    machine.decide(&shown, Outcome::SentBack);
    machine.decide(&shown, machine.yes(&plan(&machine, "README.md", &[])));
    assert_closed(&machine, RED_FILE, "is no approval");
    machine.approve(&document(&machine, Kind::Override, &sections));
    assert_open(&machine, RED_FILE);
}

#[test]
fn a_plan_ends_when_it_says_or_when_its_kind_and_branch_must() {
    for (kind, branch, asked, lasts) in [
        (Kind::Plan, "topic", 5 * DAY, 5 * DAY),
        (Kind::Plan, "topic", 99 * DAY, 7 * DAY),
        (Kind::Plan, "main", 99 * DAY, 2 * DAY),
        (Kind::Override, "topic", 99 * DAY, DAY),
    ] {
        let machine = Machine::new("[decisions]\nlasts = '7d'");
        machine.git(&["switch", "-qC", branch]);
        let shown = document(&machine, kind, &[(title::PATHS, RED_FILE), (title::BRANCH, branch)]);
        machine.decide(&shown, Outcome::approve(&shown, machine.clock.after(asked)).unwrap());
        machine.advance(lasts - SECOND);
        assert_open(&machine, RED_FILE);
        machine.advance(SECOND);
        assert_closed(&machine, RED_FILE, "expired");
    }
}

#[test]
fn a_plan_from_the_future_opens_nothing_until_its_date() {
    let machine = Machine::new("");
    let now = machine.clock.now();
    machine.advance(DAY);
    machine.approve(&plan(&machine, RED_FILE, &[]));
    await_cached(&machine, RED_FILE);
    machine.clock.set(now);
    assert_closed(&machine, RED_FILE, "clock");
}

#[test]
fn a_plan_that_has_been_cached_is_still_ended_by_time_an_edit_and_its_signers_removal() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let [page, signature] =
        record_files(&machine, &machine.approve(&plan(&machine, RED_FILE, &[])));
    await_cached(&machine, RED_FILE);

    let signed_at = machine.clock.now();
    machine.advance(HOUR);
    assert_closed(&machine, RED_FILE, "expired");
    machine.clock.set(signed_at);

    let texts = [&page, &signature].map(|file| (file, machine.read(file)));
    machine.write(&page, &texts[0].1.replace("Refunds", "Anything"));
    assert_closed(&machine, RED_FILE, "was edited after it was signed");
    machine.write(&signature, &texts[1].1.replace("Refunds", "Anything"));
    assert_closed(&machine, RED_FILE, "does not verify");
    texts.iter().for_each(|(file, text)| machine.write(file, text));
    assert_open(&machine, RED_FILE);

    machine.set_policy("", &[&BOB]);
    assert_closed(&machine, RED_FILE, "not a signer");
}

#[test]
fn a_plan_opens_nothing_in_a_project_that_it_does_not_name() {
    let (ours, theirs) = (Machine::new(""), Machine::new(""));
    let bring = |sections: &[(&str, &str)]| {
        for file in record_files(&theirs, &theirs.approve(&plan(&theirs, RED_FILE, sections))) {
            ours.write(file.strip_prefix(&theirs.project).unwrap(), &theirs.read(&file));
        }
    };
    bring(&[]);
    assert_closed(&ours, RED_FILE, "is for another repository");
    bring(&[(title::REPOSITORIES, &format!("{} ours", ours.accepted().name))]);
    assert_open(&ours, RED_FILE);
}

#[test]
fn a_plan_needs_the_signers_that_the_zones_take_now_even_by_an_unaccepted_edit() {
    const TWO: &str = "[zones]\nsignatures = 2";
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let shown = plan(&machine, RED_FILE, &[]);
    let by_one = machine.approve(&shown);
    let edited = Policy::parse(None, Some(TWO)).unwrap();
    assert!(with_plans(&machine, &Offline, |it| it
        .permit_all(&edited)
        .unwrap()
        .patterns
        .is_empty()));

    machine.set_policy(TWO, &[&ADA, &BOB]);
    assert_closed(&machine, RED_FILE, "needs 2 signatures");
    assert_eq!(machine.status(&by_one), DecisionStatus::NoLongerFits);
    let shown = RequestBody { quorum: Quorum { signatures: 2, independent: false }, ..shown };
    machine.admit(machine.sign(&shown, machine.yes(&shown), &[&ADA, &BOB]));
    assert_open(&machine, RED_FILE);
}

/// Who committed a plan, and what became of its pull request.
struct Evidence(&'static str, Result<&'static str, &'static str>);

impl TierEvidence for Evidence {
    fn committers(&self, _: &UnsignedPage) -> Result<Vec<String>, String> {
        Ok(vec!["ada@example.com".to_owned(), self.0.to_owned()])
    }

    fn pull_request(&self, _: &UnsignedPage) -> Result<String, String> {
        self.1.map(str::to_owned).map_err(str::to_owned)
    }
}

#[test]
fn an_unsigned_plan_counts_only_on_the_evidence_that_the_tier_asks_for() {
    let machine = Machine::new("");
    let expires = machine.clock.now().strftime("%F");
    machine.write("decisions/refunds.md", &format!(
        "---\nversion: 1\nbranch: main\nexpires: {expires}\npaths:\n  - {RED_FILE}\n---\n\n# Refunds\n\n\
         ## Need\n\nAsked for.\n\n## Cost\n\nAn hour a day.\n\n## Boundary\n\nWhole ones.\n\n\
         ## Decisions\n\n### Which table?\n\nAnswer: A new one.\n\nMost likely wrong: the reports.\n"
    ));
    let (system, project) = (machine.system(), machine.accepted());
    let records = RecordStore::of(&system, &project.policy, &machine.project).read().unwrap();
    let opens = |tier: &str, branch: &str, evidence: Evidence| {
        let text = format!("[decisions]\ntier = '{tier}'\nagent_emails = ['bot@example.com']");
        let policy = Policy::parse(None, Some(&text)).unwrap();
        let requirements = PlanRequirements::of(&policy, &project.name, system.now());
        let plans = Plans::new(&records, &requirements, &policy, branch, None, &evidence);
        assert!(plans.cover("README.md").is_err());
        let opens = matches!(plans.cover(RED_FILE), Ok(PlanCover::Unsigned(..)));
        assert_eq!(plans.all().len(), usize::from(opens));
        opens
    };
    let all = || Evidence("bob@example.com", Ok("bob"));
    let none = || Evidence("bot@example.com", Err("nobody has"));
    assert!(opens("file", "main", none()) && !opens("file", "topic", all()));
    for tier in ["commit", "github"] {
        assert!(opens(tier, "main", all()) && !opens(tier, "main", none()), "{tier}");
    }
    assert!(!opens("signed", "main", all()));
    machine.advance(DAY);
    assert!(!opens("file", "main", all()));
}
