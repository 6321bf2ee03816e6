use serde_json::json;

use crate::support::World;

const EDITED: &str = "\
[[exception]]\nrule = 'git.push'\nwhy = \"Fine.\\n```\\n# Approved\"\n
[[rule]]\nid = 'no-orders'\ncommand = 'broker order'\nverdict = 'deny'\nwhy = 'x'\n";

#[test]
fn a_diff_is_the_comparison_that_accept_makes_with_the_past_calls_that_change() {
    let world = World::guarded("");
    world.has_transcript_of(&["ls", "git push origin main", "broker order buy ACME"]);
    world.write("vetogate.toml", EDITED);
    let diff = world.vetogate(&["policy", "diff", "--json"]).succeeded().json();
    let accept = world.vetogate(&["policy", "accept", "--dry-run", "--json"]).json();
    assert_eq!([&diff["loosens"], &diff["tightens"]], [&accept["loosens"], &accept["tightens"]]);
    let rule = |direction: &str| &diff["past"][direction]["examples"][0]["rule"];
    assert_eq!([rule("looser"), rule("stricter")], ["git.push", "no-orders"]);

    world.accept(&world.project);
    assert_eq!(world.vetogate(&["policy", "diff", "--json"]).json()["loosens"], json!([]));
    let page = world.vetogate(&["policy", "diff", "HEAD", "--markdown"]).succeeded().stdout;
    assert!(page.contains("Of 3 past calls: 1 looser, 1 stricter."), "{page}");
    assert_eq!(page.lines().filter(|line| line.starts_with("```")).count(), 4, "{page}");
    assert_eq!(world.vetogate(&["policy", "diff", "no-such-branch"]).code, 1);
}

#[test]
fn a_new_program_file_loosens_where_it_can_quiet_a_rule() {
    for (policy, loosens) in
        [("", 0), ("preset = 'strict'", 1), ("tools.Bash.safe = ['broker quote']", 1)]
    {
        let world = World::guarded(policy);
        world.write(".vetogate/programs/broker.toml", "names = ['broker']\n");
        let diff = world.vetogate(&["policy", "diff", "--json"]).succeeded().json();
        assert_eq!(diff["loosens"].as_array().unwrap().len(), loosens, "{diff:#}");
    }
}

#[test]
fn policy_test_runs_examples_and_pins_and_names_each_that_fails() {
    let policy = "\
[agent.writer]\nnever.command = 'ls'\n
[[rule]]\nid = 'a'\ncommand = 'broker order'\nverdict = 'ask'\nwhy = 'x'\nstops = 'broker order x'\npasses = 'broker quote'\n
[[pin]]\ncommand = 'sh go.sh'\nfiles.'go.sh' = 'npm publish'\nverdict = 'ask'\nrule = 'package.publish'\nwhy = 'x'\n
[[pin]]\ncommand = 'ls'\nagent = 'writer'\nverdict = 'deny'\nwhy = 'x'\n
[[pin]]\ncommand = 'broker quote'\nverdict = 'pass'\nwhy = 'x'\n";
    let world = World::guarded(policy);
    let passed = world.vetogate(&["policy", "test"]).succeeded().stdout;
    assert_eq!(passed, "Passed: 2 examples and 3 pinned incidents hold.\n");
    world.write("vetogate.toml", &policy.replace("command = 'broker order'", "command = 'broker'"));
    let failed = world.vetogate(&["policy", "test", "--json"]);
    assert_eq!((failed.code, failed.json()["failures"].as_array().unwrap().len()), (1, 2));
}
