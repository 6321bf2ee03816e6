//! Who must sign an approval. Saying no always takes one.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quorum {
    /// The number of different signers.
    pub signatures: u8,
    /// One of them is not the person whose agent asks.
    pub independent: bool,
}

impl Quorum {
    pub const ONE: Self = Self { signatures: 1, independent: false };

    /// The least that satisfies both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            signatures: self.signatures.max(other.signatures),
            independent: self.independent || other.independent,
        }
    }

    /// `person` is whose agent asks. Where that is not known, only two signers are sure to
    /// include someone else.
    pub fn is_met_by(self, names: &BTreeSet<String>, person: Option<&str>) -> bool {
        let has_other = names.len() > 1 || person.is_some_and(|person| !names.contains(person));
        names.len() >= usize::from(self.signatures.max(1)) && (has_other || !self.independent)
    }
}

impl Default for Quorum {
    fn default() -> Self {
        Self::ONE
    }
}

impl fmt::Display for Quorum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signatures {
            1 => formatter.write_str("one signature")?,
            count => write!(formatter, "{count} signatures")?,
        }
        if self.independent {
            formatter.write_str(", with a signer other than the person whose agent asks")?;
        }
        Ok(())
    }
}
