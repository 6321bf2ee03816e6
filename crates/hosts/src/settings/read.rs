//! Reading a file that may have to be changed.

use std::path::Path;

use anyhow::{Context, Result};
use vetogate_sys::files;

/// Far above any settings file or page of instructions.
const MAX_BYTES: usize = 16 << 20;

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    files::if_present(files::read_text(path, MAX_BYTES))
        .with_context(|| format!("cannot read {}", path.display()))
}
