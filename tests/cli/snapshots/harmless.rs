//! `undo` and `restore` destroy nothing and run nothing, whatever state they find.

use super::{Picture, turn, with_unsaved_work};
use crate::support::session::{Agent, sh};
use crate::support::{World, run};

/// Runs SQL and dies, which leaves the journal behind. Prints the first value of its last statement.
fn sql_then_crash(world: &World, statements: &[&str]) -> String {
    let program = "import os, sqlite3, sys
db = sqlite3.connect('app.db', isolation_level=None)
rows = [db.execute(it).fetchall() for it in sys.argv[1:]][-1]
print(rows and rows[0][0], end='', flush=True)
os._exit(0)";
    run(world.command("python3").args(["-c", program]).args(statements), b"").succeeded().stdout
}

#[test]
#[ignore = "needs python3"]
fn a_database_goes_back_with_its_journal_or_not_at_all() {
    const MANY: &str = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 500) \
        INSERT INTO t SELECT randomblob(200) FROM n";
    const CHECKPOINT: &str = "PRAGMA wal_checkpoint(TRUNCATE)";
    for (persons, rows) in [(&[MANY][..], "1001"), (&[MANY, CHECKPOINT], "1001"), (&[], "1")] {
        let world = World::guarded("");
        let first = ["PRAGMA journal_mode=WAL", "CREATE TABLE t(a)", "INSERT INTO t VALUES (1)"];
        sql_then_crash(&world, &first);
        let agent = Agent::start(&world, "session", "Fill it");
        sql_then_crash(&world, &[MANY, CHECKPOINT]);
        agent.stop();
        if !persons.is_empty() {
            sql_then_crash(&world, persons);
        }
        assert_eq!(world.undo().code, i32::from(!persons.is_empty()));
        assert_eq!(sql_then_crash(&world, &["PRAGMA integrity_check"]), "ok");
        assert_eq!(sql_then_crash(&world, &["SELECT count(*) FROM t"]), rows, "{persons:?}");
    }
}

#[test]
fn a_link_in_a_repositorys_place_leads_no_write_into_another() {
    for swap in
        ["rm -rf lib; ln -s ../other lib", "rm -rf lib/.git; ln -s ../../other/.git lib/.git"]
    {
        let world = World::guarded("");
        sh(
            &world,
            "for it in lib ../other; do
                git init -q $it; echo $it > $it/a; git -C $it add a; git -C $it commit -qm $it
            done
            echo staged > ../other/b; git -C ../other add b",
        );
        let other = || {
            world.git(&["-C", "../other", "status", "-s"])
                + &world.git(&["-C", "../other", "log", "--all"])
        };
        let (before, was) = (Picture::of(&world), other());
        turn(&world, swap);
        if world.undo().code != 0 {
            world.vetogate(&["restore", "1"]).succeeded();
        }
        before.still_holds(&world);
        assert_eq!(other(), was, "{swap}");
    }
}

const BAD_REF: &str = "echo 1234567890123456789012345678901234567890 > .git/refs/heads/old";

#[test]
fn a_repository_that_git_refuses_keeps_its_newer_commits() {
    for damage in [BAD_REF, "echo junk > .git/index", "echo junk > .git/HEAD"] {
        let world = with_unsaved_work("");
        turn(&world, "true");
        sh(&world, "git commit -qam Later; echo later > README.md; git stash -q");
        let tips = || world.git(&["rev-parse", "main", "stash@{0}", "stash@{1}"]);
        let before = tips();
        sh(&world, damage);
        world.vetogate(&["restore", "1"]);
        assert_eq!(tips(), before, "{damage}");
    }
}

#[test]
fn one_bad_ref_leaves_the_rest_of_the_repository_saved() {
    let world = with_unsaved_work("");
    sh(&world, BAD_REF);
    let before = Picture::of(&world);
    assert!(turn(&world, "rm -r src README.md; git stash drop -q").contains("the stash"));
    world.undo().succeeded();
    before.still_holds(&world);
}

#[test]
fn no_program_that_the_repositorys_settings_name_is_run() {
    let world = with_unsaved_work("");
    sh(
        &world,
        "git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q
        git config remote.origin.uploadpack 'touch ~/ran; git-upload-pack'
        git config filter.x.clean 'touch ~/ran; cat'; mkdir -p .git/info
        echo '* filter=x' > .git/info/attributes",
    );
    for script in ["git add notes.md; touch -d '1 hour ago' .git/index", "rm -rf .git"] {
        turn(&world, script);
        sh(&world, "rm -f ~/ran");
        world.undo().succeeded();
        assert!(!world.has("../ran"), "{script}");
    }
    world.git(&["fsck", "--connectivity-only"]);
}

#[test]
fn what_may_be_left_of_a_file_with_no_copy_is_not_removed() {
    let world = World::guarded("[restore]\nmegabytes = 1\n");
    world.write("data.csv", &"x".repeat(2_000_000));
    turn(&world, "rm data.csv; echo packed > data.csv.gz; echo new > new.md");
    assert_eq!(world.undo().code, 1);
    assert!(world.has("data.csv.gz") && !world.has("new.md"));
}
