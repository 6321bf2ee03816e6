//! The guides' examples, typed in order. Each test adds what its guide says in prose.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::agent::clients_folder;
use crate::support::mock::{Daemon, eventually, free_port, http, installed};
use crate::support::session::Agent;
use crate::support::terminal::{NEW_KEY, UNLOCK};
use crate::support::{World, run};

const LEFT_OUT: [&str; 2] = [
    // It needs a phone.
    "vetogate phone",
    // It opens a session with a real model.
    "vetogate run -- claude",
];

type Dialogue<'a> = &'a [(&'a str, &'a str)];

const AGENTS: (&str, &str) = ("Which agents", "\n");
const SKILLS: (&str, &str) = ("skill can", "\n");
const ACCEPT: (&str, &str) = ("Accept this policy?", "y\n");
const INBOX: [(&str, &str); 2] = [UNLOCK, ("quit", "q")];

enum Example {
    Line(String),
    Policy(String),
}

/// A guide's `sh` lines, without comments, and `toml` blocks. Addresses give way to local ones.
fn examples(guide: &str, addresses: &[(&str, &str)]) -> Vec<Example> {
    let file = format!("{}/docs/guide-{guide}.md", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(file).unwrap();
    let text = addresses.iter().fold(text, |text, (theirs, ours)| text.replace(theirs, ours));
    let mut found = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", policy) => {
                assert_eq!(policy.matches("://").count(), policy.matches("://127.0.0.1").count());
                found.push(Example::Policy(policy.to_owned()));
            }
            ("sh", lines) => {
                let lines = lines.lines().map(|line| line.split(" #").next().unwrap().trim());
                let lines = lines.filter(|line| !LEFT_OUT.contains(line));
                found.extend(lines.map(|line| Example::Line(line.to_owned())));
            }
            (language, _) => panic!("a block in {language:?} cannot be run"),
        }
    }
    assert!(!found.is_empty());
    found
}

impl World {
    /// A person who has installed Vetogate and Claude Code.
    fn reader() -> Self {
        let world = Self::new();
        world.install("bin");
        let claude = clients_folder().join("node_modules/.bin/claude");
        symlink(claude, world.home.join("bin/claude")).unwrap();
        world
    }

    /// Types a line, and returns what the terminal showed.
    #[track_caller]
    fn enter(&self, line: &str, dialogue: Dialogue<'_>, code: i32) -> String {
        let mut terminal = self.terminal(dialogue);
        terminal.env("PATH", format!("{}/bin:/usr/bin:/bin", self.home.display()));
        terminal.env("USER", "reader").env("PAGER", "cat");
        let ran = run(terminal.args(["sh", "-c", line]), b"");
        assert_eq!(ran.code, code, "{line}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    fn add_to_policy(&self, text: &str) {
        self.write("vetogate.toml", &format!("{}\n{text}", self.read("vetogate.toml")));
    }
}

#[test]
#[ignore = "needs Python"]
fn the_developers_guide_runs_as_written() {
    let world = World::reader();
    for example in examples("developer", &[]) {
        let Example::Line(line) = example.applied_in(&world) else { continue };
        let dialogue: Dialogue<'_> = match &*line {
            "vetogate policy accept" => &[ACCEPT],
            "vetogate signer add" => &NEW_KEY,
            "vetogate inbox" => &INBOX,
            "vetogate undo" => &[("Take these changes back?", "y\n")],
            _ => &[UNLOCK],
        };
        if line == "vetogate report" {
            let agent = Agent::start(&world, "session", "Write a draft");
            agent.opaquely("echo draft > draft.md");
            agent.stop();
        }
        world.enter(&line, dialogue, 0);
        if line == "vetogate doctor" {
            world.commit();
            world.bash("git push origin HEAD:fix/typo").passes();
            world.bash("gh pr create --fill && gh pr edit --title Typo").passes();
            world.bash("git push origin main").asks("git.push");
        }
    }
    world.bash("psql app_dev -c 'DROP TABLE users'").passes();
}

#[test]
#[ignore = "needs Python"]
fn the_teams_guide_runs_as_written_in_two_homes() {
    let (lead, ops) = (World::reader(), World::reader());
    let remote = lead.home.join("remote.git");
    lead.git(&["clone", "-q", "--bare", ".", remote.to_str().unwrap()]);
    for world in [&lead, &ops] {
        world.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
        world.git(&["fetch", "-q"]);
        world.git(&["checkout", "-qB", "main", "--track", "origin/main"]);
    }
    // So that `init` writes `.gemini/.env`, which `health` must not take for a secret.
    fs::create_dir(lead.home.join(".gemini")).unwrap();
    fs::remove_file(lead.project.join(".env")).unwrap();
    let (mut person, mut other) = (&lead, &ops);
    for example in examples("team", &[]) {
        let Example::Line(mut line) = example.applied_in(person) else { continue };
        let starts =
            |words: &str| line.strip_prefix("vetogate ").is_some_and(|it| it.starts_with(words));
        let mut waits = starts("submit") || starts("override");
        let questions =
            ["What do agents", "push to", "pull requests", "database", "skill can", "signing key"];
        let dialogue = match &*line {
            // The guide turns to the other person with each pull.
            "git pull" => {
                (person, other) = (other, person);
                vec![]
            }
            "vetogate init" if person.has("vetogate.toml") => vec![AGENTS, SKILLS, ACCEPT],
            "vetogate init" => [&[AGENTS], &questions.map(|it| (it, "\n"))[..]].concat(),
            "vetogate policy accept" => vec![ACCEPT],
            _ if starts("signer add --name") => {
                waits = person.has("decisions");
                NEW_KEY.to_vec()
            }
            _ => vec![UNLOCK],
        };
        if starts("submit") {
            lead.append_to("db/migrations/0002.sql").passes();
            lead.write("db/migrations/0002.sql", "CREATE TABLE refunds (id int);\n");
            lead.commit();
        } else if starts("approve --mine") {
            lead.write("db/migrations/0008.sql", "DROP INDEX old;\n");
        } else if starts("approve 7") {
            lead.git(&["switch", "-qc", "feat/refunds"]);
            lead.append_to("db/migrations/0002.sql").denies("red zone");
            let plan = lead.write_plan(&["Add refunds", "--path", "db/migrations/0002.sql"]);
            line =
                line.replacen('7', &lead.file_request(&["plan", "submit", &plan]).to_string(), 1);
        }
        let shown = person.enter(&line, &dialogue, if waits { 3 } else { 0 });
        assert!(!shown.contains("named like a secret"), "{shown}");
    }
    ops.git(&["pull", "-q"]);
    ops.append_to(".github/workflows/test.yml").denies("red zone");
    assert!(ops.enter("vetogate signer list", &[], 0).contains("ops "));
    assert!(lead.has(".gemini/.env"));
}

#[test]
#[ignore = "needs Python"]
fn the_business_guide_runs_as_written() {
    let mut world = World::reader();
    symlink(installed("hugo"), world.home.join("bin/hugo")).unwrap();
    let (_site, url) = world.web_server();
    let (smtp, web) = (free_port(), free_port());
    let (mail, inbox) = (format!("127.0.0.1:{smtp}"), format!("127.0.0.1:{web}"));
    let mut mailpit = world.command(installed("mailpit"));
    mailpit.args(["-s", &mail, "-l", &inbox, "-d", "../mail.db"]);
    let _mailpit =
        Daemon::start(mailpit.args(["--disable-version-check", "--smtp-disable-rdns"]), web);
    world.project = world.home.clone();
    for example in
        examples("business", &[("https://example.com", &url), ("mail.example.com", &mail)])
    {
        let Example::Line(line) = example.applied_in(&world) else {
            // The guide says so in prose for the second section, and as a line for the first.
            if world.read("vetogate.toml").contains("\n[ship.newsletter]") {
                world.enter("vetogate policy accept", &[UNLOCK], 0);
            }
            continue;
        };
        if let Some(folder) = line.strip_prefix("cd ") {
            world.project.push(folder);
        } else if line.starts_with("vetogate init") {
            world.enter(&line, &[AGENTS, ("Choose it now", "\n"), NEW_KEY[0], NEW_KEY[1]], 0);
            world.write_bakery(&url);
            world.file_request(&["submit", "output/posts/rye.md", "--gate", "text"]);
        } else {
            world.enter(&line, if line == "vetogate inbox" { &INBOX } else { &[UNLOCK] }, 0);
        }
    }
    assert!(http(&format!("{url}/posts/rye/"), "", None).1.contains("dark rye"));
    let mails = || http(&format!("http://{inbox}/api/v1/messages"), "", None).1;
    eventually(|| mails().contains("Spring is here").then_some(()));
}

impl Example {
    fn applied_in(self, world: &World) -> Self {
        if let Self::Policy(text) = &self {
            world.add_to_policy(text);
        }
        self
    }
}

impl World {
    /// The drafts and the Hugo site that the business guide takes for granted.
    fn write_bakery(&self, url: &str) {
        let post = include_str!("../../examples/bakery/output/posts/rye-is-back.md");
        self.write("output/posts/rye.md", post);
        let letter = "From: hello@example.com\nSubject: Spring is here\n\nThe rye is back.\n";
        self.write("output/newsletters/spring.eml", letter);
        self.write(
            "hugo.toml",
            &format!("baseURL = '{url}/'\ntitle = 'Bakery'\ndisableKinds = ['taxonomy', 'term']\n"),
        );
        let page = "<!doctype html><html lang=en><title>{{ .Title }}</title>\
                    <meta name=description content='{{ .Title }}, from the bakery.'><h1>{{ .Title }}</h1>\
                    {{ .Content }}{{ range .Pages }}<a href='{{ .RelPermalink }}'>{{ .Title }}</a>{{ end }}</html>";
        self.write("layouts/all.html", page);
    }
}
