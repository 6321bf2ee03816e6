//! What `doctor` needs in order to tell whether a host would call the hook, and heed its answer.

mod checks;
mod entry;
mod loaded;

pub(crate) use checks::{
    FAILS_OPEN, at_root_only, ignored_arguments, in_bash, lacks_on_failure, nested_denial,
    stated_denial,
};
pub use checks::{HookChecks, HookFault};
pub(crate) use entry::items;
pub use entry::{HookEntry, SettingsFile, SettingsOrigin};
pub use loaded::{Inspection, LoadedSettings, Loading};
