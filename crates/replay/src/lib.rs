//! Testing a policy, trying it on past work, and drafting what it lacks.

pub mod facts;
pub mod learn;
pub mod past;
pub mod shift;
pub mod tally;
pub mod transcripts;
pub mod trial;
