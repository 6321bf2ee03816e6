//! Several small values in one file, which has a hard link under the name of each.
//!
//! An edit makes a new list for each folder above it. With a disk block each, those lists would
//! take more room than all the edited files.

use std::io;

use sha2::{Digest, Sha256};

pub type ValueId = [u8; 32];

/// The id and the length that precede a value.
const HEADER_BYTES: usize = 32 + 4;

#[derive(Default)]
pub struct Bundle(pub Vec<u8>);

/// The prefix keeps it apart from a file that has the same bytes.
pub fn id_of(value: &[u8]) -> ValueId {
    Sha256::new_with_prefix("vetogate value\0").chain_update(value).finalize().into()
}

impl Bundle {
    pub fn size_with(&self, value: &[u8]) -> u64 {
        (self.0.len() + HEADER_BYTES + value.len()) as u64
    }

    pub fn add(&mut self, id: &ValueId, value: &[u8]) -> io::Result<()> {
        let length = u32::try_from(value.len()).map_err(io::Error::other)?;
        self.0.extend([id, &length.to_le_bytes()[..], value].concat());
        Ok(())
    }

    pub fn values(&self) -> impl Iterator<Item = (&ValueId, &[u8])> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let id = rest.split_off(..32)?.try_into().ok()?;
            let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
            Some((id, rest.split_off(..length as usize)?))
        })
    }

    /// `None` also if it is damaged.
    pub fn get(&self, id: &ValueId) -> Option<&[u8]> {
        self.values().find(|(it, value)| *it == id && id_of(value) == *id).map(|(_, value)| value)
    }
}
