//! Handing over to `vetogate`, which has the database, to file a request and wait for it.
//!
//! Nothing that comes back is believed: it only tells the hook when to look at the grants again.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_sign::RequestBody;
use vetogate_sys::System;

/// Some hosts run the call when a hook times out, so a stuck helper is not waited for.
const GRACE: Duration = Duration::from_secs(60);

/// One line of JSON on the helper's input, which then stays open for as long as the hook lives.
#[derive(Debug, Serialize, Deserialize)]
pub struct HelperRequest {
    pub shown: RequestBody,
    /// Zero only files the request.
    pub wait: Duration,
    /// File nothing, and fetch what a remote inbox has decided or revoked since the last call.
    pub only_catch_up: bool,
}

/// Lines of JSON on the helper's output.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HelperReply {
    Filed(u64),
    Decided,
    Unanswered,
    Failed(String),
}

pub(super) enum Waited {
    Decided,
    Unanswered,
    Failed(String),
}

pub(super) struct Filed {
    pub number: u64,
    wait: Duration,
    helper: Helper,
}

struct Helper {
    receipts: Receiver<HelperReply>,
}

impl HelperRequest {
    pub(super) fn catch_up(shown: RequestBody, system: &System) -> Result<(), String> {
        let helper_request = Self { shown, wait: Duration::ZERO, only_catch_up: true };
        match helper_request.helper(system)?.next(GRACE) {
            HelperReply::Failed(cause) => Err(cause),
            _ => Ok(()),
        }
    }

    fn helper(&self, system: &System) -> Result<Helper, String> {
        Helper::start(self, system).map_err(|error| format!("`vetogate` cannot be run ({error})"))
    }

    pub(super) fn start(&self, system: &System) -> Result<Filed, String> {
        let helper = self.helper(system)?;
        match helper.next(GRACE) {
            HelperReply::Filed(number) => Ok(Filed { number, wait: self.wait, helper }),
            HelperReply::Failed(cause) => Err(cause),
            HelperReply::Decided | HelperReply::Unanswered => {
                Err("`vetogate` gave no number".to_owned())
            }
        }
    }
}

impl Filed {
    pub fn wait(self) -> Waited {
        match self.helper.next(self.wait.saturating_add(GRACE)) {
            HelperReply::Decided => Waited::Decided,
            HelperReply::Failed(cause) => Waited::Failed(cause),
            HelperReply::Filed(_) | HelperReply::Unanswered => Waited::Unanswered,
        }
    }
}

impl Helper {
    fn start(helper_request: &HelperRequest, system: &System) -> io::Result<Self> {
        let line = serde_json::to_string(helper_request)? + "\n";
        let mut command = Command::new(std::env::current_exe()?.with_file_name("vetogate"));
        command.arg("hand-over").args(system.pins());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, receipts) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            // A helper that does not listen says why, or ends.
            let _ = input.write_all(line.as_bytes());
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.flat_map(|line| serde_json::from_str(&line)).try_for_each(|it| sender.send(it))
        })?;
        Ok(Self { receipts })
    }

    fn next(&self, timeout: Duration) -> HelperReply {
        self.receipts.recv_timeout(timeout).unwrap_or_else(|error| {
            HelperReply::Failed(match error {
                RecvTimeoutError::Timeout => "`vetogate` does not answer".to_owned(),
                RecvTimeoutError::Disconnected => "`vetogate` ended early".to_owned(),
            })
        })
    }
}
