//! A word in a name does not make a file build output.

use super::{add, each_loses, each_passes, holding};
use crate::support::World;

fn ignoring(patterns: &str, committed: &str) -> World {
    let world = holding(committed);
    world.write(".gitignore", &patterns.replace(' ', "\n"));
    world.commit();
    world
}

#[track_caller]
fn each_is_work(world: &World, files: &str, clean: &str) {
    add(world, files);
    for file in files.split_whitespace() {
        each_loses(world, file, &[&format!("rm {file}"), &format!("{clean} {file}")]);
    }
}

#[test]
fn untracked_work_may_have_the_name_of_output() {
    let world = ignoring(".env", "package.json docs/build/index.js");
    let files = "src/audit.log.ts build-tools/release.py build-tools/sign.js dist_notes/a.txt \
        packages/coverage/index.ts packages/coverage/index.js customers.bak chair.obj core \
        thesis.toc draft~ .venvrc out/r.csv build/release.py target/customers.txt \
        docs/build/helper.js vendor/contract.txt";
    each_is_work(&world, files, "git clean -fd");
}

#[test]
fn ignored_work_may_be_in_a_folder_with_the_name_of_output() {
    let patterns = ".env artifacts/ tmp/ out/ logs/ reports/ build-*/ *.obj *.bak *.json";
    let world = ignoring(patterns, "packages/coverage/index.ts");
    let files = "artifacts/model.pt tmp/survey.csv tmp/answers.txt out/plot.png logs/best.ckpt \
        reports/q3.odp build-tools/release.py chair.obj customers.bak packages/coverage/my.json";
    each_is_work(&world, files, "git clean -fdx");
    each_loses(&world, "artifacts/model.pt", &["git clean -fdx", "rm -rf artifacts"]);
}

#[test]
fn untracked_output_may_go() {
    let world = ignoring(".env", "web/package.json paper.tex");
    add(&world, "web/dist/assets/logo.png web/dist/index.html web/coverage/lcov.info");
    add(&world, "build/app.o build/app.d dist/bundle.js build-debug/CMakeCache.txt");
    add(&world, "build-debug/config.h target/CACHEDIR.TAG target/doc/a.txt _site/feed.xml");
    add(&world, "app.log app.log.1 app.log.2.gz app.log.2027-01-03 paper.toc paper.aux");
    add(&world, "README.md.bak README.md~ src/app.py.orig src/__pycache__/app.pyc");
    world.write("main.obj", "d\u{6}\0\0code");
    world.write("libapp.a", "!<arch>\ncode");
    each_passes(&world, &["git clean -fd", "rm -rf build build-debug dist target web/dist *.obj"]);
}

#[test]
fn ignored_output_may_go() {
    let patterns = "dist/ build/* out/ tmp/ logs/ artifacts/ lib/ site/ node_modules/ build-*/";
    let world = ignoring(patterns, "package.json hardhat.config.js mkdocs.yml");
    add(&world, "dist/README.md dist/prices.csv build/a/b.txt out/index.html out/img/a.png");
    add(&world, "tmp/cache/a1/b2 tmp/pids/server.pid tmp/run.log logs/events.jsonl lib/a.d.ts");
    add(&world, "artifacts/contracts/A.sol/A.json site/files/guide.pdf node_modules/a/a.csv");
    add(&world, "build-arm/src/version.c");
    each_passes(&world, &["git clean -fdx -e .env", "rm -rf dist build out tmp logs artifacts"]);
}
