//! Keeps the survey of a large project current, so that a sandbox starts without walking it.
//!
//! The kernel queues an event before the system call that causes it returns, and the watcher drains
//! that queue before each answer, so no answer is stale. If it cannot watch every folder it exits,
//! and the caller walks the project itself.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use vetogate_policy::sections::sandbox::AccessLevel;
use vetogate_sys::{Channel, System, channel, daemon, files};

use super::walk::{Boundaries, FileKind, ProjectSurvey, SurveyWalk};

const IDLE: Duration = Duration::from_secs(15 * 60);
const TICK: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(10);
const CHANGES: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::ONLYDIR)
    .union(WatchFlags::DONT_FOLLOW);
/// ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs. On a shared file system, another
/// machine's changes raise no event.
const LOCAL: [u32; 8] = [
    0xEF53,
    0x5846_5342,
    0x9123_683E,
    0x2FC1_2FC1,
    0xF2F5_2010,
    0xCA45_1A4E,
    0x0102_1994,
    0x794C_7630,
];

fn socket(system: &System, survey: &ProjectSurvey) -> PathBuf {
    system.state.sandboxes().join(format!("watch-{}", survey.name()))
}

pub(super) fn ask(system: &System, survey: &ProjectSurvey) -> Option<Boundaries> {
    Channel::connect(&socket(system, survey)).ok()?.receive(TIMEOUT).ok()
}

/// Starts a watcher for the next sandbox. If that fails, the next one is only slower.
pub(super) fn start(system: &System, survey: &ProjectSurvey, folders: usize) -> Option<()> {
    // Editors need watches too, and the limit is for all of a user's programs.
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
    (folders <= limit.trim().parse::<usize>().ok()? / 2).then_some(())?;
    let kind = rustix::fs::statfs(&survey.root).ok()?.f_type;
    LOCAL.contains(&(kind as u32)).then_some(())?;
    let mut watcher = Command::new(std::env::current_exe().ok()?);
    daemon::detach(&mut watcher).args(["internal", "watch", "--"]).args(system.pins());
    let (watcher, _) = Channel::spawn(watcher.stderr(Stdio::null())).ok()?;
    watcher.send(survey).ok()
}

/// Takes a survey from the process that started this one, and keeps it current until nobody has
/// asked for a while, or the project or the socket is gone.
pub fn serve(system: &System) -> io::Result<()> {
    let survey = &Channel::to_parent()?.receive(TIMEOUT)?;
    let socket = socket(system, survey);
    let lock = socket.with_extension("lock");
    let only_one = files::open_private(&lock, File::options().write(true))?;
    only_one.try_lock()?;
    files::if_present(fs::remove_file(&socket))?;
    let listener = channel::listen(&socket)?;
    let (sender, askers) = mpsc::channel();
    thread::spawn(move || listener.incoming().flatten().try_for_each(|it| sender.send(it)));
    let answer_all = || -> io::Result<()> {
        let (mut watcher, mut last) = (Watcher::new(system, survey)?, Instant::now());
        while last.elapsed() < IDLE && socket.exists() && survey.root.exists() {
            let asker = askers.recv_timeout(TICK);
            watcher.catch_up()?;
            if let Ok(asker) = asker {
                let _ = Channel::new(asker).and_then(|asker| asker.send(&watcher.walk.boundaries));
                last = Instant::now();
            }
        }
        Ok(())
    };
    answer_all().and(fs::remove_file(&socket)).and(fs::remove_file(&lock))
}

struct Watcher<'a> {
    walk: SurveyWalk<'a>,
    watches: Watches,
}

struct Watches {
    root: PathBuf,
    queue: OwnedFd,
    /// A folder that was moved keeps its old path here, which only costs a needless rescan.
    folders: HashMap<i32, (PathBuf, AccessLevel)>,
    is_incomplete: bool,
}

impl Watches {
    fn add(&mut self, folder: &Path, level: AccessLevel) {
        use rustix::io::Errno;
        match inotify::add_watch(&self.queue, self.root.join(folder), CHANGES) {
            Ok(watch) => drop(self.folders.insert(watch, (folder.to_owned(), level))),
            // The parent's watch reports it if this folder appears or becomes readable.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
            Err(_) => self.is_incomplete = true,
        }
    }
}

impl<'a> Watcher<'a> {
    fn new(system: &'a System, survey: &'a ProjectSurvey) -> io::Result<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let root = survey.root.clone();
        let mut watches = Watches { root, queue, folders: HashMap::new(), is_incomplete: false };
        let mut walk = SurveyWalk::new(system, survey);
        walk.everything(&mut |folder, level| watches.add(folder, level));
        Ok(Self { walk, watches })
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let changed = self.changes()?;
        let Self { walk, watches } = self;
        let mut entering = |folder: &Path, level| watches.add(folder, level);
        match changed {
            None => walk.everything(&mut entering),
            Some(changed) => {
                let mut last: Option<PathBuf> = None;
                for (path, around) in changed {
                    // Rescanning a folder covers its contents.
                    if last.as_ref().is_some_and(|folder| path.starts_with(folder)) {
                        continue;
                    }
                    walk.boundaries.retain(|found, _| !found.starts_with(&path));
                    if let Some(kind) = real_kind(&walk.survey.root, &path) {
                        walk.visit(path.clone(), kind, Some(around), &mut entering);
                    }
                    last = Some(path);
                }
            }
        }
        match self.watches.is_incomplete {
            true => Err(io::Error::other("the system allows no more watches")),
            false => Ok(()),
        }
    }

    /// Each path that was added or removed, with its parent's protection. `None` if events were
    /// lost.
    fn changes(&mut self) -> io::Result<Option<BTreeMap<PathBuf, AccessLevel>>> {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.watches.queue, &mut buffer);
        let (mut changed, mut is_whole) = (BTreeMap::new(), true);
        loop {
            let event = match events.next() {
                Err(rustix::io::Errno::AGAIN) => return Ok(is_whole.then_some(changed)),
                event => event?,
            };
            let flags = event.events();
            is_whole &= !flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT);
            if flags.contains(ReadFlags::IGNORED) {
                self.watches.folders.remove(&event.wd());
            } else if let Some(name) = event.file_name()
                && let Some((folder, level)) = self.watches.folders.get(&event.wd())
                && flags != ReadFlags::ATTRIB
            {
                changed.insert(folder.join(OsStr::from_bytes(name.to_bytes())), *level);
            }
        }
    }
}

/// `None` if the path is gone, or now leads through a link.
fn real_kind(root: &Path, relative: &Path) -> Option<FileKind> {
    let path = root.join(relative);
    let kind = fs::symlink_metadata(&path).ok()?.file_type();
    let folder = path.parent()?;
    (folder.canonicalize().ok()? == folder).then(|| kind.into())
}
