//! Keeps the files that are generated from this crate fresh.

use std::fmt::Write;
use std::path::Path;

use crate::{Stop, built_in_rules};

/// Fails if the file differs from `text`, or rewrites it if `UPDATE_GENERATED` is set.
pub(crate) fn assert_fresh(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    let advice = "run `UPDATE_GENERATED=1 cargo test -p vetogate-policy`";
    assert!(std::fs::read_to_string(file).unwrap() == text, "{path} is stale: {advice}");
}

#[test]
fn the_page_of_rules_is_the_one_that_the_table_gives() {
    let mut page = "# Built-in rules\n\n\
        <!-- Generated from crates/policy/src/built_in.rs. -->\n\n\
        A call that meets none of these passes. An [exception](policy.md#exceptions) names a rule \
        by its id.\n"
        .to_owned();
    let sections = [
        (Stop::Hard, "Hard denies", "No approval or exception lifts these."),
        (Stop::Deny, "Denied", "A yes at the agent's own prompt does not lift these."),
        (Stop::DenyOnceEnrolled, "Denied once a signer is enrolled", "Until then, these ask."),
        (Stop::Signature, "Asked, for a signature", "Only a signed approval serves."),
        (Stop::Ask, "Asked", "A person's yes lets the call run."),
    ];
    for (stop, title, note) in sections {
        let head = "| Rule | The call… | Why | The way out |\n|---|---|---|---|";
        writeln!(page, "\n## {title}\n\n{note}\n\n{head}").unwrap();
        let mut rules: Vec<_> = built_in_rules().filter(|rule| rule.stop == stop).collect();
        rules.sort_by_key(|rule| rule.id);
        for rule in rules {
            writeln!(page, "| `{}` | {} | {} | {} |", rule.id, rule.covers, rule.why, rule.way_out)
                .unwrap();
        }
    }
    assert_fresh("docs/rules.md", &page);
}
