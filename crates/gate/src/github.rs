//! Asking whether a plan's pull request is approved. The hook links no TLS, so `vetogate` asks.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::Caching;
use vetogate_authority::decisions::RecordStore;
use vetogate_effects::MAX_TEXT_BYTES;
use vetogate_policy::Policy;
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{System, Version, digest};

use crate::DiskFacts;
use crate::plans::branch_at;

/// How long an approval is relied on before GitHub is asked whether it still stands.
const REMEMBERED: Duration = Duration::from_mins(5);
/// Some hosts run the call when a hook times out.
const TIMEOUT: Duration = Duration::from_secs(30);

/// JSON on the helper's input.
#[derive(Serialize, Deserialize)]
pub struct Inquiry {
    /// The accepted one.
    pub policy: Policy,
    /// The plan's file, from the top of its repository.
    pub path: String,
    pub text: String,
    pub branch: String,
}

/// JSON on the helper's output.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Approved,
    /// It is not approved, or that could not be found out.
    Lacking(String),
    RateLimited {
        why: String,
        until: Timestamp,
    },
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    version: Version,
    until: Timestamp,
    answer: Result<(), String>,
}

/// Fails with what the draft of this name lacks. Only the hook may store an answer, since an agent
/// could run any other command behind a proxy of its own.
pub(crate) fn approval(
    store: &RecordStore<'_>,
    policy: &Policy,
    name: &str,
    caching: Caching,
) -> Result<(), String> {
    let (system, file) = (store.system, store.page(name));
    let checkout = DiskFacts::new(system, None).checkout_of(&file);
    let path = checkout.and_then(|it| Some(file.strip_prefix(&it.root).ok()?.to_str()?.to_owned()));
    let inquiry = Inquiry {
        policy: policy.clone(),
        path: path.ok_or("it is in no repository")?,
        text: files::read_text(&file, MAX_TEXT_BYTES).map_err(|error| error.to_string())?,
        branch: branch_at(system, &store.root),
    };
    inquiry.ask(system, caching)
}

impl Inquiry {
    fn ask(&self, system: &System, caching: Caching) -> Result<(), String> {
        let question = serde_json::to_vec(self).map_err(|error| error.to_string())?;
        let memory = system.state.cache().join(format!("github-{}", digest(&question)));
        let known = files::load_json::<Remembered>(&memory).ok().flatten();
        if let Some(known) = known.filter(|it| system.now() < it.until) {
            return known.answer;
        }
        let (answer, until) = match hand_over(question) {
            Ok(Outcome::Approved) => (Ok(()), system.now().checked_add(REMEMBERED).ok()),
            Ok(Outcome::RateLimited { why, until }) => (Err(why), Some(until)),
            Ok(Outcome::Lacking(why)) => (Err(why), None),
            Err(error) => (Err(format!("GitHub could not be asked: {error}")), None),
        };
        if let Some(until) = until.filter(|_| caching == Caching::On) {
            remember(&memory, &Remembered { version: Version, until, answer: answer.clone() });
        }
        answer
    }
}

/// Without it the next call asks again, and no more than that.
fn remember(path: &Path, known: &Remembered) {
    let _ = serde_json::to_vec(known).map(|bytes| files::replace(path, &bytes, Keep::AsCache));
}

fn hand_over(question: Vec<u8>) -> io::Result<Outcome> {
    let mut helper = Command::new(std::env::current_exe()?.with_file_name("vetogate"));
    helper.arg("ask-github").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut helper = helper.spawn()?;
    let (mut input, mut output) =
        helper.stdin.take().zip(helper.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut said = Vec::new();
        let sent = input.write_all(&question);
        drop(input);
        let _ = sender.send(sent.and_then(|()| output.read_to_end(&mut said)).map(|_| said));
    })?;
    let said = receiver.recv_timeout(TIMEOUT).map_err(|_| io::ErrorKind::TimedOut);
    let _ = helper.kill().and_then(|()| helper.wait());
    Ok(serde_json::from_slice(&said??)?)
}
