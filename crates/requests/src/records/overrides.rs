//! Opening a red zone for a short time, without a plan.

use jiff::SignedDuration;
use vetogate_authority::decisions::{RecordTerms, on_branch, title};
use vetogate_authority::plans::branch_at;
use vetogate_sign::{Kind, RequestBody};

use super::error::{RecordError, Result};
use super::paths::{in_brief, pattern_for};
use crate::{Filing, section};

impl Filing {
    /// The request to open `paths`, as they were typed, or every red zone if there are none.
    pub fn override_request(
        &self,
        actor: &str,
        reason: &str,
        paths: &[String],
        lasts: SignedDuration,
    ) -> Result<RequestBody> {
        let (root, reason) = (self.root()?, reason.trim());
        let headline = reason.lines().next().ok_or(RecordError::NoReason)?;
        let paths = paths.iter().map(|it| pattern_for(root, it)).collect::<Result<Vec<_>>>()?;
        let (what, paths) = match paths.is_empty() {
            true => ("every red zone".to_owned(), "**".to_owned()),
            false => (in_brief(&paths), paths.join("\n")),
        };
        let branch = branch_at(&self.system, root);
        let consequence =
            format!("opens {what} on {} for {lasts:#}, without a plan", on_branch(&branch));
        let sections = vec![
            section(title::TITLE, headline),
            section("Reason", reason),
            section(title::PATHS, paths),
            section(title::BRANCH, branch),
            section(title::LASTS, format!("{lasts:#}")),
        ];
        let shown = self.document(Kind::Override, actor, &consequence, sections);
        let longest = RecordTerms::of(&shown).longest(self.project.policy.decisions().lasts);
        let longest = SignedDuration::try_from(longest)?;
        if !lasts.is_positive() || lasts > longest {
            return Err(RecordError::TooLong(longest));
        }
        Ok(self.for_zone(shown)?)
    }
}
