//! Turns the copies that version 0.2.0 kept into snapshots, under the same numbers.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use serde::Deserialize;
use vetogate_authority::{Accepted, FolderId, Registered, Registry};
use vetogate_sys::{Checkout, FileError, System, Version, files};

use crate::error::{Result, SnapshotError};
use crate::git::{self, History, Index, IndexEntry, Pack, Refs, Stash, Target, Worktree};
use crate::objects::Objects;
use crate::snapshot::{End, Occasion, Reason, Snapshot};
use crate::stamp::Status;
use crate::state::{Root, State};
use crate::store::Store;
use crate::take::{Extent, LONG_TIMEOUT};
use crate::tree::{Content, File, Node};

/// `copy.json`. Each file, and then each pack, is beside it under its place in these lists.
#[derive(Deserialize)]
struct OldCopy {
    version: Version,
    number: u64,
    made: Timestamp,
    expires: Timestamp,
    project: Option<PathBuf>,
    #[serde(default)]
    project_id: Option<FolderId>,
    call: String,
    files: Vec<OsString>,
    history: Vec<OldHistory>,
}

#[derive(Deserialize)]
struct OldHistory {
    root: PathBuf,
    items: Vec<OldItem>,
}

#[derive(Deserialize)]
struct OldItem {
    kind: OldKind,
    object: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum OldKind {
    Stash,
    Branch,
    Staged { mode: String },
}

/// `left.json` has one for each file, as the call left it. All zero for one that was missing.
#[derive(Deserialize, Default, PartialEq)]
struct OldStamp {
    born: u64,
    modified: u64,
    size: u64,
}

/// A copy that cannot be read stays where it is. Returns the number of each such, with the cause.
pub fn migrate(system: &System) -> Vec<(u64, SnapshotError)> {
    let folders = files::children(&system.state.old_copies()).unwrap_or_default();
    let failure = |folder: &PathBuf| {
        let number = folder.file_name()?.to_str()?.parse().ok()?;
        Some((number, migrate_one(system, folder).err()?))
    };
    let failures = folders.iter().filter_map(failure).collect();
    // It is removed only if it is empty.
    let _ = fs::remove_dir(system.state.old_copies());
    failures
}

fn migrate_one(system: &System, folder: &Path) -> Result<()> {
    // The index was written last, so a copy without one was cut short and never listed.
    if let Some(copy) = files::load_json::<OldCopy>(&folder.join("copy.json"))? {
        let store = store_of(system, &copy).durable();
        let mut writer = store.writer(LONG_TIMEOUT)?;
        if !store.record_path(copy.number).exists() {
            let state = state_of(&store, folder, &copy)?;
            let left: Option<Vec<OldStamp>> = files::load_if_sound(&folder.join("left.json"))?;
            let as_left = |left: Vec<OldStamp>| {
                let paths =
                    state.named.iter().zip(left).filter(|(it, left)| stamp_of(&it.path) == *left);
                Extent { is_whole: false, named: paths.map(|(it, _)| it.path.clone()).collect() }
            };
            let id = store.objects.put(&state)?.0;
            let has_end = left.is_some();
            let (end, _) = writer.capture(&left.map(as_left).unwrap_or_default(), false)?;
            let OldCopy { version, number, made, expires, call: words, .. } = copy;
            let worktree = store.worktree.clone();
            store.save(&Snapshot {
                version,
                number,
                made,
                expires,
                occasion: Occasion { reason: Reason::AskedCall, words, session: None },
                end: has_end.then(|| End {
                    at: made,
                    worktree: worktree.clone(),
                    state: end,
                    idle_since: None,
                }),
                worktree,
                state: id,
                is_thinned: false,
            })?;
        }
    }
    files::remove(&folder.join("copy.json"))?;
    Ok(fs::remove_dir_all(folder).map_err(FileError::on("remove", folder))?)
}

/// The project may have been moved since, whether or not that has been accepted.
fn store_of<'a>(system: &'a System, copy: &OldCopy) -> Store<'a> {
    let registry = Registry::load(system).unwrap_or_default();
    let is_same = |it: &&Registered| it.folder.is_some() && it.folder == copy.project_id;
    match registry.projects.iter().find(is_same).map(|it| &it.root).or(copy.project.as_ref()) {
        Some(root) => Store::at(system, root),
        None => Store::named(system, Accepted::USER),
    }
}

fn state_of(store: &Store<'_>, folder: &Path, copy: &OldCopy) -> Result<State> {
    let objects = &store.objects;
    let mut state = State { project: copy.project.clone().unwrap_or_default(), ..State::default() };
    let mut places = (0..).map(|place: usize| folder.join(place.to_string()));
    for (path, kept) in copy.files.iter().zip(&mut places) {
        let Status { mode, stamp, .. } = Status::of(&kept).map_err(FileError::on("read", &kept))?;
        let node = match fs::read_link(&kept) {
            Ok(target) => Node::Link { target: target.into(), stamp },
            Err(_) => {
                let (id, size) = objects.put_file(&kept)?;
                Node::File(File { mode, size, stamp, content: Content::Stored(id) })
            }
        };
        state.named.push(Root { path: path.into(), node: Some(node) });
    }
    for (history, pack) in copy.history.iter().zip(places) {
        add_history(objects, &mut state, history, &pack)?;
    }
    if let Some(worktree) = &store.worktree {
        state = state.moved_to(worktree);
    }
    Ok(State { project: store.project.clone().unwrap_or_default(), ..state })
}

fn add_history(objects: &Objects, state: &mut State, old: &OldHistory, pack: &Path) -> Result<()> {
    let (mut refs, mut index) = (Refs::default(), Index::new());
    for OldItem { kind, object, name } in &old.items {
        let (object, name) = (object.clone(), name.clone());
        match kind {
            OldKind::Stash => refs.stashes.push(Stash { commit: object, message: name }),
            OldKind::Branch => {
                drop(refs.named.insert(format!("refs/heads/{name}"), Target::Object(object)))
            }
            OldKind::Staged { mode } => {
                let version = git::Version { mode: mode.clone(), object, stage: "0".to_owned() };
                index.insert(
                    name.into(),
                    IndexEntry { versions: vec![version], ..IndexEntry::default() },
                );
            }
        }
    }
    let (git_folder, shared_folder) = match Checkout::at(&old.root) {
        Some(checkout) => (checkout.own_file("").components().collect(), checkout.shared_folder),
        None => (old.root.join(".git"), old.root.join(".git")),
    };
    let (data, bytes) = objects.put_file(pack)?;
    let pack = Pack { data: data.object, earlier: None, first_bytes: bytes, chain_bytes: bytes };
    state.histories.push(History {
        shared_folder: shared_folder.clone(),
        refs: objects.put(&refs)?,
        pack: Some(objects.put(&pack)?),
        is_kept: true,
        files: Vec::new(),
    });
    state.worktrees.push(Worktree {
        root: old.root.clone(),
        git_folder,
        shared_folder,
        refs_fingerprint: None,
        index_fingerprint: None,
        head: None,
        commit: None,
        index: objects.put(&index)?,
        files: Vec::new(),
    });
    Ok(())
}

fn stamp_of(path: &Path) -> OldStamp {
    let moment = |time: std::io::Result<SystemTime>| {
        time.ok()
            .and_then(|it| it.duration_since(UNIX_EPOCH).ok())
            .map_or(0, |it| it.as_nanos() as u64)
    };
    let stamp = |it: fs::Metadata| OldStamp {
        born: moment(it.created()),
        modified: moment(it.modified()),
        size: it.len(),
    };
    fs::symlink_metadata(path).map(stamp).unwrap_or_default()
}
