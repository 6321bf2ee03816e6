//! The output of `git status --porcelain=v2 -z`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Change, FileState};

pub struct Status {
    pub changes: Rc<[Change]>,
    /// For each changed path, its state, and its blob in `HEAD` if it has one.
    blobs: BTreeMap<PathBuf, (FileState, Option<String>)>,
}

/// What `HEAD` holds at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Committed {
    Nothing,
    /// The same as the work tree.
    Unchanged,
    Blob(String),
}

impl Status {
    pub fn parse(root: &Path, output: &[u8]) -> Self {
        let records =
            output.split(|&byte| byte == 0).filter_map(|record| parse_record(root, record));
        let (mut changes, mut blobs) = (Vec::new(), BTreeMap::new());
        for (change, blob) in records {
            blobs.entry(change.path.clone()).or_insert((change.state, blob));
            changes.push(change);
        }
        Self { changes: changes.into(), blobs }
    }

    pub fn state_of(&self, path: &Path) -> Option<FileState> {
        path.ancestors().find_map(|listed| self.blobs.get(listed)).map(|(state, _)| *state)
    }

    pub fn committed(&self, path: &Path) -> Committed {
        match path.ancestors().find_map(|listed| self.blobs.get(listed)) {
            None => Committed::Unchanged,
            Some((_, None)) => Committed::Nothing,
            Some((_, Some(blob))) => Committed::Blob(blob.clone()),
        }
    }
}

fn parse_record(root: &Path, record: &[u8]) -> Option<(Change, Option<String>)> {
    let field_count = match record.first()? {
        b'1' => 9,
        b'u' => 11,
        _ => 2,
    };
    let fields: Vec<_> = record.splitn(field_count, |&byte| byte == b' ').collect();
    let (state, blob) = match *fields.as_slice() {
        [b"?", _] => (FileState::Untracked, None),
        [b"!", _] => (FileState::Ignored, None),
        [b"u", ..] => (FileState::Conflicted, None),
        [b"1", &[index, tree], _, _, _, _, blob, _, _] => {
            let state = match (index, tree) {
                (b'D', _) | (b'.', b'D') => FileState::Deleted,
                _ => FileState::Tracked { staged: index != b'.', unstaged: tree != b'.' },
            };
            (state, Some(blob).filter(|blob| blob.iter().any(|&digit| digit != b'0')))
        }
        _ => return None,
    };
    let name = fields.last()?;
    let path = root.join(OsStr::from_bytes(name.strip_suffix(b"/").unwrap_or(name)));
    Some((Change { path, state }, blob.map(|blob| String::from_utf8_lossy(blob).into_owned())))
}
