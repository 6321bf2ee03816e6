//! `vetogate check`.
