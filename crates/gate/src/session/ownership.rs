//! Which files hold only the agent's work.
//!
//! A journal may tell of hundreds of thousands of files, so only the calls that bear on the path
//! in question are played. A journal that cannot be read makes no file the agent's.

use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Entry, Inquiry, MachineFacts, Moved, Selection, Unknown};

use super::calls::{Mentions, each_call, names};
use super::claims::Claims;
use super::journal::Journal;
use super::moves::Moves;
use super::past::Past;
use crate::disk::DiskFacts;

/// A journal of this length is played whole, once for all questions.
const SHORT_JOURNAL_BYTES: u64 = 1 << 20;
/// After so many plays, the next one takes in the folder that holds all that was asked about.
const NARROW_PLAYS: usize = 3;
/// Each root is looked for in every line, so more than these give way to their common folder.
const MAX_ROOTS: usize = 8;

#[derive(Default)]
pub struct Ownership {
    latest: RefCell<Option<Rc<Claims>>>,
    plays: Cell<usize>,
    moves: OnceCell<io::Result<Moves>>,
}

impl Ownership {
    /// Whether the session made the file, and nobody else's work has gone into it.
    pub fn created(&self, journal: &Journal, path: &Path, past: &dyn Past) -> bool {
        self.claims_on(journal, path).is_ok_and(|claims| claims.created(path, past))
    }

    /// The same for all the sessions that named the file, as if they had been one.
    pub fn created_by_any(
        journals: impl Iterator<Item = Journal>,
        path: &Path,
        past: &dyn Past,
    ) -> bool {
        let naming = journals.map(|Journal(file)| Ok(names(&file, path)?.then_some(file)));
        let naming: io::Result<Vec<_>> = naming.filter_map(Result::transpose).collect();
        naming
            .and_then(|files| play(&files, vec![path.to_owned()]))
            .is_ok_and(|it| it.created(path, past))
    }

    /// Whether the file, or every file in the folder, is the agent's.
    pub fn covers(
        &self,
        journal: &Journal,
        path: &Path,
        facts: &DiskFacts<'_>,
        past: &dyn Past,
    ) -> bool {
        let Ok(claims) = self.claims_on(journal, path) else { return false };
        match facts.entry(path) {
            Ok(Some(Entry::Folder)) => covers_folder(&claims, path, facts, past),
            Ok(entry) => claims.cover(path, entry.is_some(), facts, past),
            Err(_) => false,
        }
    }

    /// What the session has moved to the path or below it.
    pub fn moved_to(&self, journal: &Journal, path: &Path) -> Result<Vec<Moved>, Unknown> {
        let moves = self.moves.get_or_init(|| Moves::read(&journal.0)).as_ref();
        moves
            .map(|it| it.at(path))
            .map_err(|error| Unknown::about("what was moved to", path, error))
    }

    fn claims_on(&self, journal: &Journal, path: &Path) -> io::Result<Rc<Claims>> {
        if let Some(claims) = self.latest.borrow().as_ref().filter(|it| it.takes_in(path)) {
            return Ok(claims.clone());
        }
        let mut roots = self.latest.take().map(|it| it.roots.clone()).unwrap_or_default();
        roots.push(path.to_owned());
        self.plays.update(|plays| plays + 1);
        if journal.length() <= SHORT_JOURNAL_BYTES {
            roots = vec![PathBuf::new()];
        } else if self.plays.get() > NARROW_PLAYS {
            roots = vec![common_folder(&roots)];
        }
        let claims = Rc::new(play(std::slice::from_ref(&journal.0), roots)?);
        Ok(self.latest.borrow_mut().insert(claims).clone())
    }
}

/// The claims at and below `roots`. Where a file was copied from elsewhere, that place counts too.
fn play(journals: &[PathBuf], mut roots: Vec<PathBuf>) -> io::Result<Claims> {
    loop {
        let (wanted, mut claims) = (Mentions::of(&roots).or_any(), Claims::below(roots));
        each_call(journals, &wanted, |(begin, end)| claims.apply(*begin, end))?;
        if claims.sources_elsewhere.is_empty() {
            return Ok(claims);
        }
        roots = claims.roots;
        roots.extend(claims.sources_elsewhere);
        if roots.len() > MAX_ROOTS {
            roots = vec![common_folder(&roots)];
        }
    }
}

fn common_folder(paths: &[PathBuf]) -> PathBuf {
    let mut folders = paths.first().into_iter().flat_map(|first| first.ancestors());
    folders
        .find(|folder| paths.iter().all(|it| it.starts_with(folder)))
        .map(Path::to_owned)
        .unwrap_or_default()
}

fn covers_folder(claims: &Claims, folder: &Path, facts: &DiskFacts<'_>, past: &dyn Past) -> bool {
    let (all, mut any) = (Cell::new(true), false);
    let visit = |file: PathBuf, _| {
        any = true;
        all.set(all.get() && claims.cover(&file, true, facts, past));
    };
    let inquiry = Inquiry::of_machine(facts);
    let walked = Selection::below(folder).walk(&inquiry, |_| all.get(), visit).is_ok();
    walked && !inquiry.has_unknowns() && all.get() && (any || claims.made_folder(folder))
}
