//! The shell steps of the ready workflow, run as a runner would run them.

use std::os::unix::fs::symlink;

use super::*;

const WORKFLOW: &str = include_str!("../../../contrib/vetogate-verify.yml");

/// The script of the step with this name.
fn step(name: &str) -> String {
    let (_, rest) = WORKFLOW.split_once(&format!("- name: {name}\n")).unwrap();
    let (_, script) = rest.split_once("run: |\n").unwrap();
    script.split("\n\n").next().unwrap().to_owned()
}

#[test]
#[ignore = "needs bash"]
fn the_workflow_judges_a_pull_request_from_a_checkout_of_its_base() {
    let fixture = on_branch("");
    let world = &fixture.world;
    fixture.open_by_plan(MIGRATION);
    world.save(MIGRATION, "SELECT 1;\n");
    world.git(&["update-ref", "refs/pull/7/head", "feat"]);
    world.git(&[
        "clone",
        "-q",
        "--no-local",
        "--single-branch",
        "-b",
        "main",
        ".",
        "../runner/project",
    ]);
    let runner = world.home.join("runner");
    symlink(VETOGATE, runner.join("vetogate")).unwrap();
    let verify = |branch: &str| {
        let mut shell = world.command("bash");
        shell.args(["-e", "-c", &step("Verify")]).current_dir(runner.join("project"));
        shell
            .env("HOME", &runner)
            .env("RUNNER_TEMP", &runner)
            .env("NUMBER", "7")
            .env("BRANCH", branch);
        run(shell.env("COMMIT", world.git(&["rev-parse", "feat"]).trim()), b"")
    };
    verify("feat").verifies("signed by ada");
    verify("$(exit 0)").finds("the branch `$(exit 0)`");
    assert!(!runner.join("project").join(MIGRATION).exists());
}

#[test]
#[ignore = "needs bash"]
fn the_workflow_installs_only_the_executable_that_it_pins() {
    let world = World::new();
    let install = |pinned: &str| {
        let mut shell = world.command("bash");
        shell
            .args(["-e", "-c", &step("Install the pinned executable")])
            .env("RUNNER_TEMP", &world.home);
        shell.env("VETOGATE_URL", format!("file://{}/README.md", world.project.display()));
        run(shell.env("VETOGATE_SHA256", pinned), b"").code
    };
    assert_eq!(install(&vetogate_sys::digest(world.read("README.md"))), 0);
    assert_ne!(install(&vetogate_sys::digest("another")), 0);
    assert_ne!(install(""), 0);
}
