//! The files in `tests/samples`, which are frozen: when a format changes, they must still open.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, World, run};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");
/// Shortly after the samples were made, while their approvals last.
const THEN: &str = "@2027-01-02 12:00:00";
const STATE: &str = "../.local/state/vetogate";
/// The samples name their home, so the scratch one is mounted in its place.
const AT_HOME: &str =
    r#"mount --rbind "${HOME%/*}" /home && cd /home/user/project && HOME=/home/user exec "$@""#;

struct Samples {
    world: World,
    /// They are at the place and the time at which they were made.
    is_as_made: bool,
}

impl Samples {
    /// Today, in a scratch home. This needs no tool, but whatever expires may have done so.
    fn moved() -> Self {
        let samples = Self { is_as_made: false, ..Self::as_made() };
        let World { home, .. } = &samples.world;
        let registry = format!("{STATE}/projects.json");
        let moved = samples.world.read(&registry).replace("/home/user", home.to_str().unwrap());
        samples.world.write(registry, &moved);
        samples
    }

    fn as_made() -> Self {
        let mut world = World::new();
        world.home.set_file_name("user");
        world.project = world.home.clone();
        world.install("bin");
        let copy = r#"mkdir -p .local/state && cp -R "$0/project" . && cp -R "$0/state" .local/state/vetogate"#;
        run(world.command("sh").args(["-c", copy, SAMPLES]), b"").succeeded();
        world.project.push("project");
        Self { world, is_as_made: true }
    }

    fn start(&self, program: &str, arguments: &[&str], input: &str) -> Ran {
        if !self.is_as_made {
            let mut command = self.world.command(self.world.home.join("bin").join(program));
            return run(command.args(arguments), input.as_bytes());
        }
        let mut command = self.world.at(THEN).command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", AT_HOME, "sh"]);
        run(command.arg(format!("../bin/{program}")).args(arguments), input.as_bytes())
    }

    fn vetogate(&self, words: &str) -> Ran {
        self.start("vetogate", &Vec::from_iter(words.split(' ')), "")
    }

    fn bash(&self, command: &str) -> Ran {
        let mut payload = self.world.payload("Bash", json!({ "command": command }));
        if self.is_as_made {
            payload["cwd"] = json!("/home/user/project");
        }
        self.start("vetogate-hook", &["claude"], &payload.to_string())
    }

    /// One field of each thing that a command lists.
    fn each(&self, command: &str, field: &str) -> Vec<Value> {
        let listed = self.vetogate(&format!("{command} --json")).succeeded().json();
        listed.as_array().unwrap().iter().map(|it| it[field].clone()).collect()
    }

    /// Runs a shell command in the project.
    fn edit(&self, script: &str) {
        run(self.world.command("sh").args(["-c", script]).env("STATE", STATE), b"").succeeded();
    }
}

#[test]
fn the_frozen_log_policy_queue_and_records_open_anywhere() {
    check_what_never_expires(&Samples::moved());
}

fn check_what_never_expires(samples: &Samples) {
    let audit = samples.vetogate("log verify --json").succeeded().json();
    assert_eq!([&audit["entries"], &audit["statements"]["verified"]], [17, 6]);
    let entries = samples.vetogate("log --json").succeeded().stdout;
    let stored = fs::read_to_string(format!("{SAMPLES}/state/log.jsonl")).unwrap();
    assert_eq!(entries.lines().count(), 17);
    for (read, stored) in entries.lines().zip(stored.lines()) {
        let [read, mut stored] =
            [read, stored].map(|it| serde_json::from_str::<Value>(it).unwrap());
        stored.as_object_mut().unwrap().remove("hash");
        assert_eq!(read, stored);
    }

    samples.vetogate("policy accept --dry-run").succeeded().mentions("Nothing to accept");
    samples.bash("broker order buy ACME").answer().denies("no-live-trades");
    samples.vetogate("show 1").succeeded().mentions("npm publish").mentions("Signed by ada");
    assert_eq!(samples.each("decisions", "state").len(), 2);
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn every_frozen_sample_opens_whole() {
    let samples = Samples::as_made();
    check_what_never_expires(&samples);
    assert_eq!(samples.each("requests", "number"), [6]);
    assert!(samples.each("grants", "request").contains(&json!(1)));
    assert_eq!(samples.each("decisions", "state"), ["in-force", "recorded"]);
    samples.bash("touch db/migrations/1.sql").answer().passes();
    samples.vetogate("board --json").succeeded().mentions("text-approved");
    samples.vetogate("restore 1").succeeded();
    assert_eq!(samples.world.read("notes.txt"), "only here\n");

    // A clone has the chain alone to go by.
    samples.edit("rm -r $STATE");
    samples.vetogate("policy accept --dry-run").mentions("SHA256:");
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn a_later_version_of_each_format_is_refused_in_words_that_say_so() {
    for (files, command) in [
        ("$STATE/log.head", "log"),
        ("$STATE/log.head", "log verify"),
        ("$STATE/projects.json", "policy accept --dry-run"),
        ("$STATE/accepted/*", "policy accept --dry-run"),
        ("$STATE/grants/e*/*", "grants"),
        ("$STATE/shipping/*/items/*/item.json", "board"),
        ("$STATE/kept/1/copy.json", "restore 1"),
        ("decisions/policy/*", "policy accept --dry-run"),
        ("decisions/*.sig.json", "decisions"),
    ] {
        let samples = Samples::as_made();
        samples.edit(&format!(r#"sed -i -E '0,/"version": ?1/s//"version":2,"new":0/' {files}"#));
        if files.ends_with("head") {
            samples.edit(&format!("truncate -s 192 {files}"));
        }
        let Ran { stdout, stderr, .. } = samples.vetogate(command);
        let said = stdout + &stderr;
        assert!(said.contains("upgrade") || said.contains("newer"), "{files}: {said}");
    }
}

#[test]
fn a_later_policy_is_refused_for_its_version_and_not_for_its_new_keys() {
    let world = World::guarded("");
    world.write("vetogate.toml", "version = 2\n[invented]\n");
    world.bash("touch new.md").denies("upgrade");
}

#[test]
fn a_later_statement_does_not_parse() {
    let log = fs::read_to_string(format!("{SAMPLES}/state/log.jsonl")).unwrap();
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let proof = entries.filter_map(|it| it.get("statement").cloned()).next_back().unwrap();
    let parse = |text: &str| serde_json::from_str::<vetogate_sign::Proof>(text);
    parse(&proof.to_string()).unwrap();
    let later = proof.to_string().replace(r#"\"version\": 1"#, r#"\"version\": 2"#);
    assert!(parse(&later).unwrap_err().to_string().contains("upgrade Vetogate"));
}

#[test]
fn a_rule_whose_id_a_built_in_rule_has_taken_still_holds_and_replaces_nothing() {
    let rule =
        "[[rule]]\nid = 'guard.human-only'\ncommand = 'up'\nverdict = 'ask'\nwhy = 'It is live.'\n";
    let exception = "[[exception]]\nrule = 'guard.human-only'\ncommand = ['up test', 'vetogate']\nwhy = 'Safe.'\n";
    let world = World::guarded(&[rule, exception].concat());
    world.bash("up").asks("It is live.");
    world.bash("up test").passes();
    world.bash("vetogate approve 1").denies("guard.human-only");
}
