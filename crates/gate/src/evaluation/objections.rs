//! The findings that stop a call, and the files that they name.

use std::collections::{BTreeMap, BTreeSet};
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
        // A finding has only text for a name that is not UTF-8, whereas git gives its bytes.
        let mut by_text = BTreeMap::<PathBuf, Vec<_>>::new();
        for real in changed {
            by_text.entry(real.to_string_lossy().into_owned().into()).or_default().push(real);
        }
        let real_paths = |path: PathBuf| -> Vec<PathBuf> {
            let found =
                path.ancestors().find_map(|it| by_text.get(it).zip(path.strip_prefix(it).ok()));
            let each =
                found.into_iter().flat_map(|(all, rest)| all.iter().map(move |it| (it, rest)));
            each.map(|(real, rest)| real.iter().chain(rest).collect()).collect()
        };
        paths.flat_map(real_paths).collect()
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
