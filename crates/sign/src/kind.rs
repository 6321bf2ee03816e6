//! The kinds of request, and the one table of what each means.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

const DAY: Duration = Duration::from_hours(24);
const WEEK: Duration = Duration::from_hours(7 * 24);
const MONTH: Duration = Duration::from_hours(30 * 24);

/// What a kind of request means to the rest of the code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KindRules {
    /// How long a request can be decided.
    pub waits: Duration,
    pub approval: Gives,
    pub kill: Bars,
    /// An approval must come with the signer's reason.
    pub needs_reason: bool,
    /// An approval, and its revocation, are committed among the project's decisions.
    pub is_recorded: bool,
    /// Its text is hidden from the commands that an agent may run.
    pub is_private: bool,
}

/// What an approval gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    /// One use within this time. `None` leaves the time to the policy.
    OneUse(Option<Duration>),
    /// Any number of uses, until the end that the request names.
    ManyUses,
    /// The same, for the red-zone paths that it names.
    OpenPaths,
    Answers,
    NewPolicy,
    EndOfPause,
}

/// What a kill bars, besides the request itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bars {
    Nothing,
    /// The same rules and targets, for the rest of the agent session.
    Targets,
    /// The file or folder, whatever it comes to hold.
    Item,
}

macro_rules! kinds {
    ($($kind:ident: $waits:expr, $approval:expr, $kill:expr, $reason:expr, $record:expr, $private:expr;)*) => {
        /// A kind of request that waits for a person.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "RequestKind"))]
        #[serde(rename_all = "kebab-case")]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub fn rules(self) -> KindRules {
                use {Bars::*, Gives::*};
                match self {$(
                    Self::$kind => KindRules {
                        waits: $waits,
                        approval: $approval,
                        kill: $kill,
                        needs_reason: $reason,
                        is_recorded: $record,
                        is_private: $private,
                    },
                )*}
            }
        }
    };
}

kinds! {
    //          waits approval             kill     reason record private
    Call:       DAY,  OneUse(None),        Targets, false, false, false;
    Question:   DAY,  Answers,             Nothing, false, false, false;
    Plan:       WEEK, OpenPaths,           Nothing, true,  true,  false;
    Override:   DAY,  OpenPaths,           Nothing, false, true,  false;
    Proposal:   WEEK, OneUse(Some(WEEK)),  Nothing, false, true,  false;
    Draft:      WEEK, OneUse(Some(MONTH)), Item,    false, false, false;
    Release:    WEEK, OneUse(Some(MONTH)), Item,    false, false, false;
    Code:       WEEK, ManyUses,            Nothing, true,  true,  false;
    Policy:     DAY,  NewPolicy,           Nothing, false, false, false;
    Resume:     DAY,  EndOfPause,          Nothing, false, false, false;
    Disclosure: DAY,  OneUse(None),        Nothing, false, false, true;
}

impl Gives {
    /// Whether it takes effect on the machine where it is signed, so that no remote agent may ask.
    pub fn acts_where_signed(self) -> bool {
        match self {
            Self::NewPolicy | Self::EndOfPause => true,
            Self::OneUse(_) | Self::ManyUses | Self::OpenPaths | Self::Answers => false,
        }
    }

    /// Whether the approval holds a [`Grant`](crate::Grant).
    pub fn is_grant(self) -> bool {
        match self {
            Self::OneUse(_) | Self::ManyUses | Self::OpenPaths => true,
            Self::Answers | Self::NewPolicy | Self::EndOfPause => false,
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::deserialize(StrDeserializer::new(name))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
