//! The files in `tests/samples`, which are frozen: when a format changes, they must still open.
//!
//! Each set has a home for each story in `tests/rig/make_samples.py`, which says what happened there.

mod agent;
mod calls;
mod coverage;
mod documents;
mod first;
mod later;
mod migration;
mod remote;
mod sessions;
mod setup;
mod snapshots;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use vetogate_sys::{Clock, System};

use crate::support::files::files_below;
use crate::support::{Ran, World, run};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");
/// This set is `project` and `state`, with no home around them.
const FIRST: &str = "";
const RELEASED: &str = "0.2.0";
/// It has only the homes whose formats changed after that release.
const LATEST: &str = "after-0.2.0";
const SETS: [&str; 2] = [RELEASED, LATEST];

const STATE: &str = ".local/state/vetogate";
const HOME: &str = "/home/user";
/// The samples name their home, so the scratch one is mounted in its place.
const AT_HOME: &str =
    r#"mount --rbind "${HOME%/*}" /home && cd /home/user/project && HOME=/home/user exec "$@""#;
/// These are signed or hashed, so they go on naming the home in which they were made.
const SEALED: [&str; 6] = ["log.jsonl", "grants", "mirror", "statements", "accepted", "relayed"];

/// A copy of one home.
struct Sample {
    world: World,
    /// The executables see the place and the time at which it was made.
    is_as_made: bool,
    /// Shortly after it was made, while its approvals last.
    then: Timestamp,
}

impl Sample {
    /// In a scratch home. This needs no tool, but the executables see today's date.
    fn moved(set: &str, home: &str) -> Self {
        let sample = Self { is_as_made: false, ..Self::as_made(set, home) };
        let is_sealed =
            |it: &Path| SEALED.iter().any(|name| it.starts_with(sample.state().join(name)));
        for file in files_below(&sample.world.home) {
            if !is_sealed(&file) && !file.starts_with(sample.world.home.join("bin")) {
                replace_in(&file, HOME, sample.world.home.to_str().unwrap());
            }
        }
        sample
    }

    fn as_made(set: &str, home: &str) -> Self {
        println!("sample: {set}/{home}");
        let (mut world, from) = (World::empty(), Path::new(SAMPLES).join(set).join(home));
        world.home.set_file_name("user");
        world.project = world.home.join("project");
        world.install("bin");
        if set == FIRST {
            thaw(&from.join("project"), &world.project);
            thaw(&from.join("state"), &world.home.join(STATE));
        } else {
            thaw(&from, &world.home);
        }
        let log = world.read(world.home.join(STATE).join("log.jsonl"));
        let last: Value = serde_json::from_str(log.lines().next_back().unwrap()).unwrap();
        let made: Timestamp = last["time"].as_str().unwrap().parse().unwrap();
        Self { world, is_as_made: true, then: made + Duration::from_mins(1) }
    }

    fn state(&self) -> PathBuf {
        self.world.home.join(STATE)
    }

    /// For the libraries, with a clock that stands at [`Sample::then`].
    fn system(&self) -> System {
        let mut system = self.world.system();
        system.clock = Clock::manual(self.then);
        system
    }

    /// The number of the request that the story calls `label`.
    fn number(&self, label: &str) -> u64 {
        let all: Value = serde_json::from_str(&self.world.read("../requests.json")).unwrap();
        all[label].as_u64().unwrap()
    }

    /// `words` may begin with variables, as in a shell.
    fn start(&self, words: &[&str], input: &str) -> Ran {
        let time = self.then.strftime("@%F %T").to_string();
        let mut command = match self.is_as_made {
            true => self.world.at(&time).command("unshare"),
            false => self.world.command("env"),
        };
        if self.is_as_made {
            command.args(["--map-root-user", "--mount", "sh", "-c", AT_HOME, "sh", "env"]);
        }
        run(command.args(words), input.as_bytes())
    }

    fn vetogate(&self, words: &str) -> Ran {
        let words = ["../bin/vetogate"].into_iter().chain(words.split(' '));
        self.start(&Vec::from_iter(words), "")
    }

    /// What Claude Code sends in this session. `fields` add to it, or make it another event.
    fn payload(&self, session: &str, fields: Value) -> String {
        let mut payload = self.world.payload("Bash", json!({}));
        payload["session_id"] = json!(session);
        if self.is_as_made {
            payload["cwd"] = json!(Path::new(HOME).join("project"));
        }
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    /// Nobody is there to answer a prompt.
    fn event(&self, session: &str, fields: Value) -> Ran {
        let hook = ["CLAUDE_CODE_SESSION_ATTENDED=0", "../bin/vetogate-hook", "claude"];
        self.start(&hook, &self.payload(session, fields))
    }

    fn bash_in(&self, session: &str, command: &str) -> Ran {
        self.event(session, json!({ "tool_input": { "command": command } }))
    }

    fn bash(&self, command: &str) -> Ran {
        self.bash_in("first", command)
    }

    /// One field of each thing that a command lists.
    fn each(&self, command: &str, field: &str) -> Vec<Value> {
        let listed = self.vetogate(&format!("{command} --json")).succeeded().json();
        listed.as_array().unwrap().iter().map(|it| it[field].clone()).collect()
    }
}

/// Copies a sample, and gives back the leading dots and the modes that git did not keep.
fn thaw(from: &Path, to: &Path) {
    for file in files_below(from) {
        let name = file.strip_prefix(from).unwrap().to_str().unwrap();
        let copy = to.join(format!("/{name}").replace("/dot-", "/.").trim_start_matches('/'));
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        match fs::read_link(&file) {
            Ok(target) => symlink(target, &copy).unwrap(),
            Err(_) => drop(fs::copy(&file, &copy).unwrap()),
        }
        if name.contains("/keys/") {
            fs::set_permissions(&copy, fs::Permissions::from_mode(0o600)).unwrap();
        }
    }
}

/// Leaves a link, and a file that is not text, as it is.
fn replace_in(file: &Path, old: &str, new: &str) {
    if let Some(text) =
        fs::read_to_string(file).ok().filter(|it| it.contains(old) && !file.is_symlink())
    {
        fs::write(file, text.replace(old, new)).unwrap();
    }
}

fn push(branch: &str) -> String {
    format!("git push origin main:{branch}")
}
