//! Judges a tool call against the machine and the accepted policy.
