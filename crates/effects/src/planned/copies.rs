//! Where the contents that files had before the call are by now, after its copies and moves.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::ops::Bound;
use std::path::Path;
use std::rc::Rc;

use super::view::View;
use crate::budget::text_bytes;

/// Copies past this many are not followed.
const MAX_PLACES: usize = 40_000;
/// How many of the contents that one path has had are remembered.
const MAX_HOLDINGS: usize = 16;

/// A stretch of the call in which a path holds the contents of `original`. Its ends are numbered
/// changes, since what one branch of a script does has not happened in another.
#[derive(Debug)]
struct Holding {
    original: Rc<Path>,
    /// `None` for the original itself.
    since: Option<usize>,
    until: Vec<usize>,
}

impl Holding {
    fn is_in_force(&self, view: &View) -> bool {
        let has_happened = |change: &usize| view.possible.contains(*change);
        self.since.as_ref().is_none_or(has_happened) && !self.until.iter().any(has_happened)
    }
}

/// A resolved path that sorts by its bytes, which is many times faster than by its components.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Key(Rc<Path>);

impl Borrow<OsStr> for Key {
    fn borrow(&self) -> &OsStr {
        self.0.as_os_str()
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.as_os_str().cmp(other.0.as_os_str())
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Copies {
    by_place: BTreeMap<Key, Vec<Holding>>,
    /// Each original, with every place that has held it.
    by_original: BTreeSet<(Key, Key)>,
    held_bytes: usize,
}

impl Copies {
    pub fn is_empty(&self) -> bool {
        self.by_place.is_empty()
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// The originals that a file may hold. One that is new here is an original itself.
    pub fn originals_at(&mut self, file: &Path, view: &View) -> Vec<Rc<Path>> {
        if !self.by_place.contains_key(file.as_os_str()) {
            self.add(file, file.into(), None);
        }
        self.held_at(file, view).map(|it| it.original.clone()).collect()
    }

    pub fn add(&mut self, place: &Path, original: Rc<Path>, since: Option<usize>) {
        // An original that is followed must be followed everywhere, or it would seem to be lost.
        if since.is_none() && self.by_place.len() >= MAX_PLACES {
            return;
        }
        let is_original = place.as_os_str() == original.as_os_str();
        let key = Key(if is_original { original.clone() } else { place.into() });
        if self.by_original.insert((Key(original.clone()), key.clone())) {
            self.held_bytes += 2 * size_of::<Holding>() + text_bytes(place.as_os_str().len());
        }
        let holdings = self.by_place.entry(key).or_insert_with(|| Vec::with_capacity(1));
        if holdings.len() == MAX_HOLDINGS {
            holdings.remove(1);
        }
        holdings.push(Holding { original, since, until: Vec::new() });
    }

    /// The files at or below a path that hold an original, or have held one.
    pub fn places_in(&self, path: &Path) -> Vec<Rc<Path>> {
        let folder = path.join("").into_os_string();
        let from_there =
            self.by_place.range::<OsStr, _>((Bound::Excluded(&*folder), Bound::Unbounded));
        let is_below = |Key(place): &Key| {
            place.as_os_str().as_encoded_bytes().starts_with(folder.as_encoded_bytes())
        };
        let below = from_there.take_while(|(place, _)| is_below(place));
        let all = self.by_place.get_key_value(path.as_os_str()).into_iter().chain(below);
        all.map(|(Key(place), _)| place.clone()).collect()
    }

    /// Ends what a file holds with this change, and gives those originals.
    pub fn end(&mut self, file: &Path, change: usize, view: &View) -> Vec<Rc<Path>> {
        let holdings = self.by_place.get_mut(file.as_os_str()).into_iter().flatten();
        let ended = holdings.filter(|it| it.is_in_force(view)).map(|holding| {
            holding.until.push(change);
            holding.original.clone()
        });
        ended.collect()
    }

    pub fn places_of<'c>(&'c self, original: &'c Path) -> impl Iterator<Item = &'c Path> {
        let from_there =
            self.by_original.range((Key(original.into()), Key(Path::new("").into()))..);
        from_there.take_while(move |(it, _)| *it.0 == *original).map(|(_, place)| &*place.0)
    }

    pub fn holds(&self, place: &Path, original: &Path, view: &View) -> bool {
        self.held_at(place, view).any(|it| *it.original == *original)
    }

    /// Whether a file holds the contents of another one.
    pub fn holds_another(&self, place: &Path, view: &View) -> bool {
        self.held_at(place, view).any(|it| *it.original != *place)
    }

    fn held_at(&self, file: &Path, view: &View) -> impl Iterator<Item = &Holding> {
        self.by_place
            .get(file.as_os_str())
            .into_iter()
            .flatten()
            .filter(move |it| it.is_in_force(view))
    }
}
