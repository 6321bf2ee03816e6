//! Handing over to `vetogate`, which has the database, to file a request and wait for it.
//!
//! Nothing that comes back is believed: it only tells the hook when to look at the grants again.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_sign::Shown;
use vetogate_sys::Places;

/// Some hosts run the call when a hook times out, so a stuck helper is not waited for.
const GRACE: Duration = Duration::from_secs(60);

/// One line of JSON on the helper's input, which then stays open for as long as the hook lives.
#[derive(Debug, Serialize, Deserialize)]
pub struct Errand {
    pub shown: Shown,
    /// Zero only files the request.
    pub wait: Duration,
    /// File nothing, and fetch what a remote inbox has decided or revoked since the last call.
    pub only_catch_up: bool,
}

/// Lines of JSON on the helper's output.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Receipt {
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
    receipts: Receiver<Receipt>,
}

impl Errand {
    pub(super) fn catch_up(shown: Shown, places: &Places) -> Result<(), String> {
        let errand = Self { shown, wait: Duration::ZERO, only_catch_up: true };
        match errand.helper(places)?.next(GRACE) {
            Receipt::Failed(cause) => Err(cause),
            _ => Ok(()),
        }
    }

    fn helper(&self, places: &Places) -> Result<Helper, String> {
        Helper::start(self, places).map_err(|error| format!("`vetogate` cannot be run ({error})"))
    }

    pub(super) fn start(&self, places: &Places) -> Result<Filed, String> {
        let helper = self.helper(places)?;
        match helper.next(GRACE) {
            Receipt::Filed(number) => Ok(Filed { number, wait: self.wait, helper }),
            Receipt::Failed(cause) => Err(cause),
            Receipt::Decided | Receipt::Unanswered => Err("`vetogate` gave no number".to_owned()),
        }
    }
}

impl Filed {
    pub fn wait(self) -> Waited {
        match self.helper.next(self.wait.saturating_add(GRACE)) {
            Receipt::Decided => Waited::Decided,
            Receipt::Failed(cause) => Waited::Failed(cause),
            Receipt::Filed(_) | Receipt::Unanswered => Waited::Unanswered,
        }
    }
}

impl Helper {
    fn start(errand: &Errand, places: &Places) -> io::Result<Self> {
        let line = serde_json::to_string(errand)? + "\n";
        let mut command = Command::new(std::env::current_exe()?.with_file_name("vetogate"));
        command.arg("hand-over").args(places.pins());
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

    fn next(&self, patience: Duration) -> Receipt {
        self.receipts.recv_timeout(patience).unwrap_or_else(|error| {
            Receipt::Failed(match error {
                RecvTimeoutError::Timeout => "`vetogate` does not answer".to_owned(),
                RecvTimeoutError::Disconnected => "`vetogate` ended early".to_owned(),
            })
        })
    }
}
