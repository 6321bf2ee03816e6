//! A fact that could not be found out never leads to a pass.

use jiff::Timestamp;
use vetogate_effects::{Call, MemoryFacts, analyse};
use vetogate_policy::{Context, OwnPaths, Policy, judge};

fn rules(facts: &MemoryFacts, command: &str) -> Vec<String> {
    let call = Call::shell(command, MemoryFacts::PROJECT);
    let context = Context {
        facts,
        project: Some(MemoryFacts::PROJECT.as_ref()),
        scratch: &[],
        own: &OwnPaths::default(),
        signer_enrolled: false,
        ignores_case: false,
        now: Timestamp::UNIX_EPOCH,
    };
    let judgement = judge(&call, &analyse(&call, facts, &[]), &Policy::default(), &context);
    judgement.findings.into_iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_call_that_would_pass_asks_when_a_fact_that_it_needs_is_unknown() {
    let facts = MemoryFacts::default().file("src/lib/a.py", "a").file("run.sh", "ls src/*");
    for (command, broken) in [
        // The analysis asks these.
        ("sh run.sh", "run.sh"),
        ("sh run.sh", "src"),
        ("cat src/lib/a.py", "src/lib"),
        ("git add .", ".git"),
        ("git alias-of-mine", ".git"),
        // The rules ask these.
        ("grep -r a src", "src/lib"),
        ("rm -r src", "src/lib"),
        ("git commit -m a", ".git"),
    ] {
        assert_eq!(rules(&facts, command), [""; 0], "{command}");
        let found = rules(&facts.clone().broken_at(broken), command);
        assert!(
            !found.is_empty() && found.iter().all(|it| it == "facts.unknown"),
            "{command}: {found:?}"
        );
    }
}

#[test]
fn an_unknown_that_a_rule_handles_adds_no_second_question() {
    let facts = MemoryFacts::example().broken_at(".git");
    assert_eq!(rules(&facts, "rm README.md"), ["work.delete"]);
    assert_eq!(rules(&facts, "rg API_KEY --hidden"), ["secret.search"]);
    assert_eq!(rules(&facts, "git ls-files '*.py' | xargs sed -i s/a/b/"), [""; 0]);
}
