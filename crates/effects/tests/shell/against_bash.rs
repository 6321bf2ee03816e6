use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use vetogate_effects::{Content, Effect, EffectKind, OperationKind, Target, word};

use crate::generator::script;
use crate::sandbox::Sandbox;

#[path = "../../../../tests/support/seeds.rs"]
mod seeds;

/// Checks a property of `cases` values for each seed, or of as many as `CASES` says.
fn check_each_seed<S: Strategy>(
    cases: u32,
    values: impl Fn() -> S + Sync,
    property: impl Fn(S::Value) -> Result<(), TestCaseError> + Sync,
) {
    let cases = std::env::var("CASES").map_or(cases, |text| text.parse().unwrap());
    let (seeds, failures) = (Mutex::new(seeds::seeds(1..=20)), Mutex::new(Vec::new()));
    let next_seed = || seeds.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let mut runner = TestRunner::new(Config {
                cases,
                rng_seed: RngSeed::Fixed(seed),
                failure_persistence: None,
                max_shrink_iters: 200,
                ..Config::default()
            });
            if let Err(failure) = runner.run(&values(), &property) {
                failures.lock().unwrap().push(format!("seed {seed}: {failure}"));
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().unwrap().get())
            .for_each(|_| drop(scope.spawn(work)));
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn covers(target: &Target, changed: &Path, with_contents: bool) -> bool {
    // A hole also stands for a wildcard after it, which could not be expanded.
    let pattern = target.path.to_string_lossy();
    let pattern = match target.is_exact() {
        true => {
            return changed == target.path || (with_contents && changed.starts_with(&target.path));
        }
        false => format!("{}*", word::known_prefix(&pattern).trim_end_matches('/')),
    };
    word::fits(&pattern, &changed.to_string_lossy())
}

fn predicts(effect: &Effect, changed: &Path) -> bool {
    match &effect.kind {
        // A copy of something unknown may be a whole folder.
        EffectKind::Write { target, content, .. } => {
            covers(target, changed, *content == Content::Whole(None))
        }
        EffectKind::Delete { target, .. } => covers(target, changed, true),
        _ => false,
    }
}

fn is_unreadable(effect: &Effect) -> bool {
    matches!(&effect.kind, EffectKind::Operation(operation) if operation.kind == OperationKind::Unreadable)
}

#[test]
#[ignore = "needs bash"]
fn every_file_that_bash_changes_was_predicted() {
    let [scripts, unreadable, changes, exact] = [0; 4].map(AtomicUsize::new);
    let is_exact = |effect: &Effect| match &effect.kind {
        EffectKind::Write { target, .. } | EffectKind::Delete { target, .. } => target.is_exact(),
        _ => false,
    };
    check_each_seed(200, script, |script| {
        let sandbox = Sandbox::new();
        let effects = sandbox.predict(&script);
        let gave_up = effects.iter().any(is_unreadable);
        scripts.fetch_add(1, Relaxed);
        unreadable.fetch_add(gave_up.into(), Relaxed);
        for changed in sandbox.run(&script) {
            let predictions: Vec<_> = effects.iter().filter(|it| predicts(it, &changed)).collect();
            changes.fetch_add(1, Relaxed);
            exact.fetch_add(predictions.iter().any(|it| is_exact(it)).into(), Relaxed);
            if predictions.is_empty() && !gave_up {
                let outlines: Vec<_> =
                    effects.iter().filter_map(|it| it.kind.outline(&sandbox.work)).collect();
                return Err(TestCaseError::fail(format!("{changed:?} is not among {outlines:?}")));
            }
        }
        Ok(())
    });
    // Calling everything unknown or unreadable would satisfy the property, too.
    let [scripts, unreadable, changes, exact] =
        [scripts, unreadable, changes, exact].map(AtomicUsize::into_inner);
    println!("{exact} of {changes} changed files were predicted by their exact path");
    println!("{unreadable} of {scripts} scripts were unreadable");
    assert!(changes > 0 && exact * 10 >= changes * 9, "{exact} of {changes}");
    assert!(unreadable * 100 <= scripts * 3, "{unreadable} of {scripts}");
}

/// The files named by each `touch` in another parser's tree.
fn touched_according_to_rable(script: &str) -> BTreeSet<String> {
    let nodes = rable::parse(script, false).unwrap();
    let tree = format!("{nodes:?}");
    let names = tree.split("Word { value: \"mark").skip(1);
    names.map(|rest| format!("mark{}", rest.split('"').next().unwrap())).collect()
}

fn marked_scripts() -> impl Strategy<Value = String> {
    let forms = proptest::sample::select(
        &[
            "@; %",
            "@\n%",
            "@ && x || %",
            "{ @; } | { %; }",
            "( @ ); %",
            "x \"$(touch mark)\" <(touch mark); @; %",
            "if @; then %; fi",
            "until x; do @; done; %",
            "case $x in a) @;; b | c) %;; esac",
            "x 'touch mark' \"touch mark\"; @ # touch mark\n%",
            "x <<'E'\ntouch mark\nE\n@; %",
        ][..],
    );
    Just("touch mark".to_owned()).prop_recursive(5, 24, 2, move |inner| {
        (forms.clone(), inner.clone(), inner).prop_map(|(form, one, two)| {
            form.replace('%', "\0").replace('@', &one).replace('\0', &two)
        })
    })
}

#[test]
#[ignore = "slow"]
fn an_independent_parser_finds_the_same_commands() {
    check_each_seed(50, marked_scripts, |script| {
        let numbered = script.split_inclusive("mark").enumerate();
        let script: String = numbered
            .map(|(number, piece)| piece.replace("mark", &format!("mark{number}")))
            .collect();
        let outline = vetogate_effects::MemoryFacts::default().outline(&script);
        let ours: BTreeSet<_> = outline.split("; ").map(|it| it.replace("touch ", "")).collect();
        prop_assert_eq!(ours, touched_according_to_rable(&script), "{}", script);
        Ok(())
    });
}
