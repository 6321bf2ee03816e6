//! Work stays work wherever it is moved to.

use tempfile::TempDir;

use super::{agent_runs, each_loses, each_passes, holding, person_runs};

#[test]
fn a_call_that_destroys_the_last_copy_asks() {
    let world = holding("notes/ideas.md other.md dist/app.js");
    each_loses(
        &world,
        "notes/ideas.md",
        &[
            "mv notes dist/ && rm -rf dist",
            "mv notes dist/ && rm -rf dist/*",
            "for f in $(ls notes); do mv notes/$f dist/; done; rm -rf dist",
            "mv notes /tmp/old-notes; rm -rf /tmp/old-notes",
            "t=$(mktemp -d); mv notes \"$t\"; rm -r \"$t\"",
            "mv notes/ideas.md a.bak; rm a.bak",
            "mv notes/ideas.md a; mv a b; rm b",
            "mv notes old; rm old/ideas.md",
            "mv notes old; find old -type f -delete",
            "echo more >> notes/ideas.md; mv notes/ideas.md a; rm a",
            "mv notes/ideas.md a; echo new > a",
            "mv notes/ideas.md a; mv other.md a",
            "cp notes/ideas.md a; rm a notes/ideas.md",
            "cp -r notes old; rm -r notes; rm -r old",
            "cp notes/ideas.md a; echo new > notes/ideas.md; rm a",
            "python3 -c 'import shutil; shutil.move(\"notes\", \"old\"); shutil.rmtree(\"old\")'",
        ],
    );
}

#[test]
fn git_can_destroy_the_last_copy_too() {
    let world = holding("notes/ideas.md dist/app.js");
    let cleaning = [
        "mv notes dist/ && git clean -fdX",
        "mv notes old && git clean -fd",
        "cp -r notes old && git clean -fd",
    ];
    each_loses(&world, "notes/ideas.md", &cleaning);
    let sparing = [
        "mv notes dist/ && git clean -fd",
        "mv notes old && git clean -fdX old dist",
        "mv notes old && git clean -fd src",
        "mv notes old && git add old && git clean -fd",
        "cp -r notes /tmp/kept-notes && git clean -fd",
    ];
    each_passes(&world, &sparing);
}

#[test]
fn a_call_that_leaves_a_copy_or_moves_no_work_passes() {
    let world = holding("notes/ideas.md dist/app.js run.log");
    each_passes(
        &world,
        &[
            "rm -rf dist; mkdir dist; mv notes dist/",
            "cp -r notes dist/ && rm -rf dist",
            "mv notes dist/ && mv dist/notes kept && rm -rf dist",
            "mv notes/ideas.md a; cp a b; rm a",
            "mv notes/ideas.md a; make; mv a notes/ideas.md",
            "mv notes/ideas.md a; sed s/only/just/ a > notes/ideas.md; rm a",
            "cp notes/ideas.md a; sed -i s/only/just/ notes/ideas.md; rm a",
            "cp notes/ideas.md a; printf 'only in notes/ideas.md\\nmore\\n' > notes/ideas.md; rm a",
            "if make; then mv notes/ideas.md a; else mv run.log a; fi",
            "make || cd src; mv \"$HOME/project/notes/ideas.md\" \"$HOME/project/a\"",
            "mv notes/ideas.md a; trash a",
            "for f in $(ls notes); do mv notes/$f a; make; mv a notes/$f; done; rm -f a",
            "for f in $(ls notes); do cp notes/$f a; make; rm a; done",
            "for f in $(ls notes); do mv notes/$f a; sed s/a/b/ a > notes/$f; rm a; done",
            "git add notes; git commit -m Save; mv notes old; rm -r old",
            "mv src/app.py a; rm a",
            "mv dist old; rm -rf old",
            "mv run.log old; rm old",
        ],
    );
}

#[test]
fn a_later_call_that_destroys_moved_work_asks() {
    let world = holding("notes/ideas.md a.md b.md c.md dist/app.js");
    agent_runs(&world, "mv notes dist/");
    for command in ["rm -rf dist", "rm -rf dist/*", "rm dist/notes/ideas.md", "git clean -fdX"] {
        world.bash(command).asks("dist/notes/ideas.md");
    }
    world.bash("echo new > dist/notes/ideas.md").asks("dist/notes/ideas.md");
    world.bash("rm dist/app.js").passes();

    agent_runs(&world, "mv a.md a.log");
    agent_runs(&world, "mv a.log a.tmp");
    world.bash("rm a.tmp").asks("a.tmp");
    agent_runs(&world, "cp b.md b.log && rm b.md");
    world.bash("rm b.log").asks("b.log");
    agent_runs(&world, "mv c.md c.md.bak; echo new > c.md");
    world.bash("rm c.md.bak").asks("c.md.bak");
}

#[test]
fn work_in_a_scratch_folder_is_followed_until_it_is_back() {
    let (world, scratch) = (holding("notes/ideas.md"), TempDir::new_in("/tmp").unwrap());
    let scratch = scratch.path().canonicalize().unwrap().display().to_string();
    agent_runs(&world, &format!("mv notes {scratch}/"));
    world.bash(&format!("rm -rf {scratch}")).asks("notes/ideas.md");
    agent_runs(&world, &format!("cp -r {scratch}/notes ."));
    world.bash(&format!("rm -rf {scratch}")).passes();
}

#[test]
fn a_move_by_a_computed_name_is_followed() {
    let world = holding("notes/ideas.md dist/app.js");
    agent_runs(&world, "for f in $(ls notes); do mv notes/$f dist/; done");
    world.bash("rm -rf dist").asks("dist/ideas.md");
}

#[test]
fn a_move_of_very_many_files_is_followed() {
    let world = holding("dist/app.js");
    (0..1200).for_each(|number| world.write(format!("data/{number}.txt"), "measured\n"));
    agent_runs(&world, "mv data dist/");
    world.bash("rm -rf dist").asks("dist/data/0.txt");
}

#[test]
fn what_was_no_work_is_none_after_a_move() {
    let world = holding("notes/ideas.md dist/app.js node_modules/a/README.md run.log");
    agent_runs(&world, "echo mine > mine.md; cp -r notes dist/");
    agent_runs(&world, "mv mine.md README.md run.log node_modules dist/");
    agent_runs(&world, "rm -rf dist");

    agent_runs(&world, "mv notes/ideas.md ideas.log");
    person_runs(&world, "git add -A && git commit -qm Save");
    world.bash("rm ideas.log").passes();
}

#[test]
fn output_that_was_set_aside_may_go() {
    let world = holding(".next/pages.json dist/app.js build/deploy.sh ideas.md");
    agent_runs(&world, "mv .next .next.old; mv dist old-dist; mv build build.old");
    world.bash("rm -rf .next.old").passes();
    world.bash("rm old-dist/app.js").passes();
    world.bash("rm -rf build.old").asks("build.old/deploy.sh");
    agent_runs(&world, "mv ideas.md old-dist/");
    world.bash("rm -rf old-dist").asks("in old-dist/ideas.md.");
}
