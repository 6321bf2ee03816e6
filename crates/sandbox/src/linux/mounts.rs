//! Access rules as bubblewrap's options.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use vetogate_broker::OWN_SOCKET;

use crate::{Access, AccessRules, Error};

/// Bubblewrap takes 9,000 words, and the time of each mount grows with their number.
const MOST_MOUNTS: usize = 2_000;

#[derive(Default)]
struct BwrapOptions(Vec<OsString>);

impl BwrapOptions {
    fn add(&mut self, flags: &str, paths: &[&Path]) {
        self.0.extend(flags.split(' ').map(OsString::from).chain(paths.iter().map(OsString::from)));
    }
}

pub(super) fn options(rules: &AccessRules, socket: Option<&Path>) -> Result<Vec<OsString>, Error> {
    let mut mounted: Vec<_> = rules.effective().collect();
    // Hidden paths go last, so that no later mount can uncover one, even through a planted link.
    mounted.sort_by_key(|(path, rule)| {
        rule.access == Access::Absent && !rules.shows_anything_in(path)
    });
    let is_folder = |path: &Path| rules.by_path.get(path).is_some_and(|rule| rule.is_folder);
    let spare = mounted.iter().rfind(|(_, rule)| rule.is_folder && rule.access != Access::Write);
    let mut pins: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
    for (folder, protected) in rules.pins() {
        let cover = Some(protected).filter(|it| is_folder(it)).or(spare.map(|(path, _)| *path));
        cover.into_iter().for_each(|cover| pins.entry(cover).or_default().push(folder));
    }
    let mounts = mounted.len() + pins.values().map(Vec::len).sum::<usize>();
    if mounts > MOST_MOUNTS {
        return Err(Error::TooManyPaths(mounts, MOST_MOUNTS));
    }

    let mut options = BwrapOptions::default();
    options.add("--ro-bind / / --dev /dev --proc /proc", &[]);
    if rules.nests {
        // A nested sandbox can mount /proc only if an unmasked one is visible. For root, bubblewrap
        // masks parts of ours.
        options.add("--bind /proc /dev/proc", &[]);
    }
    for &(path, rule) in &mounted {
        // The kernel refuses to rename a folder that is part of a mount. So each pinned folder is
        // mounted here, and then covered by this path's own mount. Mounting it in its own place
        // would make every move into it cross file systems, which `git mv` refuses.
        for folder in pins.get(path).into_iter().flatten() {
            options.add("--ro-bind", &[folder, path]);
        }
        match rule.access {
            Access::Write => options.add("--bind", &[path, path]),
            Access::Read => options.add("--ro-bind", &[path, path]),
            Access::Fresh => options.add("--tmpfs", &[path]),
            Access::Absent if rule.is_folder => options.add("--perms 0555 --tmpfs", &[path]),
            Access::Absent => options.add("--ro-bind /dev/null", &[path]),
        }
    }
    if let Some(socket) = socket {
        options.add("--ro-bind", &[socket, &socket.with_file_name(OWN_SOCKET)]);
    }
    // A program can chmod a hidden folder and write there. That is harmless unless other mounts lie
    // in it, whose paths it could take over, so those folders become read-only.
    for &(path, rule) in &mounted {
        if rule.access == Access::Absent && rules.shows_anything_in(path) {
            options.add("--remount-ro", &[path]);
        }
    }
    if let Some(runtime) = std::env::var_os("XDG_RUNTIME_DIR")
        && rules.access(Path::new(&runtime)) == Access::Fresh
    {
        options.add("--perms 0700 --dir", &[Path::new(&runtime)]);
    }
    Ok(options.0)
}
