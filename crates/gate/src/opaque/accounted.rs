//! What can answer for the very content of a guarded file, where no plan opens its path.

use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use vetogate_effects::Facts;
use vetogate_records::decisions::{Decisions, Record, Standard, Store};
use vetogate_records::files;
use vetogate_records::proposal::{Proposal, accounts_for};
use vetogate_sign::Kind;

use super::{history, passed};
use crate::{DiskFacts, charter_at};

const MOST_BYTES: usize = 256 << 20;

/// Who signed for a change from `before` to `after`, in words. `None` for a side is no file.
pub fn signed_change(
    all: &Decisions,
    bar: &Standard,
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
) -> Option<String> {
    let by_hand =
        |content| all.vouching(bar, path, content).filter(|it| it.kind() == Kind::Override).last();
    // Going back to a text that was signed for once is a change of its own.
    let is_overtaken = |record: &Record| {
        let later = all.records().iter().filter(|it| it.made() > record.made());
        let mut proposals =
            later.filter(|it| Proposal::of(&it.shown).is_some_and(|it| it.target == path));
        before != after && by_hand(before).is_some_and(|it| it.made() > record.made())
            || proposals.any(|it| all.standing(it, bar).is_ok())
    };
    match by_hand(after).filter(|record| !is_overtaken(record)) {
        Some(record) => Some(format!("signed as it is, in {}", record.name)),
        None => accounts_for(all, bar, path, before, after)
            .then(|| "signed proposals lead to it".to_owned()),
    }
}

/// Whether the file is as a call that was let through, a merge or a signer left it.
pub fn is_accounted_for(facts: &DiskFacts<'_>, root: &Path, path: &Path) -> bool {
    passed::holds(facts, path) || history::brought(facts, path) || is_signed(facts, root, path)
}

fn is_signed(facts: &DiskFacts<'_>, root: &Path, path: &Path) -> bool {
    let signed = || {
        let name = path.strip_prefix(root).ok()?.to_str()?;
        let (all, bar) = &*facts.decisions.get(root, || read(facts, root).map(Rc::new))?;
        let after = files::if_present(files::read(path, MOST_BYTES)).ok()?;
        let before = facts.repository(path).and_then(|found| facts.at_head(&found.root, path));
        signed_change(all, bar, name, before.as_deref(), after.as_deref())
    };
    signed().is_some()
}

/// `None` where there is no record, which spares reading each file and its last commit.
fn read(facts: &DiskFacts<'_>, root: &Path) -> Option<(Decisions, Standard)> {
    let charter = charter_at(facts.places, root).ok()??;
    let all = Store::of(facts.places, &charter.policy, root).read().ok()?;
    let bar = Standard::of(&charter.policy, &charter.name, Timestamp::now());
    (!all.records().is_empty()).then_some((all, bar))
}
