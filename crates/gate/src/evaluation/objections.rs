//! The findings that stop a call, and the files that they name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::MachineFacts;
use vetogate_policy::{Finding, Verdict};

use super::Evaluation;
use crate::DiskFacts;

impl Evaluation {
    pub(crate) fn objections(&self) -> impl Iterator<Item = &Finding> {
        self.judgement.findings.iter().filter(|finding| finding.verdict > Verdict::Pass)
    }

    /// A finding may name a file inside a folder that is removed, or the folder itself.
    pub(crate) fn objected_to_among(
        &self,
        changed: &BTreeSet<PathBuf>,
        cwd: &Path,
        facts: &DiskFacts<'_>,
    ) -> BTreeSet<PathBuf> {
        let targets = self.objections().flat_map(|it| &it.targets);
        let paths = targets.map(|target| self.path_of(target, cwd, facts));
        paths.filter(|path| path.ancestors().any(|it| changed.contains(it))).collect()
    }

    /// Findings name files from the project's root, or from the home.
    fn path_of(&self, target: &str, cwd: &Path, facts: &DiskFacts<'_>) -> PathBuf {
        if let Ok(rest) = Path::new(target).strip_prefix("~") {
            return facts.home().join(rest);
        }
        let roots = self.objectors.iter().filter_map(|it| it.root.as_deref());
        let found = roots.map(|root| root.join(target)).rfind(|path| facts.entry(path) != Ok(None));
        found.unwrap_or_else(|| self.project.as_deref().unwrap_or(cwd).join(target))
    }
}
