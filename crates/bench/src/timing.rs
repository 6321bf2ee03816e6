//! Starting a hook as a host does, and timing it.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::fixture::Fixture;

#[derive(Clone)]
pub struct Contender<'f> {
    pub name: &'static str,
    fixture: &'f Fixture,
    program: PathBuf,
    arguments: Vec<String>,
}

impl<'f> Contender<'f> {
    pub fn new(
        name: &'static str,
        fixture: &'f Fixture,
        program: impl Into<PathBuf>,
        arguments: &[String],
    ) -> Self {
        Self { name, fixture, program: program.into(), arguments: arguments.to_vec() }
    }

    /// The hook exactly as `init` registered it, within a turn.
    pub fn hook(name: &'static str, fixture: &'f Fixture) -> Result<Self> {
        let settings = std::fs::read(fixture.home.join(".claude/settings.json"))?;
        let settings: Value = serde_json::from_slice(&settings)?;
        let entry = |key| {
            let found = settings.pointer(&format!("/hooks/PreToolUse/0/hooks/0/{key}"));
            found.cloned().context("init registered no hook")
        };
        let program: PathBuf = serde_json::from_value(entry("command")?)?;
        let hook =
            Self::new(name, fixture, program, &serde_json::from_value::<Vec<_>>(entry("args")?)?);
        hook.run(fixture.command(&hook.program), &fixture.prompt())?;
        // A hook that guards nothing would be fast, too.
        let push = serde_json::json!({"tool": "Bash", "input": {"command": "git push"}});
        let answer = hook.run(fixture.command(&hook.program), &fixture.payload(&push))?;
        ensure!(String::from_utf8(answer.stdout)?.contains("git.push"), "the hook let a push pass");
        Ok(hook)
    }

    fn run(&self, mut command: Command, payload: &str) -> Result<Output> {
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        // `/bin/true` may be gone before it is written to.
        let _ = child.stdin.take().map(|mut input| input.write_all(payload.as_bytes()));
        Ok(child.wait_with_output()?)
    }

    /// By GNU time, since a child's figure would include this process's own memory.
    pub fn peak_kib(&self, call: &Value) -> Result<f64> {
        let mut command = self.fixture.command("/usr/bin/time");
        command.args(["-f", "%M"]).arg(&self.program);
        let report = String::from_utf8(self.run(command, &self.fixture.payload(call))?.stderr)?;
        Ok(report.lines().last().unwrap_or_default().parse()?)
    }
}

/// Each contender's time for each call, in milliseconds.
pub fn race<'c>(
    contenders: &[Contender<'_>],
    calls: impl Iterator<Item = &'c Value>,
) -> Result<Vec<Vec<f64>>> {
    let mut lanes: Vec<_> =
        contenders.iter().enumerate().map(|(place, it)| (place, it, Vec::new())).collect();
    for call in calls {
        // Whoever runs after a large program finds cold caches, so the order is shuffled.
        let order = RandomState::new();
        lanes.sort_by_key(|(place, ..)| order.hash_one(place));
        lanes.iter_mut().try_for_each(|(_, contender, times)| {
            let command = contender.fixture.command(&contender.program);
            let payload = contender.fixture.payload(call);
            let start = Instant::now();
            let output = contender.run(command, &payload)?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            ensure!(
                matches!(output.status.code(), Some(0 | 2)),
                "{} failed on {call}",
                contender.name
            );
            Ok(())
        })?;
    }
    lanes.sort_by_key(|(place, ..)| *place);
    Ok(lanes.into_iter().map(|(.., times)| times).collect())
}

pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied().unwrap_or(f64::NAN)
}
