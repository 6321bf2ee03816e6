//! Reads a tool call and says what it would do. Does no I/O: the machine is asked through
//! [`Facts`].

mod act;
mod call;
mod effect;
mod facts;
mod memory;
mod selection;
mod target;
pub mod word;

pub use act::Act;
pub use call::{Action, Call, Content, Substitution};
pub use effect::{Deed, Effect, EffectKind, Origin, Reach, Run, Search};
pub use facts::{Change, Entry, Facts, FileState, GitQuestion, MAX_TEXT_BYTES, Repository};
pub use memory::MemoryFacts;
pub use selection::{Kinds, MAX_WALK_ENTRIES, Selection, TooManyFiles};
pub use target::Target;
