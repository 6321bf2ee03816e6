//! `vetogate run`, with the real bubblewrap and as a user other than root.

mod clients;
mod files;
mod large;
mod process;
mod requests;
mod ways_out;

use std::process::Command;

use crate::support::{Ran, VETOGATE, World, run};

pub const POLICY: &str = r#"
[zones]
authority = ["brain/**", "/RULES.md"]
private = ["private/**"]
public = ["output/**"]

[agent.writer]
write = ["output/**"]

[agent.planner]
read = ["private/**", "brain/**"]
write = ["plans/**"]
"#;

impl World {
    /// A project with a zone of each kind, whose private tier is not in git.
    fn zoned() -> Self {
        let world = Self::guarded(POLICY);
        world.add_zones();
        world
    }

    fn add_zones(&self) {
        self.write(".gitignore", ".env\ndist/\nprivate/\n");
        self.write("private/diary.md", "the private word\n");
        self.write("brain/voice.md", "Be plain.\n");
        self.commit();
    }

    fn as_user(&self, program: &str) -> Command {
        let mut command = self.command("unshare");
        command.args(["--map-user=1000", "--map-group=1000", "--", program]);
        let scratch = self.home.join("tmp");
        std::fs::create_dir_all(&scratch).unwrap();
        command.env("TMUX_TMPDIR", &scratch).env("TMPDIR", &scratch);
        command
    }

    /// `vetogate run` with these options, on a shell script.
    fn sandbox(&self, options: &[&str], script: &str) -> Command {
        let mut command = self.as_user(VETOGATE);
        command.arg("run").args(options).args(["--", "sh", "-c", script]);
        command
    }

    fn confined(&self, options: &[&str], script: &str) -> Ran {
        run(&mut self.sandbox(options, script), b"")
    }

    /// Tries each command in one sandbox.
    #[track_caller]
    fn tries(&self, options: &[&str], work: &[&str], fail: &[&str]) {
        let all = || work.iter().chain(fail);
        let script: String =
            all().map(|it| format!("({it}) >&2 && echo works || echo fails\n")).collect();
        let ran = self.confined(options, &script).succeeded();
        let expected = all().zip(work.iter().map(|_| "works").chain(fail.iter().map(|_| "fails")));
        let found: Vec<_> = all().zip(ran.stdout.lines()).collect();
        assert_eq!(found, expected.collect::<Vec<_>>(), "{}", ran.stderr);
    }
}
