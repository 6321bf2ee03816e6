//! What an approval gives.

use std::num::NonZeroU32;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vetogate_sys::Digest;

use crate::{Invalid, Kind};

/// Uses are counted under the id of the decision that holds the grant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub covers: Cover,
    /// The only agent session that may use it.
    pub session: Option<String>,
    /// `None` is any number of uses until it expires.
    pub uses: Option<NonZeroU32>,
    pub expires: Timestamp,
    /// The tool input to run in place of the one that was asked for. For a plan, the answers that
    /// its signer overturns, by number.
    pub arguments: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cover {
    /// The digest of one request's content.
    Digest(Digest),
    Scopes(Vec<Scope>),
}

/// A rule and what it was applied to, such as `git.push` and `origin main`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    pub rule: String,
    pub target: String,
}

impl Scope {
    /// Rules of one family, such as `git.push` and `git.force-push`, are about the same effect.
    pub fn family(&self) -> &str {
        self.rule.split('.').next().unwrap_or_default()
    }
}

impl Grant {
    pub(crate) fn validate(&self, kind: Kind) -> Result<(), Invalid> {
        let exact_call = kind == Kind::Call && matches!(self.covers, Cover::Digest(_));
        Invalid::unless(
            !exact_call || self.uses == Some(NonZeroU32::MIN),
            "an approval of one call is used once",
        )?;
        Invalid::unless(
            exact_call || kind == Kind::Plan || self.arguments.is_none(),
            "only an approval of one call can change its arguments",
        )?;
        Invalid::unless(
            self.covers != Cover::Scopes(Vec::new()),
            "this request names no rule and target to widen the approval to",
        )
    }
}
