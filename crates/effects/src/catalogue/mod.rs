//! What programs do, as data, and how their arguments are parsed. [`crate::cases`] applies it.

mod args;
pub(crate) mod groups;
pub(crate) mod program;

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

pub(crate) use args::{Args, Guess, Options};
pub use program::Program;
pub(crate) use program::{Language, Runner, Syntax};

use crate::word;

/// Where a name starts and ends in `NAMES`, and where its program starts in `PROGRAMS`.
type IndexRow = [u32; 3];

static PROGRAMS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.bin"));
include!(concat!(env!("OUT_DIR"), "/index.rs"));

thread_local! {
    /// By their places in `PROGRAMS`. A loop would otherwise decode one in each round.
    static DECODED: RefCell<BTreeMap<u32, Rc<Program>>> = const { RefCell::new(BTreeMap::new()) };
}

/// The built-in description of the program with this name.
pub(crate) fn built_in(name: &str) -> Option<Rc<Program>> {
    let name_of =
        |&[start, end, _]: &IndexRow| NAMES.get(start as usize..end as usize).unwrap_or_default();
    let exact = |name: &str| EXACT.get(EXACT.binary_search_by(|row| name_of(row).cmp(name)).ok()?);
    let [_, _, start] = *exact(name)
        .or_else(|| exact(without_version(name)))
        .or_else(|| PREFIXES.iter().rev().find(|row| word::fits(name_of(row), name)))?;
    DECODED.with_borrow_mut(|decoded| match decoded.entry(start) {
        Entry::Occupied(known) => Some(known.get().clone()),
        Entry::Vacant(place) => {
            let program = postcard::from_bytes(PROGRAMS.get(start as usize..)?).ok()?;
            Some(place.insert(Rc::new(program)).clone())
        }
    })
}

/// `python3.12` is `python`, and `wrangler@latest` is `wrangler`.
fn without_version(name: &str) -> &str {
    let name = name.split(['@', '=']).next().unwrap_or(name);
    name.trim_end_matches(|last: char| last.is_ascii_digit() || matches!(last, '.' | '-'))
}

impl Program {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        let fits = |own: &String| word::fits(own, name) || own == without_version(name);
        self.names.iter().any(fits)
    }
}
