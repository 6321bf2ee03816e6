use serde_json::json;
use vetogate_sign::*;
use vetogate_sys::{Digest, Id};

use crate::support::*;

fn in_another_session() -> RequestBody {
    RequestBody { session: Some("two".into()), ..push() }
}

#[test]
#[ignore = "needs OpenSSH"]
fn an_exact_approval_fits_a_retry_until_it_expires_or_the_script_changes() {
    let approved = verified(&push(), approval().outcome);
    assert!(approved.grant_for(&in_another_session(), NOW).is_ok());
    assert_eq!(approved.grant_for(&push(), LATER), Err(Misfit::Expired(LATER)));
    assert_eq!(
        approved.grant_for(&call("git push -f", "origin main"), NOW),
        Err(Misfit::NotCovered)
    );
    let elsewhere = RequestBody { project: "blog".into(), ..push() };
    assert_eq!(approved.grant_for(&elsewhere, NOW), Err(Misfit::NotCovered));
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_grant_does_not_fit_an_attempt_that_needs_other_signers() {
    let quorum = Quorum { independent: true, ..Quorum::ONE };
    let attempt = RequestBody { quorum, person: Some("ada".into()), ..push() };
    let approved = verified(&push(), approval().outcome);
    assert_eq!(approved.grant_for(&attempt, NOW), Err(Misfit::Quorum(quorum)));
}

#[test]
fn the_digest_is_of_compact_json_with_sorted_keys() {
    let sorted = r#"{"call":{"directory":"/shop","facts":[{"text":"git push","title":"release.sh"}],"input":{"command":"./release.sh","timeout":0.1},"tool":"Bash"}}"#;
    assert_eq!(push().content.digest(), Digest::of(sorted));
}

#[test]
#[ignore = "needs OpenSSH"]
fn changed_arguments_come_back_with_the_grant_for_the_original_call() {
    let arguments = json!({"command": "./release.sh --dry-run"});
    let approved = verified(&push(), Outcome::approve_changed(&push(), arguments.clone(), LATER));
    assert_eq!(approved.grant_for(&push(), NOW).unwrap().arguments, Some(arguments));
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_scoped_approval_fits_only_calls_that_stay_within_its_scopes_and_session() {
    let approved = verified(&push(), Outcome::approve_for_session(&push(), LATER).unwrap());
    assert!(approved.grant_for(&call("git push -q", "origin main"), NOW).is_ok());
    assert_eq!(approved.grant_for(&in_another_session(), NOW), Err(Misfit::OtherSession));
    let other = call("git push", "origin live").scopes;
    for scopes in [Vec::new(), [push().scopes, other.clone()].concat(), other] {
        assert_eq!(
            approved.grant_for(&RequestBody { scopes, ..push() }, NOW),
            Err(Misfit::NotCovered)
        );
    }
    let timed = verified(&push(), Outcome::approve_until(&push(), LATER));
    assert!(timed.grant_for(&in_another_session(), NOW).is_ok());
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_refusal_or_an_approval_of_another_kind_grants_nothing() {
    for outcome in [Outcome::SentBack, Outcome::kill(&push()), Outcome::Revoked(approval().id)] {
        assert_eq!(verified(&push(), outcome).grant_for(&push(), NOW), Err(Misfit::NotApproved));
    }
    let draft = RequestBody {
        content: Content::Document { kind: Kind::Draft, sections: vec![] },
        ..push()
    };
    let approved = verified(&draft, Outcome::approve_until(&draft, LATER));
    assert_eq!(approved.grant_for(&push(), NOW), Err(Misfit::NotApproved));
}

fn approved(content: Content) -> Verified {
    let shown = RequestBody::new("shop", "ada", "changes the rules", content);
    verified(&shown, Outcome::approve(&shown, LATER).unwrap())
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_policy_approval_holds_for_one_text_after_one_predecessor() {
    let previous = Some(Digest::of("old"));
    let accepted = approved(Content::Policy {
        text: "new".into(),
        previous,
        loosens: vec![],
        tightens: vec![],
    });
    assert!(accepted.accepts_policy("new", previous));
    assert!(!accepted.accepts_policy("newer", previous));
    assert!(!accepted.accepts_policy("new", None));
}

#[test]
#[ignore = "needs OpenSSH"]
fn resuming_ends_one_pause_and_no_later_one() {
    let pause = Id::random().unwrap();
    let resumed = approved(Content::Resume { pause });
    assert!(resumed.resumes(pause));
    assert!(!resumed.resumes(Id::random().unwrap()));
}
