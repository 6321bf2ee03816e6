//! The queue for programs that have no async runtime.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use tokio::runtime::{Builder, Handle, Runtime};
use vetogate_sign::{RequestBody, Signed};
use vetogate_sys::Clock;

use crate::{
    Changes, ChannelFailure, Cursor, Error, Filed, Hosted, Listing, Location, Queue, Request,
    Result, Search, Token,
};

/// Each method is that of [`Queue`]. Threads may share one.
pub struct BlockingQueue {
    queue: Queue,
    runtime: Handle,
}

/// Its worker finishes a rollback between calls, which would otherwise keep the database locked.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

macro_rules! blocking {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        pub fn $name(&self, $($argument: $type),*) -> Result<$output> {
            self.runtime.block_on(self.queue.$name($($argument),*))
        }
    )*};
}

impl BlockingQueue {
    pub fn open(location: &Location, clock: &Clock) -> Result<Self> {
        Self::open_on(None, location, clock)
    }

    /// On a runtime of the caller's, from a thread that may block.
    pub fn open_on(runtime: Option<Handle>, location: &Location, clock: &Clock) -> Result<Self> {
        let shared = || {
            RUNTIME.as_ref().map(|it| it.handle().clone()).map_err(|it| Error::Open(it.to_string()))
        };
        let runtime = runtime.map_or_else(shared, Ok)?;
        Ok(Self { queue: runtime.block_on(Queue::open(location, clock))?, runtime })
    }

    /// The same queue, for code that runs on that runtime.
    pub fn asynchronous(&self) -> &Queue {
        &self.queue
    }

    /// Lets go of the database's files. Every later use fails.
    pub fn close(&self) {
        self.runtime.block_on(self.queue.close());
    }

    pub fn number_after(&mut self, number: u64) {
        self.queue.number_after(number);
    }

    blocking! {
        fn file(shown: &RequestBody, expires: Timestamp) -> Filed;
        fn is_empty() -> bool;
        fn invite(id: &str, name: &str, expires: Timestamp) -> ();
        fn offered(id: &str) -> Option<String>;
        fn get(number: u64) -> Request;
        fn waiting(project: Option<&str>) -> Listing;
        fn history(search: &Search) -> Listing;
        fn record(signed: &Signed, signer: &str) -> Vec<Request>;
        fn wait(number: u64, timeout: Duration) -> Request;
        fn cursor() -> Cursor;
        fn changes(cursor: Cursor, timeout: Duration) -> Changes;
        fn host(hosted: &Hosted) -> ();
        fn hosted() -> Vec<Hosted>;
        fn create_token(name: &str, project: &str) -> String;
        fn revoke_token(name: &str) -> ();
        fn tokens() -> Vec<Token>;
        fn failure(channel: &str) -> Option<ChannelFailure>;
    }
}

impl Drop for BlockingQueue {
    fn drop(&mut self) {
        // Blocking is not allowed inside a runtime, and nothing is lost without closing.
        if Handle::try_current().is_err() {
            self.close();
        }
    }
}
