//! The second review, by signature.

use super::*;

const SUBMIT: [&str; 3] = ["submit", "--gate", "code"];

#[test]
#[ignore = "slow"]
fn a_signed_diff_outlasts_a_rebase_and_a_squash_but_no_further_change() {
    let fixture = on_branch("[code_review]\npaths = [\"db/**\"]\n");
    let world = &fixture.world;
    assert!(world.vetogate(&SUBMIT).stderr.contains("nothing is to be reviewed"));
    fixture.open_by_plan(MIGRATION);
    world.write(MIGRATION, "CREATE TABLE refunds (id int);\n");
    assert!(world.vetogate(&SUBMIT).stderr.contains("not committed"));
    world.commit();
    world.verify(&[]).finds("[code-review] db/migrations/0002_refunds.sql: nobody has signed");

    let number = fixture.have_signed(&SUBMIT);
    let shown = world.vetogate(&["show", &number.to_string()]).stdout;
    assert!(shown.contains("+CREATE TABLE refunds (id int);"), "{shown}");
    world.vetogate(&[&SUBMIT[..], &["main..HEAD"]].concat()).verifies("This diff is signed");
    world.on_main(|| world.save("README.md", "# New\n"));
    world.git(&["rebase", "-q", "main"]);
    world.git(&["reset", "-q", "--soft", "main"]);
    world.save("src/app.py", "print('later')\n");
    world.verify(&[]).verifies("[code-review]");

    world.git(&["update-index", "--chmod=+x", MIGRATION]);
    world.git(&["commit", "-qm", "Make it run"]);
    world.verify(&[]).finds("nobody has signed");
    world.save(MIGRATION, "DROP TABLE users;\n");
    world.verify(&[]).finds("nobody has signed");
}

#[test]
fn a_signed_diff_does_not_stand_in_for_the_plan() {
    let fixture = on_branch("");
    fixture.world.save(MIGRATION, "SELECT 1;\n");
    fixture.have_signed(&SUBMIT);
    fixture.world.verify(&[]).finds("[zones]");
}

#[test]
fn a_byte_that_is_not_utf8_hides_no_diff_from_its_signer() {
    let world = on_branch("").world;
    std::fs::write(world.project.join(MIGRATION), b"-- caf\xe9\nDROP TABLE users;\n").unwrap();
    world.commit();
    assert_eq!(world.vetogate(&SUBMIT).code, 3);
    let shown = world.vetogate(&["show", "1"]).stdout;
    assert!(shown.contains("+-- caf\\xe9") && shown.contains("+DROP TABLE users;"), "{shown}");
}
