//! Sharing a list of work among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::CheckError;

/// Calls `work` once for each item. Each thread has a state of its own, and all are returned.
pub(super) fn in_parallel<Item: Sync, State: Default + Send>(
    threads: usize,
    items: &[Item],
    work: impl Fn(&mut State, &Item) + Sync,
) -> Result<Vec<State>, CheckError> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = State::default();
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(&mut state, item);
        }
        state
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().map(|worker| worker.join().map_err(|_| CheckError::Stopped)).collect()
    })
}
