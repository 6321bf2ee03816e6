//! A scratch home with a real git project in it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use vetogate_authority::{AcceptTarget, Acceptance};
use vetogate_sys::System;

pub const VETOGATE: &str = env!("CARGO_BIN_EXE_vetogate");
pub const HOOK: &str = env!("CARGO_BIN_EXE_vetogate-hook");

pub struct World {
    pub home: PathBuf,
    pub project: PathBuf,
    _folder: TempDir,
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// What a host makes of the hook's output.
#[derive(Debug)]
pub struct Answer {
    /// `pass`, `ask` or `deny`.
    pub verdict: String,
    pub reason: String,
}

impl World {
    /// A home and a project that do not exist yet.
    pub fn empty() -> Self {
        // Not in the system's scratch folder, where the default policy lets anything be deleted.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        Self { project: home.join("project"), home, _folder: folder }
    }

    /// A project with one commit on `main`, which nothing guards yet.
    pub fn new() -> Self {
        let world = Self::empty();
        world.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        world.write(".gitignore", ".env\ndist/\n");
        world.write(".env", "API_KEY=placeholder\n");
        world.write("README.md", "# App\n");
        world.write("src/app.py", "print('app')\n");
        world.write("db/migrations/0001_init.sql", "CREATE TABLE users (id int);\n");
        world.git(&["init", "-q", "-b", "main"]);
        world.commit();
        world
    }

    /// A project whose policy is committed and accepted, with no host set up.
    pub fn guarded(policy: &str) -> Self {
        let world = Self::new();
        world.write("vetogate.toml", policy);
        world.commit();
        world.accept(&world.project);
        world
    }

    /// Accepts the policy files of the project at `root`, as a person at a terminal would.
    pub fn accept(&self, root: &Path) {
        Acceptance::prepare(&self.system(), AcceptTarget::Project(root))
            .unwrap()
            .accept("test")
            .unwrap();
    }

    pub fn system(&self) -> System {
        System::in_home(&self.home).unwrap()
    }

    /// Writes a file and its folders. Here and below, a relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(&self.project).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// A program to run in the project, with nothing of the test's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("LANG", "C.UTF-8");
        command.env("GIT_CEILING_DIRECTORIES", &self.home).current_dir(&self.project);
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        run(self.command("git").args(arguments), b"").succeeded().stdout
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Save"]);
    }

    pub fn vetogate(&self, arguments: &[&str]) -> Ran {
        run(self.command(VETOGATE).args(arguments), b"")
    }

    pub fn hook(&self, host: &str, payload: impl AsRef<[u8]>) -> Ran {
        run(&mut self.hook_command(host), payload.as_ref())
    }

    /// The hook as a host starts it. For Claude Code, a person is at the terminal.
    pub fn hook_command(&self, host: &str) -> Command {
        let mut hook = self.command(HOOK);
        hook.arg(host).env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        hook
    }

    /// What Claude Code sends before a tool call.
    pub fn payload(&self, tool: &str, input: Value) -> Value {
        json!({
            "session_id": "session-1",
            "transcript_path": self.home.join("transcript.jsonl"),
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": "call-1",
        })
    }

    pub fn tool(&self, tool: &str, input: Value) -> Answer {
        self.hook("claude", self.payload(tool, input).to_string()).answer()
    }

    /// The verdict on a command whose working directory is `folder`.
    pub fn bash_in(&self, folder: impl AsRef<Path>, command: &str) -> Answer {
        let mut payload = self.payload("Bash", json!({"command": command}));
        payload["cwd"] = json!(self.project.join(folder).canonicalize().unwrap());
        self.hook("claude", payload.to_string()).answer()
    }

    /// The entries of the log.
    pub fn log(&self) -> Vec<Value> {
        let lines = self.vetogate(&["log", "--json"]).succeeded().stdout;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.tool("Bash", json!({"command": command}))
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Ran {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A program may end without reading its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().expect("killed by a signal"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:#?}"))
    }

    /// Reads the hook's output in the form of any host.
    #[track_caller]
    pub fn answer(self) -> Answer {
        if self.code == 2 && !self.stderr.is_empty() {
            return Answer { verdict: "deny".to_owned(), reason: self.stderr };
        }
        let ran = self.succeeded();
        if ran.stdout.is_empty() {
            return Answer { verdict: "pass".to_owned(), reason: String::new() };
        }
        let output = ran.json();
        let field = |nested: &str, top: &str| {
            let text = output["hookSpecificOutput"][nested].as_str().or(output[top].as_str());
            text.unwrap_or_else(|| panic!("no {top}: {output}")).to_owned()
        };
        Answer {
            verdict: field("permissionDecision", "decision").replace("block", "deny"),
            reason: field("permissionDecisionReason", "reason"),
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn passes(&self) {
        assert_eq!(self.verdict, "pass", "{}", self.reason);
    }

    /// Asserts an ask whose reason holds `text`.
    #[track_caller]
    pub fn asks(&self, text: &str) {
        assert!(self.verdict == "ask" && self.reason.contains(text), "{self:#?}");
    }

    /// Asserts a deny whose reason holds `text`.
    #[track_caller]
    pub fn denies(&self, text: &str) {
        assert!(self.verdict == "deny" && self.reason.contains(text), "{self:#?}");
    }
}
