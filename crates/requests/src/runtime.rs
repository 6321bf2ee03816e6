//! The desk for programs that are not asynchronous.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::{Error, Result};

/// Its worker finishes a rollback between calls, which would otherwise keep the database locked.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

/// Runs one step of the desk or its queue to the end. Any thread may call it.
pub fn block_on<T, E: Into<Error>>(step: impl Future<Output = Result<T, E>>) -> Result<T> {
    let runtime = RUNTIME.as_ref().map_err(|error| Error::Runtime(error.to_string()))?;
    runtime.block_on(step).map_err(Into::into)
}
