//! The names that a snapshot has in one folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use crate::error::Result;
use crate::lookup::Lookup;
use crate::snapshot::Snapshot;
use crate::stamp::Moment;
use crate::store::Store;

impl Store<'_> {
    /// Each name, with the time at which its entry had last changed.
    pub fn names_in(
        &self,
        snapshot: &Snapshot,
        folder: &Path,
    ) -> Result<BTreeMap<OsString, Moment>> {
        let node = Lookup::new(&self.objects, &self.state(snapshot.state)?).node(folder)?;
        let entries = node.map(|it| it.entries(&self.objects)).transpose()?.into_iter().flatten();
        Ok(entries.map(|(name, node)| (name, node.stamp().map_or(0, |it| it.changed))).collect())
    }
}
