//! Changes to the policy on a branch.

use std::fs;

use super::*;

const RULE: &str = "\n[[rule]]\nid = \"no-trades\"\ncommand = \"broker *\"\nverdict = \"deny\"\nwhy = \"A person trades.\"\n";
const LOOSER: &str =
    "\n[[exception]]\nrule = \"zone.red\"\npath = \"db/**\"\nwhy = \"Early days.\"\n";

#[test]
fn a_branch_that_adds_its_own_signer_fails_and_that_signer_covers_nothing() {
    let fixture = on_branch("");
    let world = &fixture.world;
    let listed = world.read("vetogate.toml");
    let other = on_branch("");
    other.open_by_plan(MIGRATION);
    other.world.save(MIGRATION, "DROP TABLE users;\n");
    world.git(&["fetch", "-q", other.world.project.to_str().unwrap(), "feat"]);
    world.git(&["checkout", "FETCH_HEAD", "--", "decisions", MIGRATION]);
    let theirs = other.world.read("vetogate.toml").replace("\"ada\"", "\"agent\"");
    world.save("vetogate.toml", &format!("{listed}\n{theirs}"));

    let ran = world.verify(&[]);
    ran.finds("adds the signer");
    ran.finds("is not a version of the policy that the base's signers signed");
    ran.finds(MIGRATION);
}

#[test]
#[ignore = "needs Python"]
fn a_loosening_takes_a_new_signed_version_and_counts_only_once_merged() {
    let fixture = on_branch("");
    let world = &fixture.world;
    let policy = world.read("vetogate.toml");
    world.save("vetogate.toml", &format!("\u{feff}{policy}{RULE}").replace('\n', "\r\n"));
    world.verify(&[]).verifies("Verified");
    world.git(&["branch", "-f", "main"]);
    world.save("vetogate.toml", &policy);
    world.verify(&[]).finds("removes the rule");
    world.save("vetogate.toml", "[zones\n");
    world.verify(&[]).finds("vetogate.toml: line 1");
    fs::remove_file(world.project.join("vetogate.toml")).unwrap();
    world.commit();
    world.verify(&[]).finds("removes the policy file");

    world.write("vetogate.toml", &format!("{policy}{RULE}{LOOSER}"));
    fixture.as_signer(&["policy", "accept"]);
    world.commit();
    world.verify(&[]).verifies("signed as version 2");
    world.save("vetogate.toml", &format!("{policy}{LOOSER}"));
    world.verify(&[]).finds("removes the rule");

    world.write("vetogate.toml", &format!("{policy}{RULE}{LOOSER}"));
    world.save(MIGRATION, "SELECT 1;\n");
    assert_eq!(world.verify(&["--json"]).faulty(), [MIGRATION]);
}

#[test]
#[ignore = "needs Python"]
fn a_first_enrolment_passes_only_with_its_fingerprint() {
    let world = World::guarded("");
    world.git(&["switch", "-qc", "feat"]);
    world.enrol("ada");
    world.commit();
    world.verify(&[]).finds("adds the signer");
    world.verify(&["--trust", "SHA256:other"]).finds("adds the signer");
    let fingerprint = world.signers("fingerprint");
    world.verify(&["--trust", fingerprint[0].as_str().unwrap()]).verifies("signed as version");
}
