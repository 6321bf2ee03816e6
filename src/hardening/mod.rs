//! Testing a policy, trying it on past work, and drafting what it lacks.

pub mod trial;
