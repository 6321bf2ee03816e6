//! What the git commands of a call have done so far.

pub(crate) mod pathspec;
pub(crate) mod tree;
