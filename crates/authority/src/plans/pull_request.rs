//! Whether a plan's pull request is approved.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_policy::Policy;
use vetogate_sys::{Cache, System, digest};

use crate::Caching;

/// How long an approval is relied on before GitHub is asked whether it still stands.
const CACHED_FOR: Duration = Duration::from_mins(5);

/// The hook links no TLS, so asking GitHub is left to whoever implements this.
pub trait PullRequests {
    fn state(&self, inquiry: &Inquiry) -> PullRequestState;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inquiry {
    /// The accepted one.
    pub policy: Policy,
    /// The plan's file, from the top of its repository.
    pub path: String,
    pub text: String,
    pub branch: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PullRequestState {
    Approved,
    /// It is not approved, or that could not be found out.
    Lacking(String),
    RateLimited {
        why: String,
        until: Timestamp,
    },
}

#[derive(Serialize, Deserialize)]
struct Cached {
    until: Timestamp,
    answer: Result<(), String>,
}

impl Inquiry {
    /// Fails with what the plan lacks. Only the hook may cache an answer, since an agent could run
    /// any other command behind a proxy of its own.
    pub(super) fn ask(
        &self,
        system: &System,
        github: &dyn PullRequests,
        caching: Caching,
    ) -> Result<(), String> {
        let question = serde_json::to_vec(self).map_err(|error| error.to_string())?;
        let cache = Cache::new(system, &format!("github-{}", digest(&question)), Some(()));
        if let Some(known) = cache.load::<Cached>().filter(|it| system.now() < it.until) {
            return known.answer;
        }
        let (answer, until) = match github.state(self) {
            PullRequestState::Approved => (Ok(()), Some(system.clock.after(CACHED_FOR))),
            PullRequestState::RateLimited { why, until } => (Err(why), Some(until)),
            PullRequestState::Lacking(why) => (Err(why), None),
        };
        if let Some(until) = until.filter(|_| caching == Caching::On) {
            cache.store(&Cached { until, answer: answer.clone() });
        }
        answer
    }
}
