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

/// What is known of one changed path.
pub struct Record {
    pub change: Change,
    /// Its blob in `HEAD`.
    pub committed: Option<String>,
    /// Its blob in the index, if the file differs from that in its contents alone.
    pub differs_from: Option<String>,
}

impl Record {
    pub fn new(path: PathBuf, state: FileState, committed: Option<String>) -> Self {
        Self { change: Change { path, state }, committed, differs_from: None }
    }

    pub fn parse_all(root: &Path, output: &[u8]) -> Vec<Self> {
        output.split(|&byte| byte == 0).filter_map(|record| parse_record(root, record)).collect()
    }
}

impl Status {
    pub fn of(records: Vec<Record>) -> Self {
        let (mut changes, mut blobs) = (Vec::new(), BTreeMap::new());
        for Record { change, committed, .. } in records {
            blobs.entry(change.path.clone()).or_insert((change.state, committed));
            changes.push(change);
        }
        Self { changes: changes.into(), blobs }
    }

    pub fn committed(&self, path: &Path) -> Committed {
        match path.ancestors().find_map(|listed| self.blobs.get(listed)) {
            None => Committed::Unchanged,
            Some((_, None)) => Committed::Nothing,
            Some((_, Some(blob))) => Committed::Blob(blob.clone()),
        }
    }
}

fn parse_record(root: &Path, record: &[u8]) -> Option<Record> {
    let field_count = match record.first()? {
        b'1' => 9,
        b'u' => 11,
        _ => 2,
    };
    let fields: Vec<_> = record.splitn(field_count, |&byte| byte == b' ').collect();
    let mut differs_from = None;
    let (state, blob) = match *fields.as_slice() {
        [b"?", _] => (FileState::Untracked, None),
        [b"!", _] => (FileState::Ignored, None),
        [b"u", ..] => (FileState::Conflicted, None),
        [b"1", &[index, tree], _, _, index_mode, mode, blob, indexed, _] => {
            differs_from = (tree == b'M' && mode == index_mode).then_some(indexed);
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
    let [committed, differs_from] =
        [blob, differs_from].map(|it| it.map(|blob| String::from_utf8_lossy(blob).into_owned()));
    Some(Record { change: Change { path, state }, committed, differs_from })
}
