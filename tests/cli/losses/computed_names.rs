//! A name that the shell works out as it runs.

use super::{add, agent_runs, each_loses, each_passes, holding, person_runs};

#[test]
fn a_counted_or_listed_name_asks_about_the_work_that_it_can_be() {
    let world = holding("runs/exp2/result.txt notes/2027-01-03.md");
    let removals = [
        "for i in $(seq 1 5); do rm -rf runs/exp$i; done",
        "for i in $(seq 1000); do rm -rf runs/exp$i; done",
        "for i in $(seq 8 -3 1); do rm -rf runs/exp$i; done",
        "seq 3 | xargs -I{} rm -rf runs/exp{}",
        "for f in $(ls runs); do rm -rf runs/$f; done",
        "ls runs | while read -r f; do rm -r \"runs/$f\"; done",
        "rm -rf runs/exp{1..300}",
        "for ((i = 0; i < 9; i++)); do rm runs/exp$i/result.txt; done",
        "rm -rf runs/exp$((1 + 1))",
        "rm -rf runs/$(basename \"$last\")",
    ];
    each_loses(&world, "runs/exp2/result.txt", &removals);
    let dated = ["rm notes/$(date +%F).md", "rm notes/$(date -I).md", "rm notes/$(date +%Y)-*"];
    each_loses(&world, "notes/2027-01-03.md", &dated);
    let overwrite = "for i in $(seq 3); do echo > runs/exp$i/result.txt; done";
    each_loses(&world, "runs/exp2/result.txt", &[overwrite]);
}

#[test]
fn a_computed_name_that_can_be_no_work_passes() {
    let world = holding("runs/exp1/result.txt");
    world.commit();
    add(&world, "runs/exp20/result.txt runs/export.py notes/ideas.md out.csv dist/app.js tmpl.md");
    each_passes(
        &world,
        &[
            "for i in $(seq 1 5); do rm -rf runs/exp$i; done",
            "for i in $(seq -w 8 10); do rm -rf runs/exp$i; done",
            "rm -f runs/exp{1..300}.py",
            "rm notes/$(date +%F).md",
            "echo a > out.$$; rm out.$$ out.$RANDOM",
            "for f in $(ls dist); do rm -rf dist/$f; done",
            "for f in $(ls src); do rm src/$f; done",
            "for f in $(ls runs); do mv runs/$f notes/; done",
            "make > runs/exp$(date +%s).txt",
            "python3 -c 'import tempfile, shutil; shutil.rmtree(tempfile.mkdtemp(dir=\".\"))'",
        ],
    );
}

#[test]
fn a_computed_name_may_be_what_the_agent_made() {
    let world = holding("");
    agent_runs(&world, "mkdir runs; for i in 1 2; do echo $i > runs/exp$i; done");
    world.bash("for f in $(ls runs); do rm runs/$f; done").passes();
    world.write("runs/exp3", "the person's\n");
    world.bash("rm runs/exp{1..300}").asks("in runs/exp3.");
}

#[test]
fn a_write_asks_about_the_work_that_its_computed_name_will_be() {
    let world = holding("runs/exp12/r.csv");
    let counted = [
        "for i in $(seq 1 20); do echo x > runs/exp$i/r.csv; done",
        "for i in $(seq 60 -4 0); do cp README.md runs/exp$i/r.csv; done",
        "for d in $(ls runs); do make | tee runs/$d/r.csv; done",
    ];
    each_loses(&world, "runs/exp12/r.csv", &counted);
    person_runs(&world, "mkdir notes; echo mine > notes/$(date +%F).md");
    let named = [
        "cat > notes/$(date +%F).md <<EOF\nnew\nEOF",
        "day=$(date -I); echo new > \"notes/$day.md\"",
        "echo new > notes/$(date +%Y)-$(date +%m-%d).md",
        "for f in $(ls notes); do : > notes/$f; done",
    ];
    each_loses(&world, "notes/2", &named);
}

#[test]
fn a_write_to_a_computed_name_that_is_new_passes() {
    let world = holding("runs/exp12/r.csv runs/1700000000.csv notes/2020-01-03.md out/other.py");
    person_runs(&world, "echo mine > out/$(date +%F).md");
    each_passes(
        &world,
        &[
            "make > runs/$(date +%s).csv",
            "make > runs/$RANDOM.csv",
            "ls notes; make > notes/$(git rev-parse HEAD)",
            "echo new > notes/$(date +%F).md",
            "echo more >> out/$(date +%F).md",
            "echo new > out/$(date -d tomorrow +%F).md",
            "f=out/$(date +%F).md; [ -f $f ] || echo new > $f",
            "for i in $(seq 13 40); do echo x > runs/exp$i/r.csv; done",
            "for i in $(seq 1 2 41); do echo x > runs/exp$i/r.csv; done",
            "for f in $(ls src); do cp src/$f out/$f; done",
            "cp -r notes old; for f in $(ls notes); do : > notes/$f; done",
        ],
    );
}
