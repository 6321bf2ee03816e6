//! Filing, deciding and waiting, with a real queue.

#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod batches;
mod filing;
mod layout;
mod recovery;
mod remote;
mod replies;
mod signers;
mod support;
