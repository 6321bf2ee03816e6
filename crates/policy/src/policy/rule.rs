//! Rules and exceptions as rows of a table.

use serde::{Deserialize, Serialize};

use crate::table::TableRow;
use crate::{Quorum, Verdict};

/// What a rule asks for when it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Demand {
    pub verdict: Verdict,
    pub quorum: Quorum,
}

/// The first second, in Unix time, at which an exception no longer holds.
pub(crate) type Expiry = Option<i64>;

pub(crate) type Rule<'a> = TableRow<'a, Demand>;

pub(crate) type Exception<'a> = TableRow<'a, Expiry>;
