//! What a human is shown, what they decide, and the proof that they did.
//!
//! A [`RequestBody`] request leads to a [`Decision`]. Decisions are signed together as a [`Statement`].
//! The signed statements that hold one decision are its [`Proof`], and [`Trust::verify`] alone
//! turns a proof into a [`Verified`] decision. Nothing outside [`private`] touches a file,
//! a process or a secret.

mod decision;
mod grant;
mod key;
mod key_error;
mod kind;
mod passkey;
pub mod private;
mod question;
mod quorum;
mod report;
mod shown;
mod ssh;
mod statement;
mod trust;
mod verified;

pub use decision::{Approval, Decision, Outcome};
pub use grant::{Cover, Grant, Scope};
pub use key::{PublicKey, Signature};
pub use key_error::{BadKey, BadSignature};
pub use kind::{Bars, Gives, Kind, KindRules};
pub use passkey::{Assertion, ClientData, Passkey};
pub use question::{Answer, Answers, Form, Question, Questions};
pub use quorum::Quorum;
pub use report::{RequestReport, RequestState};
pub use shown::{Content, RequestBody, Section};
pub use ssh::NAMESPACE;
pub use statement::{Proof, Signed, Statement};
pub use trust::{Refusal, Signer, Trust};
pub use verified::{Misfit, Verified};

/// A statement, decision, question or answer that breaks a rule of its format.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

impl From<std::io::Error> for Invalid {
    fn from(error: std::io::Error) -> Self {
        Self::because(error)
    }
}

impl Invalid {
    fn because(why: impl ToString) -> Self {
        Self(why.to_string())
    }

    fn unless(holds: bool, why: impl std::fmt::Display) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::because(why)) }
    }
}
