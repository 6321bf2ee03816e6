//! Limits on how often something may be done.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use crate::Failure;

const MOST_KEYS: usize = 10_000;

/// Allows each key a burst, and after that a steady rate.
pub struct Rate<Key> {
    interval: Duration,
    burst: Duration,
    /// When each key will have its whole burst back.
    rested: Mutex<HashMap<Key, Instant>>,
}

impl<Key: Eq + Hash> Rate<Key> {
    pub fn new(burst: u32, per_second: u32) -> Self {
        let interval = Duration::from_secs(1) / per_second.max(1);
        Self { interval, burst: interval * burst, rested: Mutex::default() }
    }

    pub fn admit(&self, key: Key) -> Result<(), Failure> {
        let now = Instant::now();
        let mut rested = self.rested.lock().unwrap_or_else(PoisonError::into_inner);
        if rested.len() >= MOST_KEYS {
            rested.retain(|_, at| *at > now);
        }
        let known = rested.get(&key);
        let next = known.map_or(now, |at| now.max(*at)) + self.interval;
        if next > now + self.burst || (known.is_none() && rested.len() >= MOST_KEYS) {
            let message = "too many requests; try again in a moment";
            return Err(Failure::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        rested.insert(key, next);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_has_spent_its_burst_is_refused_and_hinders_no_other() {
        let rate = Rate::new(3, 1);
        let admitted = ["a", "a", "a", "a", "b"].map(|key| rate.admit(key).is_ok());
        assert_eq!(admitted, [true, true, true, false, true]);
    }
}
