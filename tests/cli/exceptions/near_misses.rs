//! A stop says why an exception that nearly fits does not apply.

use crate::support::World;

const POLICY: &str = r#"
[[exception]]
rule = "git.push"
branch = "fix/*"
why = "Reviewed."

[[exception]]
rule = "remote.run"
host = "web-*"
why = "Looking."

[[exception]]
rule = "remote.run"
host = "db"
expires = 2020-01-01
why = "For a day."

[[exception]]
rule = "db.change"
target = "dev"
host = "localhost"
why = "Seeded."
"#;

#[test]
fn a_stop_names_the_one_point_on_which_an_exception_fails() {
    let world = World::guarded(POLICY);
    for (command, note) in [
        (
            "git push origin HEAD:main",
            "(\"Reviewed.\") does not apply: its `branch` does not cover main.",
        ),
        ("git push origin --tags", "it has a `branch`, and none is known for this call."),
        ("git push https://example.net/a.git HEAD:fix/a", "the repository that it holds for."),
        ("ssh mail uptime", "(\"Looking.\") does not apply: its `host` does not cover mail."),
        ("ssh db uptime", "(\"For a day.\") does not apply: it has expired."),
        ("dropdb -h db.example.net dev", "its `host` does not cover db.example.net."),
    ] {
        world.bash(command).asks(note);
        assert!(world.vetogate(&["explain", command]).stdout.contains(note), "{command}");
    }
}

#[test]
fn an_exception_that_is_far_off_is_not_mentioned() {
    let world = World::guarded(POLICY);
    for command in ["dropdb -h db.example.net live", "npm publish"] {
        let answer = world.bash(command);
        assert!(answer.verdict == "ask" && !answer.reason.contains("does not apply"), "{answer:?}");
    }
}
