//! Whether the present content of a guarded file has already been approved.

use std::path::Path;
use std::rc::Rc;

use vetogate_authority::decisions::{NO_GIT, PlanRequirements, RecordStore, Records};
use vetogate_authority::proposal::signed_change;
use vetogate_authority::{Caching, project_at};
use vetogate_sys::{Memo, files};

use super::{history, passed};
use crate::DiskFacts;

const MOST_BYTES: usize = 256 << 20;

/// The signed records of each project, by its root.
#[derive(Default)]
pub struct Accounts(Memo<Option<Rc<(Records, PlanRequirements)>>>);

impl Accounts {
    /// Whether an approved call, a merge or a signed record explains the file's content.
    pub fn cover(&self, facts: &DiskFacts<'_>, root: &Path, path: &Path) -> bool {
        passed::holds(facts, path)
            || history::brought(facts, path)
            || self.is_signed(facts, root, path)
    }

    fn is_signed(&self, facts: &DiskFacts<'_>, root: &Path, path: &Path) -> bool {
        let signed = || {
            let name = path.strip_prefix(root).ok()?.to_str()?;
            let (all, requirements) = &*self.0.get(root, || read(facts, root).map(Rc::new))?;
            let after = files::if_present(files::read(path, MOST_BYTES)).ok()?;
            let before = facts.at_head(path).ok()?;
            signed_change(all, requirements, name, before.as_deref(), after.as_deref())
        };
        signed().is_some()
    }
}

/// `None` where there is no record, which spares reading each file and its last commit.
fn read(facts: &DiskFacts<'_>, root: &Path) -> Option<(Records, PlanRequirements)> {
    let project = project_at(facts.system, root).ok()??;
    let requirements = PlanRequirements::of(&project.policy, &project.name, facts.system.now());
    let store = RecordStore::of(facts.system, &project.policy, root);
    // A record that signs a digest is valid on every branch.
    let all = store.read_current(NO_GIT, requirements.longest, Caching::Off).ok()?;
    (!all.records().is_empty()).then_some((all, requirements))
}
