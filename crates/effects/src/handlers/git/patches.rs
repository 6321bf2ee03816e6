//! `git apply` and `git am`.

use super::command::GitCommand;
use crate::languages::diff::Patching;

impl GitCommand<'_, '_> {
    pub(super) fn apply(&mut self) {
        let only_looks =
            self.args.has("--check --stat --numstat --summary") && !self.args.has("--apply");
        if only_looks
            || self.args.has("--cached --continue --skip --abort --quit --show-current-patch")
        {
            return;
        }
        let strip = self.args.value("-p").map_or(Some(1), |count| count.parse().ok());
        let patching = Patching { strip, reverse: self.args.has("--reverse") };
        let mut files = self.operands();
        files.extend(files.is_empty().then_some("-"));
        for file in files {
            let diff = match file {
                "-" => self.process.stdin.clone(),
                _ => self.analysis.contents(&self.analysis.path(&self.process.cwd, file)),
            };
            // The names in git's own diffs start at the top, wherever they are applied.
            let is_gits =
                self.analysis.stream_text(&diff).is_some_and(|it| it.contains("diff --git "));
            let top = self.repository().filter(|_| is_gits).map(|it| it.root);
            let folder = top.unwrap_or_else(|| self.folder());
            let folder = folder.join(self.args.value("--directory").unwrap_or_default());
            self.analysis.apply_diff(&diff, &folder.to_string_lossy(), patching);
        }
    }
}
