//! Refuses a call that would put blocked text in a public zone.

mod filter;
mod pipeline;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use vetogate_effects::{
    Content, Effect, EffectKind, Inquiry, MAX_EDITED_BYTES, OperationKind, ToolInput, WriteSource,
    word,
};

use crate::built_in::for_operation;
use crate::claims::{Blocked, Ledger, MAX_LEDGER_BYTES};
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::{Located, Place};
use crate::matching::FileAccess;
use crate::sections::ledger::{BLOCKED, BROKEN};
use pipeline::{Inflow, inflows};

/// A file counts as text if this many leading bytes hold no zero byte.
const SNIFFED_BYTES: usize = 4096;

struct Write<'e> {
    effect: &'e Effect,
    /// Its place among the call's effects.
    index: usize,
    path: &'e Path,
    file: Located,
    content: &'e Content,
}

struct TooLarge;

/// Follows the text of the files that one call writes.
struct TextFlow<'s> {
    facts: &'s Inquiry<'s>,
    ledger: &'s Ledger,
    call: &'s str,
    effects: &'s [Effect],
    /// The command that wrote last, and the text that flows into it.
    piped: Option<(&'s [usize], String)>,
    /// Each file's text after the writes so far.
    texts: HashMap<&'s Path, Rc<str>>,
}

impl Judge<'_> {
    /// The ledger is read only for a call that writes text to a public zone.
    pub(crate) fn blocked_claims(&mut self, effects: &[Effect]) {
        if self.policy.ledger_files().next().is_none() {
            return;
        }
        let writes: Vec<_> =
            effects.iter().enumerate().filter_map(|it| self.public_write(it)).collect();
        let (Some(first), Some(root)) = (writes.first(), &self.layout.project) else { return };
        let read = |name| (name, self.facts.bytes(&root.join(name), MAX_LEDGER_BYTES + 1));
        let ledger = match Ledger::read(self.policy.ledger_files().map(read)) {
            Ok(ledger) if ledger.blocks_nothing() => return,
            Ok(ledger) => ledger,
            Err(error) => {
                let what = format!("changes {{}}, and the claim ledger cannot be used ({error})");
                return self.object(Hit::built_in(BROKEN, what), first.touch());
            }
        };
        let call =
            if let ToolInput::Shell { command, .. } = &self.call.tool_input { command } else { "" };
        let (facts, texts) = (self.facts, HashMap::new());
        let mut search = TextFlow { facts, ledger: &ledger, call, effects, piped: None, texts };
        let found: Vec<_> = writes.iter().map(|write| search.added_by(write)).collect();
        let is_found = |entry: &&Blocked| found.iter().flatten().flatten().any(|it| it == entry);
        let reasons = ledger.blocked.iter().filter(is_found);
        let reasons = reasons.map(|it| format!("Ledger entry \"{}\": {}", it.name, it.reason));
        let why = reasons.collect::<Vec<_>>().join(" ");
        for (write, found) in writes.iter().zip(&found) {
            let hit = match found {
                Ok(entries) if entries.is_empty() => continue,
                Ok(_) => Hit { why: &why, ..Hit::built_in(BLOCKED, "puts blocked text in {}") },
                Err(TooLarge) => Hit::built_in(
                    for_operation(OperationKind::Unreadable),
                    "puts over 16 MiB of text in {}, too much to search for blocked text",
                ),
            };
            self.object(hit, write.touch());
        }
    }

    fn public_write<'e>(&self, (index, effect): (usize, &'e Effect)) -> Option<Write<'e>> {
        let EffectKind::Write { target, content, .. } = &effect.kind else { return None };
        if matches!(content, Content::Touched | Content::Permissions) {
            return None;
        }
        let is_public = |file: &Located| {
            matches!(file.place, Place::Project(_)) && self.policy.makes_public(file)
        };
        let file = target.names().map(|path| self.layout.locate(path)).find(is_public)?;
        Some(Write { effect, index, path: &target.path, file, content })
    }
}

impl Write<'_> {
    fn touch(&self) -> Touch<'_> {
        Touch { effect: self.effect, file: &self.file, access: FileAccess::Write, is_folder: false }
    }
}

impl<'s> TextFlow<'s> {
    /// The ledger entries whose text the write adds. A write that only removes such text must pass.
    fn added_by(&mut self, write: &Write<'s>) -> Result<Vec<&'s Blocked>, TooLarge> {
        let written = match write.content {
            Content::Whole(Some(text)) | Content::Appended(Some(text)) => text.len(),
            Content::Substituted(edits) => {
                edits.iter().map(|it| it.old.len().max(it.new.len())).sum()
            }
            _ => 0,
        };
        if written > MAX_EDITED_BYTES {
            return Err(TooLarge);
        }
        let before = match write.content {
            Content::Whole(_) => Rc::default(),
            _ => self.text_of(write.path)?,
        };
        let after = match (write.content.applied_to(&before), write.content) {
            (Some(after), _) => after,
            // Hosts match the old text loosely, so the pieces are compared alone.
            (None, Content::Substituted(edits)) => {
                return Ok(edits.iter().flat_map(|it| self.gained(&it.old, &it.new)).collect());
            }
            (None, _) => [&*before, &self.poured_by(write)?].concat(),
        };
        let gained = self.gained(&before, &after);
        self.texts.insert(write.path, after.into());
        Ok(gained)
    }

    /// What is known of text that the analysis could not work out.
    fn poured_by(&mut self, write: &Write<'s>) -> Result<String, TooLarge> {
        let origin = &write.effect.origin;
        let known = match &origin.source {
            Some(WriteSource::File(path)) => return Ok(self.text_of(path)?.to_string()),
            Some(WriteSource::Partly(text)) => text.replace(word::is_hole, " "),
            None => String::new(),
        };
        // One command may write thousands of files.
        if self.piped.as_ref().is_none_or(|(command, _)| **command != *origin.commands) {
            let (until, later) = self.effects.split_at(write.index + 1);
            let mut starts = later.iter().map(|effect| effect.origin.span.start);
            let next = starts.find(|start| *start >= origin.span.end).unwrap_or(self.call.len());
            let mut text = String::new();
            for inflow in inflows(until, self.call, next) {
                match inflow {
                    Inflow::Text(more) => text.extend(["\n\n", &more]),
                    Inflow::File(path, filters) => {
                        let whole = self.text_of(path)?.to_string();
                        let left = filters.iter().rfold(whole, |text, it| it.applied_to(&text));
                        text.extend(["\n\n", &left]);
                    }
                }
            }
            self.piped = Some((&origin.commands, text));
        }
        Ok(known + self.piped.as_ref().map_or("", |(_, text)| text))
    }

    fn gained(&self, before: &str, after: &str) -> Vec<&'s Blocked> {
        let mut counts: HashMap<&'s Blocked, isize> = HashMap::new();
        for (text, step) in [(after, 1), (before, -1)] {
            if step > 0 || !counts.is_empty() {
                let found = self.ledger.find_blocked(text);
                found.iter().for_each(|it| *counts.entry(it.entry).or_default() += step);
            }
        }
        counts.into_iter().filter(|(_, count)| *count > 0).map(|(entry, _)| entry).collect()
    }

    /// Empty for a file that is missing, or is not text.
    fn text_of(&self, path: &Path) -> Result<Rc<str>, TooLarge> {
        let facts = self.facts;
        if let Some(text) = self.texts.get(path) {
            return Ok(text.clone());
        }
        let mut bytes = facts.bytes(path, SNIFFED_BYTES).unwrap_or_default();
        if bytes.contains(&0) {
            return Ok(Rc::default());
        }
        if bytes.len() == SNIFFED_BYTES {
            bytes = facts.bytes(path, MAX_EDITED_BYTES + 1).unwrap_or_default();
        }
        match bytes.len() <= MAX_EDITED_BYTES {
            true => Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").into()),
            false => Err(TooLarge),
        }
    }
}
