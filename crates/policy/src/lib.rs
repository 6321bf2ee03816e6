//! Turns effects and a policy into a verdict.
