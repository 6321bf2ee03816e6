//! Results that are kept only to save time. One that is stale, damaged or missing is a miss.

use std::hash::Hasher;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip::SipHasher13;

use crate::System;
use crate::files::{self, Keep};

/// A file that holds the key, the value and a checksum of the value.
#[derive(Debug)]
pub struct Cache {
    file: PathBuf,
    key: Option<Vec<u8>>,
}

impl Cache {
    /// `key` is everything that the value depends on. Without one, nothing is loaded or stored.
    pub fn new(system: &System, name: &str, key: Option<impl Serialize>) -> Self {
        let key = key.and_then(|key| postcard::to_stdvec(&key).ok());
        Self { file: system.state.cache().join(name), key }
    }

    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let key = self.key.as_deref()?;
        let bytes = files::read(&self.file, usize::MAX).ok()?;
        let (value, sum) = bytes.strip_prefix(key)?.split_last_chunk()?;
        (checksum(value) == *sum).then(|| postcard::from_bytes(value).ok())?
    }

    /// A failure is ignored, since it only makes the next use slower.
    pub fn store(&self, value: &impl Serialize) {
        if let (Some(key), Ok(value)) = (&self.key, postcard::to_stdvec(value)) {
            let bytes = [key, &value, &checksum(&value)[..]].concat();
            let _ = files::replace(&self.file, &bytes, Keep::AsCache);
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = SipHasher13::new();
    hasher.write(bytes);
    hasher.finish().to_le_bytes()
}
