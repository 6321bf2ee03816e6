//! Names as the disk spells them. Many disks find a file under another letter case or Unicode form
//! too, while git, zones and the notes of a session each know it by one name.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::Unknown;
use vetogate_sys::{Disk, Memo, in_other_case};
use vetogate_text::spelling::{folded, other_forms};

#[derive(Default)]
pub struct Speller {
    /// Folders whose own paths are spelled right, and whether names in them are found in any case.
    known: RefCell<Vec<(PathBuf, bool)>>,
    /// The same answer for each device that has been tried.
    devices: RefCell<BTreeMap<u64, bool>>,
    /// The last folder that was found to mind case. The names of one folder mostly come in a row.
    minding_case: RefCell<Option<OsString>>,
    listings: Memo<Option<Rc<Listing>>>,
}

struct Listing {
    names: BTreeSet<OsString>,
    by_folded: OnceCell<BTreeMap<String, OsString>>,
}

impl Speller {
    /// Spares the lookups that would find this out.
    pub fn know(&self, folder: &Path, ignores_case: bool) {
        self.known.borrow_mut().push((folder.to_owned(), ignores_case));
    }

    /// What is known so far, with no lookup.
    pub fn is_known_to_ignore_case(&self, path: &Path) -> bool {
        self.known.borrow().iter().any(|(folder, ignores)| *ignores && path.starts_with(folder))
    }

    /// The stored name of what is at `path`, if that is not the path's last name.
    pub fn name(&self, disk: &Disk<'_>, path: &Path) -> Result<Option<OsString>, Unknown> {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return Ok(None) };
        if name.is_ascii() && self.minding_case.borrow().as_deref() == Some(folder.as_os_str()) {
            return Ok(None);
        }
        let is_right = self.known.borrow().iter().any(|(known, _)| known.starts_with(path));
        if is_right || !self.may_have_other_name(disk, folder, name) {
            return Ok(None);
        }
        let listing = self.listings.get(folder, || Listing::of(folder).map(Rc::new));
        let Some(listing) = listing.filter(|it| !it.names.contains(name)) else { return Ok(None) };
        match listing.alike(name) {
            Some(stored) => Ok(Some(stored.clone())),
            None if path.symlink_metadata().is_err() => Ok(None),
            // Such as `LONGNA~1.TXT` on a drive of Windows.
            None => Err(Unknown::about("the real name of", path, "its folder lists none like it")),
        }
    }

    /// Respells a path that git gave. Git keeps a name as it was first added, and composes accents.
    pub fn respell(&self, disk: &Disk<'_>, root: &Path, path: &mut PathBuf, ignores_case: bool) {
        if !ignores_case && path.as_os_str().is_ascii() {
            return;
        }
        let Ok(inside) = path.strip_prefix(root) else { return };
        let mut stored = root.to_owned();
        for name in inside {
            stored.push(name);
            if let Ok(Some(other)) = self.name(disk, &stored)
                && disk.file_type(&stored).is_ok()
            {
                stored.set_file_name(other);
            }
        }
        *path = stored;
    }

    fn may_have_other_name(&self, disk: &Disk<'_>, folder: &Path, name: &OsStr) -> bool {
        let finds = |other: &OsStr| folder.join(other).symlink_metadata().is_ok();
        let other_case = in_other_case(name);
        let ignores_case = self.answer_for(disk, folder).or_else(|| {
            disk.file_type(&folder.join(name)).ok()?;
            let answer = finds(other_case.as_deref()?);
            self.devices.borrow_mut().extend(disk.device(folder).map(|device| (device, answer)));
            Some(answer)
        });
        if ignores_case == Some(false) {
            self.minding_case.replace(Some(folder.into()));
        }
        // A Mac's disk takes both forms of an accent for one, also where it minds case.
        ignores_case.unwrap_or(!name.is_ascii())
            || other_forms(&name.to_string_lossy()).iter().any(|other| finds(other.as_ref()))
    }

    fn answer_for(&self, disk: &Disk<'_>, folder: &Path) -> Option<bool> {
        let device = disk.device(folder)?;
        let known = self.known.borrow();
        let around = known.iter().find(|(known, _)| {
            (folder.starts_with(known) || known.starts_with(folder))
                && disk.device(known) == Some(device)
        });
        around.map(|it| it.1).or_else(|| self.devices.borrow().get(&device).copied())
    }
}

impl Listing {
    fn of(folder: &Path) -> Option<Self> {
        let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()).collect();
        Some(Self { names, by_folded: OnceCell::new() })
    }

    fn alike(&self, name: &OsStr) -> Option<&OsString> {
        let key = |name: &OsStr| folded(&name.to_string_lossy());
        // Where only accents are merged, `É` and `é` are two files.
        let forms = other_forms(&name.to_string_lossy());
        forms.iter().find_map(|form| self.names.get(OsStr::new(form))).or_else(|| {
            let index = || self.names.iter().map(|name| (key(name), name.clone())).collect();
            self.by_folded.get_or_init(index).get(&key(name))
        })
    }
}
