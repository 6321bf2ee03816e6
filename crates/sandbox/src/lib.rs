//! Confines a program to what the policy gives it.
