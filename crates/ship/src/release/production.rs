//! What `vetogate produce` checks before its command runs, and records afterwards.

use std::ffi::OsString;
use std::path::Path;

use vetogate_authority::{LogEntry, LogStatus};
use vetogate_sign::Kind;
use vetogate_sys::files;

use super::{FileManifest, Producing, ReleaseError, ReleaseItem, Result, Shipping, told};
use crate::Medium;

const ACTOR: &str = "produce";

/// One run of a command that makes something from an item's text.
pub struct Production<'a> {
    pub shipping: Shipping<'a>,
    pub item: ReleaseItem,
    pub command: &'a [OsString],
}

impl Production<'_> {
    /// Fails unless the item's text is approved. `fingerprint` is of the copy that the command gets.
    pub fn begin(mut self, fingerprint: &str) -> Result<()> {
        let now = self.manifest()?;
        if now.fingerprint() != fingerprint {
            return Err(ReleaseError::JustChanged(self.item.name));
        }
        match self.approval(&now).and_then(|it| self.ensure_no_other_draft().map(|()| it)) {
            Ok(producing) => self.item.change(|item| item.producing = Some(producing)),
            Err(error) => {
                self.shipping.log(self.entry(LogStatus::Denied, &error.to_string()))?;
                Err(error)
            }
        }
    }

    pub fn end(mut self, has_succeeded: bool) -> Result<()> {
        let producing = self.item.producing.clone();
        let Producing { request, text } = producing.ok_or(ReleaseError::NotProducing)?;
        if let Ok(mut now) = self.manifest() {
            // Captions or a page that production makes in the folder must not reopen the text gate.
            now.files.retain(|name, _| !text.contains(name));
            self.item.change(|item| item.produced = now.files)?;
        }
        let to = if has_succeeded { LogStatus::Ran } else { LogStatus::Failed };
        let entry = self.entry(to, "on approved text");
        self.shipping.log(LogEntry { from: LogStatus::Approved, request: Some(request), ..entry })
    }

    fn manifest(&self) -> Result<FileManifest> {
        FileManifest::of(&self.shipping.0.root()?.join(&self.item.name))
    }

    fn entry(&self, to: LogStatus, reason: &str) -> LogEntry {
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        self.shipping.entry(&format!("{}: {}", self.item.name, words.join(" ")), ACTOR, to, reason)
    }

    /// The request that approved the text as it is now.
    fn approval(&self, now: &FileManifest) -> Result<Producing> {
        let item = self.item.name.clone();
        let Some(text) = now.text(&self.item.produced) else {
            return Err(ReleaseError::NoText(item));
        };
        let decisions = self.shipping.decisions(&self.item)?;
        let why = match decisions.at_gate(Kind::Draft, &text.fingerprint()) {
            Some(status) if status.is_approval_in_force() => {
                let text = text.files.into_keys().collect();
                return Ok(Producing { request: status.number, text });
            }
            Some(status) => told(status),
            None => format!(
                "is not approved as it is now. Submit it with `vetogate submit {} --gate text`.",
                self.shipping.as_typed(&item)
            ),
        };
        Err(ReleaseError::NotApprovedForProduction { item, why })
    }

    /// The approval of one draft must not let a command run on another that lies beside it.
    fn ensure_no_other_draft(&self) -> Result<()> {
        let (root, name) = (self.shipping.0.root()?, &self.item.name);
        let own = root.join(name);
        let area = Path::new(name).iter().next().map(|top| root.join(top)).filter(|it| *it != own);
        let words = self.command.iter().filter_map(|word| word.to_str());
        for word in words.flat_map(|word| [word, word.rsplit(['=', '@']).next().unwrap_or(word)]) {
            let path = files::resolved(&std::path::absolute(word).unwrap_or_default());
            let is_draft = matches!(Medium::of(word), Medium::Markdown) || word.ends_with(".txt");
            let is_beside =
                path.starts_with(area.as_deref().unwrap_or(root)) && !path.starts_with(&own);
            if is_draft && is_beside && path.is_file() {
                return Err(ReleaseError::OtherDraft {
                    item: name.clone(),
                    named: word.to_owned(),
                });
            }
        }
        Ok(())
    }
}
