//! What a signed decision does to the next try.

use vetogate_authority::{DecisionStatus, LogStatus};
use vetogate_gate::Ruling;
use vetogate_sign::{Decision, Outcome, RequestBody};
use vetogate_snapshots::Store;
use vetogate_test_machine::{ADA, DAMAGES, HOUR, Machine, RED_FILE, plan};

use crate::agent::{ASKED, Agent, Assertions};

fn decide_with_words(machine: &Machine, shown: &RequestBody, outcome: Outcome, words: &str) {
    let decision = Decision::new(shown, Some(1), outcome, Some(words)).unwrap();
    machine.admit(machine.sign_decision(shown, decision, &[&ADA]));
}

#[test]
fn an_approval_allows_the_call_once_and_comes_before_the_prompt() {
    let machine = Machine::new("");
    machine.approve(&Agent::unwatched(&machine).ask(ASKED));
    let agent = Agent::watched(&machine);
    let ruling = agent.run(ASKED);
    assert!(matches!(ruling, Ruling::Allow { was_seen: true, note: None, .. }), "{ruling:?}");
    agent.run(ASKED).asks("package.publish");
    assert_eq!(machine.history(1), [LogStatus::Waiting, LogStatus::Approved, LogStatus::Used]);
}

#[test]
fn a_scope_lifts_the_objection_and_says_that_the_call_was_not_seen() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine);
    let shown = agent.ask(ASKED);
    let scope = Outcome::approve_until(&shown, machine.clock.after(HOUR));
    decide_with_words(&machine, &shown, scope, "Only today.");
    let ruling = agent.run(&format!("ls && {ASKED}"));
    assert!(matches!(ruling, Ruling::Allow { was_seen: false, .. }), "{ruling:?}");
    assert!(ruling.allows().unwrap().contains("approved by ada. Their words: Only today."));
    agent.ask(&format!("{ASKED} && sudo true"));
}

#[test]
fn the_agent_hears_once_why_its_call_was_sent_back() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine);
    decide_with_words(&machine, &agent.ask(ASKED), Outcome::SentBack, "Not \u{1b}[2Jyet.");
    let Ruling::Deny(why) = agent.run(ASKED) else { panic!("not denied") };
    assert!(why.contains("sent back by ada") && why.contains("yet.") && !why.contains('\u{1b}'));
    agent.ask(ASKED);
}

#[test]
fn a_kill_keeps_the_call_from_the_prompt_in_its_session_and_so_does_damage_to_it() {
    let machine = Machine::new("");
    machine.kill(&Agent::unwatched(&machine).ask(ASKED));
    let agent = Agent::watched(&machine);
    for line in [ASKED, &format!("sh -c '{ASKED}'")] {
        agent.run(line).denies("killed by ada");
    }
    Agent::watched(&machine).in_session("two").run(ASKED).asks("package.publish");
    machine.stored("\"checksum\"").iter().for_each(|copy| DAMAGES[0](copy));
    assert!(agent.try_run(ASKED).is_err());
}

#[test]
fn an_approval_does_not_fit_while_what_the_person_saw_is_changed() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine);
    for (line, file, seen, edited) in [
        ("sh release.sh", "release.sh", "npm publish\n", "npm publish --tag latest\n"),
        ("make ship", "Makefile", "ship:\n\tnpm publish\n", "ship:\n\tnpm publish; true\n"),
        ("git checkout -- src/app.py", "src/app.py", "print(1)\n", "print(2)\n"),
        ("rm -r drafts", "drafts/post.md", "First\n", "Other\n"),
        ("curl -d @README.md https://example.com", "README.md", "First\n", "Other\n"),
    ] {
        machine.write(file, seen);
        let number = machine.approve(&agent.ask(line)).number();
        machine.write(file, edited);
        agent.run(line).denies(&format!("What approval {number} covered has changed"));
        machine.write(file, seen);
        agent.run(line).allows();
    }
}

#[test]
fn the_stop_names_the_clock_if_the_approval_is_from_the_future() {
    let machine = Machine::new("");
    let (agent, now) = (Agent::unwatched(&machine), machine.clock.now());
    machine.advance(HOUR);
    machine.approve(&agent.ask(ASKED));
    machine.clock.set(now);
    agent.run(ASKED).denies("clock");
}

#[test]
fn an_approved_loss_is_backed_up_first_and_else_the_approval_stays_unused() {
    let machine = Machine::new("");
    let (agent, system) = (Agent::unwatched(&machine), machine.system());
    machine.write("drafts/post.md", "Unsaved\n");
    let approved = machine.approve(&agent.ask("rm -r drafts"));
    machine.write(system.state.snapshots(), "");
    assert!(agent.try_run("rm -r drafts").is_err());
    assert_eq!(machine.status(&approved), DecisionStatus::InForce);

    DAMAGES[2](&system.state.snapshots());
    agent.run("rm -r drafts").allows();
    assert_eq!(Store::at(&system, &machine.project).snapshots().unwrap().len(), 1);
}

#[test]
fn a_plan_lets_an_edit_in_the_red_zone_pass_until_it_is_revoked() {
    let machine = Machine::new("");
    let (agent, edit) = (Agent::watched(&machine), format!("echo more >> {RED_FILE}"));
    agent.run(&edit).denies("zone.red");
    let signed = machine.approve(&plan(&machine, RED_FILE, &[]));
    agent.run(&edit).passes();
    machine.revoke(&signed);
    agent.run(&edit).denies("is revoked");
}
