//! No wait is endless, and no damaged file is believed.

#![allow(clippy::indexing_slicing, clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod storage;
mod waits;

use tempfile::TempDir;
use vetogate_sys::System;

fn scratch() -> (TempDir, System) {
    let home = TempDir::new().unwrap();
    let system = System::in_home(home.path()).unwrap();
    (home, system)
}
