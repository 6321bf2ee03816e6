//! The queue for programs that have no async runtime.

use std::time::Duration;

use jiff::Timestamp;
use tokio::runtime::{Builder, Runtime};
use vetogate_sign::{RequestBody, Signed};
use vetogate_sys::Clock;

use crate::{
    Changes, ChannelFailure, Cursor, Error, Filed, Hosted, Listing, Location, Queue, Request,
    Result, Search, Token,
};

/// Each method is that of [`Queue`]. Threads may share one.
pub struct BlockingQueue {
    queue: Queue,
    runtime: Runtime,
}

macro_rules! blocking {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        pub fn $name(&self, $($argument: $type),*) -> Result<$output> {
            self.runtime.block_on(self.queue.$name($($argument),*))
        }
    )*};
}

impl BlockingQueue {
    pub fn open(location: &Location, clock: &Clock) -> Result<Self> {
        // A worker thread, so that a rollback finishes between calls and releases its lock.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| Error::Open(error.to_string()))?;
        Ok(Self { queue: runtime.block_on(Queue::open(location, clock))?, runtime })
    }

    blocking! {
        fn file(shown: &RequestBody, expires: Timestamp) -> Filed;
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
        self.runtime.block_on(self.queue.close());
    }
}
