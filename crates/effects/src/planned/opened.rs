//! A redirect's file, between being opened and receiving the command's output.

use crate::stream::Stream;
use crate::{Target, TargetReach};

/// A file that has been opened for writing, and has not been given its text yet.
pub(crate) struct Opened {
    pub target: Target,
    pub reach: TargetReach,
    /// What it held, if the text is added to that.
    pub earlier: Option<Stream>,
    /// The number of the change that opened it.
    pub change: Option<usize>,
    /// How many effects there were by then, and how many files had been printed.
    pub effects: usize,
    pub printed: usize,
}
