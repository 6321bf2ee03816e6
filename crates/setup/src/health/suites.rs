//! The project's own test suites.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;
use vetogate_policy::{Policy, PolicyScope};
use vetogate_ship::release::without_publishing;
use vetogate_sys::child::{Output, Run};
use vetogate_text::{duration, excerpt, mask};

use crate::checked_folder::CheckedFolder;
use crate::report::HealthCheck;

const TOPIC: &str = "suites";
const KEPT_BYTES: usize = 64 << 10;
const LINES_FROM_EACH_STREAM: usize = 6;

/// One after the other, since suites often share a database or a build folder.
pub fn check(
    checked: &CheckedFolder,
    policy: &Policy,
    starting: &dyn Fn(&str),
) -> Result<Vec<HealthCheck>> {
    // A suite has a process group of its own, which the terminal's Ctrl-C does not reach.
    let (stopped, done) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, done.clone())?;
        flag::register(signal, stopped.clone())?;
    }
    let is_stopped = || stopped.load(Ordering::Relaxed);
    let mut checks = Vec::new();
    for section in PolicyScope::BOTH.map(|scope| policy.health(scope)) {
        for (name, line) in &section.suites {
            starting(name);
            let mut shell = Command::new("/bin/sh");
            without_publishing(shell.args(["-ec", line]).current_dir(checked.folder()), policy);
            let start = Instant::now();
            let ended = Run::new(&mut shell, section.timeout())
                .keeping_last(KEPT_BYTES)
                .unless(&is_stopped)
                .output();
            ensure!(!is_stopped(), "stopped, so this run is not recorded");
            let took = duration::in_words(start.elapsed());
            let fail =
                |what| HealthCheck::fail(TOPIC, what, format!("Run `{line}` to see it all."));
            checks.push(match &ended {
                Err(error) => fail(format!("{name} cannot be started: {error}.")),
                Ok(ended) => match ended.status {
                    Some(status) if status.success() => {
                        HealthCheck::ok(TOPIC, format!("{name} passes, in {took}."))
                    }
                    Some(status) => fail(format!("{name} fails ({status}).{}", output_tail(ended))),
                    None => fail(format!("{name} was stopped after {took}.{}", output_tail(ended))),
                },
            });
        }
    }
    done.store(true, Ordering::Relaxed);
    Ok(checks)
}

fn output_tail(ended: &Output) -> String {
    let mut words = String::new();
    for text in [&ended.text(), &ended.error_text()] {
        // Secrets are masked before lines are shortened, since half a secret is not recognised.
        let text = mask(&anstream::adapter::strip_str(text).to_string());
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        for line in lines.iter().skip(lines.len().saturating_sub(LINES_FROM_EACH_STREAM)) {
            words += &format!("\n{}", excerpt(line, 200));
        }
    }
    words
}
