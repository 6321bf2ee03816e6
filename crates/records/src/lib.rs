//! The log, the accepted policy and other state on disk.
