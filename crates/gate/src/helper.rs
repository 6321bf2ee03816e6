//! The gate's way to the queue and the network.
//!
//! The hook links no database and no TLS, so it has the `vetogate` executable do that work. No reply
//! is a yes: a decision counts only once [`Authority`](vetogate_authority::Authority) has verified it.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vetogate_authority::plans::{Inquiry, PullRequestState, PullRequests};
use vetogate_authority::{RemoteInbox, SyncError, SyncQuery};
use vetogate_sign::RequestBody;
use vetogate_sys::{Channel, Id, System, daemon, watchdog};

/// What the helper gets for its own work, beyond any time that it is asked to wait.
const TIMEOUT: Duration = Duration::from_secs(60);
const GITHUB_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a caller's requests go. An error is the cause, in words.
pub trait Inbox: RemoteInbox {
    /// Returns the request's number.
    fn file(&self, shown: &RequestBody) -> Result<u64, String>;
    /// Returns whether the request was decided in time. If so, the decision has been taken in.
    fn wait(&self, number: u64, shown: &RequestBody, timeout: Duration) -> Result<bool, String>;
    /// Starts a [`sync`](RemoteInbox::sync), and does not wait for it.
    fn sync_in_background(&self, query: SyncQuery);
}

/// Each has one reply: a `Result` of what the method of the same name returns.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HelperRequest {
    File(RequestBody),
    Wait { number: u64, shown: RequestBody, timeout: Duration },
    Sync(SyncQuery),
    PullRequest(Box<Inquiry>),
}

/// Runs `vetogate internal helper`, once for each request.
pub struct Helper<'a>(pub &'a System);

impl Helper<'_> {
    fn start(&self, request: &HelperRequest) -> io::Result<(Channel, Child)> {
        let mut helper = Command::new(std::env::current_exe()?.with_file_name("vetogate"));
        helper.args(["internal", "helper"]).args(self.0.pins()).stderr(Stdio::null());
        if matches!(request, HelperRequest::Sync(_)) {
            daemon::detach(&mut helper);
        }
        let (channel, child) = Channel::spawn(&mut helper)?;
        channel.send(request)?;
        Ok((channel, child))
    }

    fn ask<T: DeserializeOwned, E: DeserializeOwned + From<String>>(
        &self,
        request: &HelperRequest,
        timeout: Duration,
    ) -> Result<T, E> {
        watchdog::postpone(timeout);
        let started = self.start(request);
        let (mut channel, mut child) =
            started.map_err(|error| format!("`vetogate` cannot be run ({error})"))?;
        channel.receive::<Result<T, E>>(timeout).unwrap_or_else(|error| {
            // It may have ended already.
            let _ = child.kill();
            Err(format!("`vetogate` was asked, and {error}").into())
        })
    }
}

impl Inbox for Helper<'_> {
    fn file(&self, shown: &RequestBody) -> Result<u64, String> {
        self.ask(&HelperRequest::File(shown.clone()), TIMEOUT)
    }

    fn wait(&self, number: u64, shown: &RequestBody, timeout: Duration) -> Result<bool, String> {
        let request = HelperRequest::Wait { number, shown: shown.clone(), timeout };
        self.ask(&request, timeout.saturating_add(TIMEOUT))
    }

    fn sync_in_background(&self, query: SyncQuery) {
        // A later call tries again.
        let _ = self.start(&HelperRequest::Sync(query));
    }
}

impl RemoteInbox for Helper<'_> {
    fn sync(&self, query: &SyncQuery) -> Result<Vec<Id>, SyncError> {
        self.ask(&HelperRequest::Sync(query.clone()), TIMEOUT)
    }
}

impl PullRequests for Helper<'_> {
    fn state(&self, inquiry: &Inquiry) -> PullRequestState {
        let asked =
            self.ask(&HelperRequest::PullRequest(Box::new(inquiry.clone())), GITHUB_TIMEOUT);
        asked.unwrap_or_else(|why: String| {
            PullRequestState::Lacking(format!("GitHub could not be asked: {why}"))
        })
    }
}
