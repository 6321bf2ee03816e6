//! Zones and records.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::support::mock::eventually;

#[test]
fn a_migration_changed_behind_the_hooks_back_fails_however_it_was_changed() {
    let world =
        World::guarded("[[exception]]\nrule = \"zone.red\"\npath = \"*.md\"\nwhy = \"Notes.\"\n");
    world.git(&["switch", "-qc", "feat"]);
    world.save("src/app.py", "print('new')\n");
    world.save("db/migrations/README.md", "Notes\n");
    world.verify(&[]).verifies("Verified: 2 changed files on feat.");

    world.save(FIRST, "DROP TABLE users;\n");
    world.verify(&[]).finds("0001_init.sql: changes a file in a red zone");
    world.git(&["mv", FIRST, "db/old.sql"]);
    symlink("../db", world.project.join("src/billing")).unwrap();
    world.save("src/payment/a\nb \u{1b}[2K.py", "x\n");
    let faulty = world.verify(&["--json"]).faulty();
    assert_eq!(faulty, [FIRST, "src/billing", "src/payment/a\nb \u{1b}[2K.py"]);
    assert!(!world.verify(&[]).stdout.contains('\u{1b}'));
}

#[test]
#[ignore = "slow"]
fn a_covered_branch_passes_after_a_rebase_and_a_squash() {
    let fixture = on_branch("");
    let world = &fixture.world;
    fixture.open_by_plan(MIGRATION);
    world.save(MIGRATION, "CREATE TABLE refunds (id int);\n");
    world.save(MIGRATION, "CREATE TABLE refunds (id bigint);\n");
    world.verify(&[]).verifies("the plan 2027-01-01-refunds, signed by ada");

    world.on_main(|| world.save("db/migrations/0003_other.sql", "SELECT 1;\n"));
    world.verify(&[]).verifies("3 changed files");
    world.git(&["rebase", "-q", "main"]);
    world.verify(&[]).verifies("signed by ada");
    world.git(&["reset", "-q", "--soft", "main"]);
    world.git(&["commit", "-q", "--date=2001-01-01T00:00:00", "-m", "Squash"]);
    world.verify(&[]).verifies("signed by ada");

    world.git(&["switch", "-q", "--detach", "main"]);
    world.verify(&["--head", "feat"]).verifies("signed by ada");
    world.verify(&["--head", "feat", "--branch", "other"]).finds("is for the branch `feat`");
    world.git(&["switch", "-q", "feat"]);
    world.save(FIRST, "DROP TABLE users;\n");
    assert_eq!(world.verify(&["--json"]).faulty(), [FIRST]);
}

#[test]
fn an_edit_that_a_merge_would_carry_into_a_zone_fails() {
    let world = World::guarded("");
    world.git(&["switch", "-qc", "feat"]);
    world.save("src/app.py", "print('app')\nprint('free')\n");
    world.on_main(|| {
        fs::create_dir(world.project.join("billing")).unwrap();
        world.git(&["mv", "src/app.py", "billing/app.py"]);
        world.save("src/other.py", "print('other')\n");
    });
    world.verify(&[]).finds("billing/app.py");
}

#[test]
fn a_branch_that_conflicts_is_judged_by_its_own_side() {
    let world = World::guarded("");
    world.git(&["switch", "-qc", "feat"]);
    world.save("README.md", "# Ours\n");
    world.on_main(|| world.save("README.md", "# Theirs\n"));
    world.verify(&[]).verifies("1 changed file ");
    world.git(&["rm", "-q", FIRST]);
    world.commit();
    world.on_main(|| world.save(FIRST, "SELECT 1;\n"));
    world.verify(&[]).finds("removes a file in a red zone");
}

#[test]
#[ignore = "needs Python"]
fn records_only_grow_and_a_revocation_in_the_base_counts() {
    let fixture = on_branch("");
    let world = &fixture.world;
    let number = fixture.open_by_plan(MIGRATION);
    world.save(MIGRATION, "SELECT 1;\n");
    let signed = world.read(PLAN);
    world.save(PLAN, &signed.replace("One table", "Any table"));
    world.verify(&[]).finds("refunds.md: was edited after it was signed");
    world.save(PLAN, &signed);

    world.git(&["branch", "-f", "main"]);
    world.save(PLAN, &signed.replace('\n', "\r\n"));
    world.verify(&[]).verifies("Verified");
    world.save(PLAN, &signed.replace("One table", "Any table"));
    world.verify(&[]).finds("refunds.md: was rewritten");
    world.git(&["rm", "-rq", "decisions"]);
    world.commit();
    assert_eq!(world.verify(&["--json"]).faulty().len(), 3);

    world.git(&["reset", "-q", "--hard", "main"]);
    fixture.as_signer(&["revoke", &number.to_string()]);
    world.git(&["branch", "-f", "main"]);
    world.git(&["reset", "-q", "--hard", "main~"]);
    world.save(MIGRATION, "SELECT 2;\n");
    world.verify(&[]).finds("is revoked");
}

#[test]
#[ignore = "slow"]
fn an_expired_override_covers_no_backdated_commit_until_the_diff_is_signed() {
    let fixture = on_branch("[decisions]\nlasts = \"1h\"\n");
    let world = &fixture.world;
    fixture.have_signed(&["override", "--reason", "An outage.", "--for", "2s", MIGRATION]);
    world.write(MIGRATION, "SELECT 1;\n");
    world.git(&["add", "-A"]);
    world.git(&["commit", "-q", "--date=2001-01-01T00:00:00", "-m", "Backdate"]);
    eventually(|| Some(world.verify(&[])).filter(|ran| ran.code != 0)).finds("expired at");
    fixture.have_signed(&["submit", "--gate", "code"]);
    world.verify(&[]).verifies("the code ");
}

#[test]
#[ignore = "needs Python"]
fn an_authority_file_changes_by_a_proposal_or_a_signed_hand_edit_and_never_back() {
    let fixture = on_branch(BRAIN);
    let (world, voice) = (&fixture.world, "brain/voice.md");
    fixture.open_by_plan("brain/**");
    world.write(voice, "Be loud.\n");
    fixture.as_signer(&["approve", "--mine", voice]);
    world.commit();
    world.verify(&[]).verifies("signed as it is");

    let edit = ["--target", voice, "--was", "Be loud.", "--becomes", "Be brief."];
    fixture.have_signed(
        &[&["propose", "--why", "Asked for.", "--source", "a call"], &edit[..]].concat(),
    );
    world.commit();
    world.verify(&[]).verifies("signed proposals lead to it");
    world.git(&["branch", "-f", "main"]);
    for text in ["Be brief.\nPromise anything.\n", "Be loud.\n"] {
        world.save(voice, text);
        world.verify(&[]).finds("changes an authority file");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_separate_repository_supplies_plans_and_is_held_to_its_own_past() {
    let world = World::new();
    world.git(&["init", "-q", "-b", "main", "../brain"]);
    world.write("vetogate.toml", "[decisions]\npath = \"../brain\"\n");
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    let world = &fixture.world;
    let in_brain = |arguments: &[&str]| world.git(&[&["-C", "../brain"], arguments].concat());
    fixture.as_signer(&["policy", "accept", "--sign"]);
    world.commit();
    world.git(&["switch", "-qc", "feat"]);
    fixture.have_signed(&["override", "--reason", "An outage.", MIGRATION]);
    world.save(MIGRATION, "SELECT 1;\n");
    world.verify(&[]).verifies("signed by ada");

    let policy = world.read("vetogate.toml");
    world.save("vetogate.toml", &format!("{policy}\n[zones]\nred = [\"db/**\"]\n"));
    world.verify(&[]).finds("without a signature");
    fixture.as_signer(&["policy", "accept"]);
    world.verify(&[]).verifies("signed as version");

    in_brain(&["rm", "-q", "*.sig.json"]);
    in_brain(&["commit", "-qm", "Tidy"]);
    fs::rename(world.home.join("brain"), world.home.join("elsewhere")).unwrap();
    assert!(world.verify(&[]).stderr.contains("--decisions"));
    world.verify(&["--decisions", "../elsewhere"]).finds(".sig.json: was removed");
}

#[test]
fn a_project_in_a_subfolder_is_found_from_the_top_and_from_inside() {
    let world = World::new();
    world.save("app/vetogate.toml", "[zones]\nred = [\"/schema.sql\"]\n");
    world.git(&["switch", "-qc", "feat"]);
    world.write("schema.sql", "SELECT 1;\n");
    world.save("app/schema.sql", "SELECT 1;\n");
    assert_eq!(world.verify(&["--json"]).faulty(), ["app/schema.sql"]);

    world.save("app/src/vetogate.toml", "[zones]\nred = []\n");
    let mut inside = world.command(VETOGATE);
    inside.current_dir(world.project.join("app/src")).args(["verify", "--base", "main"]);
    run(&mut inside, b"").finds("app/schema.sql");
}

#[test]
fn as_a_git_hook_it_stops_an_uncovered_commit_and_no_merge_or_enrolment() {
    let world = World::guarded("");
    world.git(&["switch", "-qc", "feat"]);
    world.save("README.md", "# Ours\n");
    world.on_main(|| {
        world.write("README.md", "# Theirs\n");
        world.save(MIGRATION, "SELECT 1;\n");
    });
    let hook = world.project.join(".git/hooks/pre-commit");
    world.write(&hook, &format!("#!/bin/sh\nexec '{VETOGATE}' verify --staged\n"));
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let git = |arguments: &[&str]| run(world.command("git").args(arguments), b"");
    assert_eq!(git(&["merge", "main"]).code, 1);
    world.save("README.md", "# Both\n");

    world.write(FIRST, "DROP TABLE users;\n");
    let refused = git(&["commit", "-am", "Drop"]);
    assert!(refused.code == 1 && refused.stderr.contains(FIRST), "{refused:#?}");
    world.git(&["checkout", FIRST]);
    ApprovalFixture::around(world).world.commit();
}

#[test]
fn a_base_that_cannot_be_used_is_an_error_that_says_why() {
    let world = World::guarded("");
    let error = |base: &str| {
        let ran = world.vetogate(&["verify", &format!("--base={base}")]);
        assert_eq!(ran.code, 1);
        ran.stderr
    };
    assert!(error("origin/main").contains("`origin/main` names no commit"));
    assert!(error("--all").contains("names no commit"));
    world.git(&["switch", "-q", "--orphan", "feat"]);
    world.git(&["commit", "-q", "--allow-empty", "-m", "Apart"]);
    assert!(error("main").contains("shares no history"));
    assert_eq!(world.vetogate(&["verify"]).code, 2);
}
