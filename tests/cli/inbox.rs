//! The terminal inbox in a real terminal, and the questions that `ask` puts in it.

use std::thread::{scope, sleep};
use std::time::Duration;

use serde_json::{Value, json};

use crate::signers::PUSH;
use crate::support::terminal::PASSPHRASE;
use crate::support::{VETOGATE, World, run};

/// A tmux server of the test's own, with the inbox open in it.
struct Terminal<'a>(&'a World, tempfile::TempDir);

impl<'a> Terminal<'a> {
    fn open(world: &'a World) -> Self {
        let terminal = Self(world, tempfile::tempdir().unwrap());
        let script = format!(
            "before=$(stty -g); sh -c 'echo $$ >../inbox.pid; exec \"$0\" inbox' '{VETOGATE}'; \
             [ \"$before\" = \"$(stty -g)\" ] && echo as it was; read end"
        );
        terminal.tmux(&["new-session", "-d", "-x", "100", "-y", "40", "sh", "-c", &script]);
        terminal.shows("Passphrase for ada");
        terminal.keys(&[PASSPHRASE, "Enter"]);
        terminal.shows("signing as ada");
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.command("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.1.path().join("tmux"));
        run(tmux.args(arguments), b"").stdout
    }

    fn keys(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    #[track_caller]
    fn shows(&self, text: &str) -> String {
        let screen = || self.tmux(&["capture-pane", "-p"]);
        for _ in 0..600 {
            match screen() {
                screen if screen.contains(text) => return screen,
                _ => sleep(Duration::from_millis(50)),
            }
        }
        panic!("no {text:?} in:\n{}", screen());
    }

    /// Takes a person's time over the request that holds `text`, then types.
    #[track_caller]
    fn read_then(&self, text: &str, keys: &[&str]) {
        self.shows(text);
        sleep(Duration::from_secs(1));
        self.keys(keys);
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

fn world() -> World {
    let world = World::guarded("[approvals]\nwait = \"40s\"\n");
    world.enrol("ada");
    world
}

#[test]
#[ignore = "needs Python and tmux"]
fn a_waiting_hook_gets_each_kind_of_decision() {
    let world = world();
    let terminal = Terminal::open(&world);
    let decided = |command: &str, number: u32, keys: &[&str]| {
        scope(|threads| {
            let payload = world.payload("Bash", json!({"command": command})).to_string();
            let hook = threads.spawn(|| world.hook("claude", payload));
            terminal.read_then(&format!("─ Request {number}"), keys);
            hook.join().unwrap()
        })
    };
    assert_eq!(
        decided(PUSH, 1, &["a"]).json()["hookSpecificOutput"]["permissionDecision"],
        "allow"
    );
    decided(PUSH, 2, &["f", "run the tests", "Enter", "r"]).answer().denies("run the tests");
    let changed = decided(PUSH, 3, &["e", "C-w", "draft", "Enter", "a"]).json();
    assert_eq!(changed["hookSpecificOutput"]["updatedInput"]["command"], "git push origin draft");
    decided("npm publish", 4, &["x"]);
    assert_eq!(world.bash("npm  publish").verdict, "deny");
    decided(PUSH, 5, &["s"]);
    world.bash("git push -q origin main").passes();

    terminal.keys(&["p"]);
    terminal.shows("PAUSED");
    world.bash("touch notes.md").denies("pause");
    terminal.keys(&["p"]);
    terminal.read_then("lets every agent work again", &["a"]);
    terminal.shows("Approved request 6");
    world.bash("touch notes.md").passes();
}

#[test]
#[ignore = "needs Python and tmux"]
fn ask_prints_the_typed_answers_with_their_proof() {
    let world = world();
    let questions = "ask --confirm go Ship? --choice where Where? staging,live --text note Note?";
    let questions: Vec<_> = questions.split(' ').collect();
    let waiting = world.vetogate(&[&questions[..], &["--wait", "0s"]].concat());
    assert_eq!((waiting.code, &waiting.json()["request"]), (3, &json!(1)));

    let terminal = Terminal::open(&world);
    terminal.read_then("Where?", &["a", "maybe", "Enter"]);
    terminal.shows("must be yes or no");
    terminal.keys(&["C-u", "y", "Enter", "Down", "Down", "Enter", "after lunch", "Enter"]);
    let answered =
        world.vetogate(&[&questions[..], &["--request", "1"]].concat()).succeeded().json();
    assert_eq!(answered["answers"], json!({"go": true, "where": "live", "note": "after lunch"}));
    let proof = serde_json::from_value(answered["proof"].clone()).unwrap();
    let trust = vetogate_authority::ProjectPolicy::all(&world.system()).unwrap()[0].trust();
    trust.verify(&proof, &vetogate_sign::Quorum::ONE).unwrap();
    assert_eq!(world.vetogate(&["ask", "--request", "1", "--confirm", "go", "Delete?"]).code, 1);

    world.write(
        "q.json",
        "\u{feff}[{\"name\": \"go\",\r\n\"prompt\": \"Sure?\", \"type\": \"confirm\"}]",
    );
    for (number, keys, answers) in
        [(2, &["a", "n", "Enter"][..], json!({"go": false})), (3, &["r"][..], Value::Null)]
    {
        scope(|threads| {
            let asking = threads.spawn(|| world.vetogate(&["ask", "--file", "q.json"]));
            terminal.read_then(&format!("─ Request {number}"), keys);
            let refused = asking.join().unwrap();
            assert_eq!((refused.code, &refused.json()["answers"]), (1, &answers));
        });
    }
    assert_eq!(world.vetogate(&["ask", "--choice", "a", "One?", "only"]).code, 2);
}

#[test]
#[ignore = "needs Python and tmux"]
fn escapes_are_shown_and_a_narrow_window_hides_nothing() {
    let world = world();
    let prompt = format!("\x1b[2Jsafe\u{202e}txt\n{}last words", "and so on ".repeat(60));
    world.vetogate(&["ask", "--wait", "0s", "--text", "a", &prompt, "--text", "b", "B?"]);
    let terminal = Terminal::open(&world);
    assert!(terminal.shows(r"\u{1b}[2Jsafe\u{202e}txt").contains("words"));
    terminal.tmux(&["resize-window", "-x", "44", "-y", "20"]);
    assert!(!terminal.shows("more lines: space").contains("words"));
    terminal.keys(&["G"]);
    terminal.shows("Asked by");
}

#[test]
#[ignore = "needs Python and tmux"]
fn the_terminal_is_given_back_on_a_key_and_on_a_signal() {
    let world = world();
    let signal = || drop(run(world.command("sh").args(["-c", "kill $(cat ../inbox.pid)"]), b""));
    for key in [Some("q"), Some("C-c"), None] {
        let terminal = Terminal::open(&world);
        key.map_or_else(signal, |key| terminal.keys(&[key]));
        terminal.shows("as it was");
        assert_eq!(terminal.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        world.bash(PUSH).asks("git.push");
    }
}

#[test]
#[ignore = "needs Python and tmux"]
fn a_plan_is_signed_with_a_reason_and_one_answer_overturned() {
    let world = world();
    let file = world.write_plan(&["Refunds", "--path", crate::plans::NEW]);
    world.file_request(&["plan", "submit", &file]);
    let terminal = Terminal::open(&world);
    terminal.read_then("overturn an answer", &["G", "o", "3 No", "Enter"]);
    terminal.shows("no answer 3");
    terminal.keys(&["C-u", "2 Leave them empty.", "Enter"]);
    world.write(".git/index.lock", "");
    terminal.read_then("You overturn answer 2", &["a", "Finance needs it.", "Enter"]);
    terminal.shows("it is not committed");
    terminal.shows("Nothing waits");

    let heard = world.vetogate(&["plan", "submit", &file, "--wait", "30s"]).succeeded().stdout;
    assert!(heard.contains("Leave them empty.") && heard.contains("Finance needs it."), "{heard}");
}
