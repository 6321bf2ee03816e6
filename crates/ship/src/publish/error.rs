//! Why a release failed. Each message says whether anything may have gone out.

use std::io;
use std::process::ExitStatus;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use vetogate_sys::FileError;

use crate::check::CheckError;
use crate::release::{ReleaseError, SEND_LOCK};

pub(super) type Result<T, E = PublishError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    /// The message says what can be shipped.
    #[error("{0}")]
    Usage(String),
    #[error("{item} {decision}")]
    Killed { item: String, decision: String },
    #[error(
        "this goes to real people, and nothing was sent. If you mean it, run:\n  \
         {SEND_LOCK}=1 vetogate ship {list} {typed}"
    )]
    SendingLocked { list: String, typed: String },
    #[error("the scripts have changed; --yes runs them")]
    ScriptsNotConfirmed(#[source] io::Error),
    #[error("you did not accept the changed scripts, so nothing was run")]
    ScriptsRefused,
    #[error(
        "a build or deploy script changed just now, so nothing was shipped. \
         Run this again to see the change"
    )]
    ScriptsJustChanged,
    #[error("the build failed, so nothing was shipped")]
    Build(#[source] CommandFailure),
    #[error("the checks found faults, so nothing was shipped: {summary}")]
    Faults { summary: String },
    #[error("exactly this was shipped on {}. To do that a second time, add --again", local(.0))]
    AlreadyShipped(Timestamp),
    #[error("nothing was shipped")]
    NotSigned(#[source] io::Error),
    #[error("the request ran out or was taken back, so nothing was shipped")]
    RequestEnded,
    #[error("{item} {decision}\nNothing was shipped.")]
    Rejected { item: String, decision: String },
    #[error("this approval has just been used elsewhere")]
    UsedElsewhere,
    #[error("this is not the copy that was signed")]
    OtherCopy,
    #[error("PUBLISHING FAILED, and some of it may have gone out")]
    Deploy(#[source] CommandFailure),
    #[error("{0} is not a web address")]
    BadUrl(String, #[source] url::ParseError),
    #[error(
        "NOT LIVE: `{command}` said that it worked, but {wrong} of {fetched} addresses at {url} do \
         not serve what you signed.\nSee that it uploads $VETOGATE_ARTIFACT to the right place. If \
         the host is only slow, give it longer with `wait = \"10m\"` in its [ship] section."
    )]
    NotLive { command: String, url: String, wrong: usize, fetched: usize },
    #[error(transparent)]
    Release(#[from] ReleaseError),
    #[error(transparent)]
    Requests(#[from] vetogate_requests::Error),
    #[error(transparent)]
    Check(#[from] CheckError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum CommandFailure {
    #[error("`{0}` could not be started")]
    NotStarted(String, #[source] io::Error),
    #[error("`{0}` {ending}", ending = ending(.1))]
    Failed(String, ExitStatus),
}

impl PublishError {
    /// The message, followed by those of its causes.
    pub fn with_causes(&self) -> String {
        let all = std::iter::successors(Some(self as &dyn std::error::Error), |it| it.source());
        Vec::from_iter(all.map(ToString::to_string)).join(": ")
    }
}

fn local(time: &Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%-d %B %Y at %H:%M").to_string()
}

fn ending(status: &ExitStatus) -> String {
    match status.code() {
        Some(126) => "may not be run (`chmod +x` on the script allows it)".to_owned(),
        Some(127) => "needs a program that is not installed".to_owned(),
        Some(code) => format!("ended with the error code {code}"),
        None => "was stopped".to_owned(),
    }
}
