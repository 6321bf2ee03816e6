//! Analyses a tool call and says what it would do. Does no I/O: the machine is asked through
//! [`Facts`].
//!
//! Two terms recur. To *read* a command is to interpret it without running it. A *hole* is a part
//! of a word that only running the command would reveal: see [`word`].

mod address;
mod analysis;
mod apply_patch;
mod archive;
mod budget;
mod call;
mod caller;
mod carried;
mod cases;
mod catalogue;
mod computed;
mod derived;
mod destination;
mod effect;
mod facts;
mod files;
mod git_plan;
mod globbed;
mod handlers;
pub mod hosts;
mod languages;
mod last_copy;
mod launch;
mod leaks;
mod limits;
mod live_keys;
mod lookups;
mod mcp;
mod memory;
mod models;
mod network;
mod operation_kind;
mod outline;
mod outside_code;
mod outside_text;
mod own_lines;
mod paths;
mod planned;
mod posix_regex;
mod remote;
mod resolve;
mod roles;
mod select;
mod selection;
mod shell;
mod shell_syntax;
mod spending;
mod stream;
mod survey;
mod target;
mod tasks;
mod tools;
mod transfers;
mod unfamiliar;
mod variables;
mod verbs;
pub mod word;
mod writing;

pub use address::is_local;
pub use analysis::PUBLISH_LOCKS;
pub use call::{Call, Content, Substitution, ToolInput};
pub use caller::{CallingAgent, Launch, Start, Subagent, WorkflowScript};
pub use catalogue::Program;
pub use destination::{Destination, RepositoryName};
pub use effect::{
    Effect, EffectKind, FileSearch, Operation, Origin, Push, Run, TargetReach, WriteSource,
};
pub use facts::{
    Change, Dismiss, Entry, Facts, FileState, GitQuestion, Inquiry, MAX_LISTED_ENTRIES,
    MAX_TEXT_BYTES, MachineFacts, Moved, Noted, OutsideText, SessionFacts, Unknown, WorkTree,
};
pub use leaks::{is_environment_file, may_drop_secret, may_show_secret};
pub use limits::{
    MAX_COMMAND_BYTES, MAX_EDITED_BYTES, MAX_HELD_BYTES, MAX_LINKS, MAX_NESTING, MAX_PATH_BYTES,
    MAX_STEPS,
};
pub use live_keys::{keys_in, live_keys};
pub use mcp::BrowserDestination;
pub use memory::MemoryFacts;
pub use operation_kind::OperationKind;
pub use selection::{Kinds, MAX_WALK_ENTRIES, PathPattern, Selection, Subset, TooManyFiles};
pub use shell::{is_builtin, split_command};
pub use survey::{Surveyed, is_script, survey};
pub use target::Target;
pub use tools::analyse;
pub use verbs::words_of;
