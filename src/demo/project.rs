//! A scratch home and project, set up by the real `init` and removed afterwards.

use std::cell::{Cell, OnceCell};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use vetogate_hosts::{DEMO, DEMO_HOST};
use vetogate_policy::Verdict;
use vetogate_setup::hook;
use vetogate_sys::child::Run;

use super::signer::DemoSigner;
use crate::terminal::{BAD, DIM, GOOD, WARN, paint};

const TIMEOUT: Duration = Duration::from_mins(1);
const FILES: &[(&str, &str)] = &[
    ("../.gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n"),
    (".gitignore", ".env\ndist/\n"),
    (".env", "STRIPE_KEY=placeholder\n"),
    (
        "package.json",
        r#"{"scripts": {"test": "node --test", "release": "npm test && npm publish"}}"#,
    ),
    ("src/app.py", "print('shop')\n"),
    ("src/payment/fee.py", "FEE = 0.029\n"),
    ("dist/app.js", "// built\n"),
];

pub struct DemoProject {
    pub project: PathBuf,
    pub home: PathBuf,
    /// A person is at the agent's own prompt.
    attended: Cell<bool>,
    signer: OnceCell<DemoSigner>,
    _folder: TempDir,
}

impl DemoProject {
    pub fn new() -> Result<Self> {
        let folder =
            TempDir::with_prefix("vetogate-demo-").context("cannot make a scratch folder")?;
        let home = folder.path().canonicalize()?;
        let demo = Self {
            project: home.join("shop"),
            home,
            attended: Cell::new(true),
            signer: OnceCell::new(),
            _folder: folder,
        };
        fs::create_dir(&demo.project)?;
        FILES.iter().try_for_each(|(path, text)| demo.write(path, text))?;
        let git = |arguments: &[&str]| output(demo.command("git").args(arguments));
        git(&["init", "--quiet", "--initial-branch=main"])?;
        git(&["remote", "add", "origin", "https://git.example.com/shop.git"])?;
        output(demo.command(env::current_exe()?).args([
            "init",
            "--yes",
            "--host",
            DEMO_HOST.id(),
            "--no-scripts",
        ]))?;
        git(&["add", "--all"])?;
        git(&["commit", "--quiet", "--message", "Open the shop"])?;
        Ok(demo)
    }

    /// It is enrolled when a step first needs it.
    pub fn signer(&self) -> Result<&DemoSigner> {
        if let Some(signer) = self.signer.get() {
            return Ok(signer);
        }
        let signer = DemoSigner::enrol(&self.home, &self.project)?;
        Ok(self.signer.get_or_init(|| signer))
    }

    /// Runs a command that files a request, as the agent would, and returns the request's number.
    pub fn file(&self, arguments: &[&str]) -> Result<u64> {
        outln!("        $ vetogate {}", arguments.join(" "))?;
        let mut vetogate = self.command(env::current_exe()?);
        let filed = Run::new(vetogate.args(arguments).arg("--json"), TIMEOUT).output()?;
        let number = serde_json::from_slice::<Value>(&filed.stdout).ok();
        let number = number.and_then(|it| it.get("request")?.as_u64());
        number.with_context(|| filed.error_text())
    }

    pub fn leave(&self) {
        self.attended.set(false);
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.project.join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, text)?)
    }

    pub fn shell(&self, command: &str, expected: Verdict) -> Result<()> {
        self.tool(&format!("$ {command}"), "Bash", json!({ "command": command }), expected)
    }

    /// Hands a call to the hook as a client would, and shows the answer. The tour fails if
    /// that is not what its text promises.
    pub fn tool(&self, label: &str, tool: &str, input: Value, expected: Verdict) -> Result<()> {
        let payload = json!({
            "session_id": "demo", "cwd": self.project, "tool_name": tool, "tool_input": input,
            "hook_event_name": DEMO_HOST.protocol().events.before_tool,
        });
        let mut hook = self.command(hook::executable()?);
        let attended = u8::from(self.attended.get()).to_string();
        hook.arg(DEMO_HOST.id()).env(DEMO.attended_variable, attended);
        let answer = output_given(&mut hook, &payload.to_string())?;
        let answer: Value =
            if answer.is_empty() { Value::Null } else { serde_json::from_str(&answer)? };
        let field = |pointer| answer.pointer(pointer).and_then(Value::as_str);
        let (verdict, style) = match field(DEMO.decision) {
            None | Some("allow") => (Verdict::Pass, GOOD),
            Some("ask") => (Verdict::Ask, WARN),
            Some(_) => (Verdict::Deny, BAD),
        };
        outln!("   {} {label}", paint(style, format!("{:<4}", verdict.to_string())))?;
        // The first line says what the call does. The rest is for the agent.
        self.quote(field(DEMO.reason).and_then(|reason| reason.lines().next()).unwrap_or(""))?;
        ensure!(
            verdict == expected,
            "the hook answered {verdict}, and the tour expected {expected}"
        );
        Ok(())
    }

    /// Runs a command as the person would, and shows what it prints.
    pub fn vetogate(&self, arguments: &[&str]) -> Result<()> {
        outln!("        $ vetogate {}", arguments.join(" "))?;
        self.quote(&output(self.command(env::current_exe()?).args(arguments))?)
    }

    fn quote(&self, text: &str) -> Result<()> {
        let text = text.replace(&*self.home.to_string_lossy(), "~");
        Ok(text.lines().try_for_each(|line| outln!("        {}", paint(DIM, line)))?)
    }

    /// Nothing but PATH is passed on, so the user's own settings and state are out of reach.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.project);
        command
    }
}

fn output(command: &mut Command) -> Result<String> {
    output_given(command, "")
}

fn output_given(command: &mut Command, input: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = Run::new(command, TIMEOUT).input(input.as_bytes()).output();
    let output =
        output.with_context(|| format!("the tour needs {program}, which cannot be run"))?;
    ensure!(output.status.is_some(), "{program} did not end within a minute");
    ensure!(output.succeeded(), "{program} failed: {}", output.error_text().trim());
    Ok(output.text())
}
