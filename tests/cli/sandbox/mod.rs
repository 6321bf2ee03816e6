//! `vetogate run`.
