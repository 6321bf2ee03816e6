//! Finding one path in a snapshot.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use vetogate_sys::FileError;

use crate::objects::{ObjectId, Objects};
use crate::state::State;
use crate::tree::{Entries, Node};

pub struct Lookup<'a> {
    objects: &'a Objects,
    roots: BTreeMap<PathBuf, Option<Node>>,
    folders: HashMap<ObjectId, Entries>,
}

impl<'a> Lookup<'a> {
    pub fn new(objects: &'a Objects, state: &State) -> Self {
        let roots = state.trees.iter().chain(&state.named).cloned().chain(state.git_files());
        Self {
            objects,
            roots: roots.map(|it| (it.path, it.node)).collect(),
            folders: HashMap::new(),
        }
    }

    /// Whether the snapshot looked at the place at all.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.roots.contains_key(it))
    }

    /// Below a folder that was not read, this is that folder's node.
    pub fn node(&mut self, path: &Path) -> Result<Option<Node>, FileError> {
        let nearest = path.ancestors().find_map(|it| self.roots.get_key_value(it));
        let Some((root, Some(mut node))) = nearest.map(|(root, node)| (root, node.clone())) else {
            return Ok(None);
        };
        for name in path.strip_prefix(root).unwrap_or(path) {
            let folder = match node {
                Node::Folder(folder) => folder.entries,
                Node::ToolFolder(_) | Node::Unreadable => return Ok(Some(node)),
                Node::File(_) | Node::Link { .. } | Node::GitFolder => return Ok(None),
            };
            if !self.folders.contains_key(&folder.0) {
                self.folders.insert(folder.0, self.objects.get(folder)?);
            }
            let found = self.folders.get(&folder.0).and_then(|entries| {
                entries.get(entries.binary_search_by(|(it, _)| (**it).cmp(name)).ok()?)
            });
            let Some((_, found)) = found else { return Ok(None) };
            node = found.clone();
        }
        Ok(Some(node))
    }
}
