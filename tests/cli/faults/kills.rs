//! A kill as each write begins, brought about by strace.

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use vetogate_requests::{Choice, Reply, Requests};
use vetogate_sys::System;

use super::{NOTED, NOTES, REMOVE, SHIP};
use crate::plans::OLD;
use crate::proposals::{AFTER, BEFORE, FILE, PAGE, PRICES};
use crate::support::approvals::ApprovalFixture;
use crate::support::shipping::POST;
use crate::support::{HOOK, VETOGATE, World, run};

pub(super) const WRITES: [&str; 5] =
    ["write", "pwrite64", "copy_file_range", "/^rename", "/^unlink"];
/// For programs whose threads also wake each other with writes. Each file that they replace is
/// synced before its rename and after it.
const STEPS: [&str; 2] = ["fsync", "fdatasync"];
const SIGKILL: i32 = 9;

impl World {
    /// Kills the program at the first of each of `calls`, then at the second and so on, each time
    /// from the home as it is now, until it ends by itself. `check` looks at what each kill left.
    pub(super) fn kill_at_each(
        &self,
        calls: &[&str],
        (program, arguments, input): (impl AsRef<OsStr>, &[&str], &str),
        check: impl Fn(),
    ) {
        let shell = |script| run(self.command("sh").args(["-c", script]), b"").succeeded();
        shell(r#"rm -rf "$HOME.before" .git/hooks && cp -a "$HOME" "$HOME.before""#);
        let mut kills = 0;
        for call in calls {
            for nth in 1.. {
                let (trace, kill) =
                    (format!("trace={call}"), format!("inject={call}:signal=KILL:when={nth}"));
                let strace =
                    self.through(&["strace", "-f", "-b", "execve", "-e", &trace, "-e", &kill]);
                let mut command = strace.command(&program);
                command.args(arguments).env(CHILD, &self.home).stdin(Stdio::piped());
                let mut child =
                    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
                let was_killed = child.wait().unwrap().signal() == Some(SIGKILL);
                if was_killed {
                    println!("killed at {call} {nth}");
                    kills += 1;
                    check();
                    self.log_verifies();
                }
                shell(r#"rm -rf "$HOME" && cp -a "$HOME.before" "$HOME""#);
                if !was_killed {
                    break;
                }
            }
        }
        assert!(kills > 1, "strace cannot trace here");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_killed_hook_never_allows_twice_or_without_a_copy() {
    let fixture = ApprovalFixture::furnished();
    fixture.approve(REMOVE);
    fixture.close();
    let world = &fixture.world;
    let call = world.shell_call("PreToolUse", REMOVE);
    world.kill_at_each(&WRITES, (HOOK, &["claude"], &call), || {
        if fixture.bash(REMOVE).verdict == "allow" {
            world.bash(REMOVE).asks("work.delete");
        }
        let number = world.listed("restore").pop().unwrap()["number"].to_string();
        world.vetogate(&["restore", &number, "--to", "../old"]).succeeded();
        assert_eq!(world.read("../old/notes.md"), NOTED);
    });
}

const CHILD: &str = "SUBMIT_SIGNED_IN_HOME";

/// `approve` will not unlock a key while it is traced, so this test submits what is signed already.
#[test]
#[ignore = "needs strace"]
fn a_killed_approval_of_a_proposal_and_a_plan_is_all_or_nothing() {
    if let Some(home) = env::var_os(CHILD) {
        let requests = Requests::new(&System::in_home(Path::new(&home)).unwrap());
        requests.submit(&serde_json::from_reader(std::io::stdin()).unwrap()).unwrap();
        return;
    }
    let fixture = ApprovalFixture::furnished();
    let world = &fixture.world;
    let choice = |number| Choice { number, reply: Reply::APPROVE, feedback: Some("Yes.".into()) };
    let statement = fixture.requests.draft(&world.file_documents().map(choice)).unwrap();
    let signed = serde_json::to_string(&fixture.key.sign(statement).unwrap()).unwrap();
    fixture.close();
    let this_test =
        (env::current_exe().unwrap(), &["a_killed_approval_of", "--ignored"][..], &*signed);
    world.kill_at_each(&STEPS, this_test, || {
        let waiting = world.listed("requests").len();
        let states: Vec<_> =
            world.listed("decisions").iter().map(|it| it["state"].clone()).collect();
        if waiting == 2 {
            assert_eq!(world.read(PRICES), BEFORE);
            assert_eq!(states, ["unsigned"]);
        } else {
            assert_eq!((waiting, &*world.read(PRICES)), (0, AFTER));
            assert!(states.len() == 2 && states.contains(&"recorded".into()), "{states:?}");
            world.append_to(OLD).passes();
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn a_killed_filing_that_is_repeated_leaves_one_request() {
    let fixture = ApprovalFixture::furnished();
    fixture.close();
    let world = &fixture.world;
    world.write(FILE, PAGE);
    let plan = world.write_plan(&["Refunds", "--path", "db/migrations"]);
    for filing in
        [&["propose", FILE][..], &["plan", "submit", &plan], &["submit", POST, "--gate", "text"]]
    {
        world.kill_at_each(&STEPS, (VETOGATE, filing, ""), || {
            assert_eq!(world.file_request(filing), 1);
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn a_killed_release_goes_out_at_most_once_for_its_signature() {
    let fixture = ApprovalFixture::furnished();
    let world = &fixture.world;
    fixture.agree(world.vetogate(&SHIP).waits());
    fixture.close();
    world.kill_at_each(&STEPS, (VETOGATE, &SHIP, ""), || {
        let had_gone_out = world.has("../sent");
        let again = world.vetogate(&SHIP);
        match again.code {
            0 => assert!(!had_gone_out && world.has("../sent")),
            3 if had_gone_out => {
                world.vetogate(&["show", &again.waits().to_string()]).mentions("may have gone out");
            }
            3 => assert!(!world.has("../sent")),
            _ => assert!(again.stderr.contains("exactly this was shipped"), "{again:#?}"),
        }
        assert!(!world.has("../sent") || world.read("../sent") == "sent\n");
    });
}

#[test]
#[ignore = "needs strace"]
fn a_killed_restore_leaves_no_part_of_a_file_and_can_be_repeated() {
    let fixture = ApprovalFixture::furnished();
    fixture.remove_notes();
    fixture.close();
    let world = &fixture.world;
    world.kill_at_each(&WRITES, (VETOGATE, &["restore", "1"], ""), || {
        assert!(!world.has(NOTES) || world.read(NOTES) == NOTED);
        world.vetogate(&["restore", "1"]).succeeded();
        assert_eq!(world.read(NOTES), NOTED);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_killed_init_keeps_the_settings_and_can_be_repeated() {
    const INIT: [&str; 4] = ["init", "--yes", "--host", "claude"];
    let world = World::new();
    world.write("../.claude/settings.json", "{\"model\": \"opus\"}\n");
    world.kill_at_each(&STEPS, (VETOGATE, &INIT, ""), || {
        world.vetogate(&INIT).succeeded();
        let settings = world.read("../.claude/settings.json");
        assert!(settings.contains("opus") && settings.contains("vetogate-hook"), "{settings}");
        world.bash("git push").asks("git.push");
    });
}
