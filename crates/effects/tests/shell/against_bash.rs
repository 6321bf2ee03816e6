use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use vetogate_effects::{Act, Content, Effect, EffectKind, Target, word};

use crate::generator::script;
use crate::sandbox::Sandbox;

/// `SEED` and `CASES` try other scripts than the usual ones.
fn runner(cases: u32) -> TestRunner {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    TestRunner::new(Config {
        cases: number("CASES", cases),
        rng_seed: RngSeed::Fixed(number("SEED", 1).into()),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    })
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
    matches!(&effect.kind, EffectKind::Act(deed) if deed.act == Act::Unreadable)
}

#[test]
#[ignore = "needs bash"]
fn every_file_that_bash_changes_was_predicted() {
    let (changes, exact) = (Cell::new(0), Cell::new(0));
    let outcome = runner(1000).run(&script(), |script| {
        let sandbox = Sandbox::new();
        let effects = sandbox.predict(&script);
        for changed in sandbox.run(&script) {
            let is_exact = |effect: &Effect| match &effect.kind {
                EffectKind::Write { target, .. } | EffectKind::Delete { target, .. } => {
                    target.is_exact()
                }
                _ => false,
            };
            changes.set(changes.get() + 1);
            exact.set(
                exact.get()
                    + usize::from(effects.iter().any(|it| is_exact(it) && predicts(it, &changed))),
            );
            if !effects.iter().any(|effect| predicts(effect, &changed) || is_unreadable(effect)) {
                let outlines: Vec<_> =
                    effects.iter().filter_map(|it| it.kind.outline(&sandbox.work)).collect();
                return Err(TestCaseError::fail(format!("{changed:?} is not among {outlines:?}")));
            }
        }
        Ok(())
    });
    outcome.unwrap();
    // Calling everything unknown would satisfy the property, too.
    let (changes, exact) = (changes.get(), exact.get());
    println!("{exact} of {changes} changed files were predicted by their exact path");
    assert!(changes > 0 && exact * 10 >= changes * 8, "{exact} of {changes}");
}

/// The files named by each `touch` in another parser's tree.
fn touched_according_to_rable(script: &str) -> BTreeSet<String> {
    let nodes = rable::parse(script, false).unwrap();
    let tree = format!("{nodes:?}");
    let names = tree.split("Word { value: \"mark").skip(1);
    names.map(|rest| format!("mark{}", rest.split('"').next().unwrap())).collect()
}

#[test]
fn an_independent_parser_finds_the_same_commands() {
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
    let scripts = Just("touch mark".to_owned()).prop_recursive(5, 24, 2, move |inner| {
        (forms.clone(), inner.clone(), inner).prop_map(|(form, one, two)| {
            form.replace('%', "\0").replace('@', &one).replace('\0', &two)
        })
    });
    let outcome = runner(200).run(&scripts, |script| {
        let numbered = script.split_inclusive("mark").enumerate();
        let script: String = numbered
            .map(|(number, piece)| piece.replace("mark", &format!("mark{number}")))
            .collect();
        let outline = vetogate_effects::MemoryFacts::default().outline(&script);
        let ours: BTreeSet<_> = outline.split("; ").map(|it| it.replace("touch ", "")).collect();
        prop_assert_eq!(ours, touched_according_to_rable(&script), "{}", script);
        Ok(())
    });
    outcome.unwrap();
}
