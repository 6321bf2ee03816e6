//! Files and folders that may be read or changed again.

use std::path::Path;

use vetogate_effects::{
    Content, EffectKind, Entry, Inquiry, OutsideText, is_environment_file, may_drop_secret, word,
};

use crate::built_in::{INSTRUCTIONS, OUTSIDE, PIPELINE, READ_SECRET, SEARCH_SECRET, WRITE_SECRET};
use crate::file_kinds::folders::is_ordinary_folder;
use crate::judge::Judge;
use crate::layout::{Located, Place};
use crate::loss;
use crate::matching::{FileAccess, RuleSubject};
use crate::relief::{Repeat, repeat};

impl Judge<'_> {
    pub(super) fn file_repeat(
        &self,
        rule: &str,
        file: &Located,
        access: FileAccess,
        subject: &RuleSubject<'_>,
        facts: &Inquiry<'_>,
    ) -> Option<Repeat> {
        let path = file.path.to_str().filter(|it| it.starts_with('/') && !it.contains('*'))?;
        let this_file =
            |rule, verb| repeat(rule, path, format!("{verb} {}", self.layout.display(file)));
        let shows_secret = [READ_SECRET.id, SEARCH_SECRET.id].contains(&rule);
        let is_setting = rule == WRITE_SECRET.id
            && file.below_project.is_some()
            && is_environment_file(&file.path);
        match (access, &subject.effect?.kind) {
            (FileAccess::Write, EffectKind::Write { content, .. })
                if is_setting && !subject.is_folder =>
            {
                let loses = may_lose(facts, &file.path, content)
                    || may_drop_secret(facts, &file.path, content);
                (!loses).then(|| this_file(rule, "changing"))
            }
            (FileAccess::Read, _) if shows_secret && !subject.is_folder => {
                let is_own = self.layout.holds(&self.context.own.state, &file.path);
                (!is_own).then(|| this_file(READ_SECRET.id, "reading"))
            }
            (FileAccess::Write, _) if rule == PIPELINE.id => Some(this_file(rule, "changing")),
            (FileAccess::Write, _) if rule == INSTRUCTIONS.id => {
                let Repeat { words, .. } = this_file(rule, "changing");
                let reads_more = OutsideText::read_by(self.call, self.effects).is_some();
                (!reads_more)
                    .then(|| repeat(rule, path, words + ", until more outside text is read"))
            }
            (FileAccess::Write, EffectKind::Write { content, .. })
                if rule == OUTSIDE.id
                    && word::is_known(path)
                    && !may_lose(facts, &file.path, content) =>
            {
                Some(
                    self.place_around(&file.path, facts)
                        .unwrap_or_else(|| this_file(rule, "changing")),
                )
            }
            _ => None,
        }
    }

    /// The repository or folder that a yes to writing this path extends to, if there is one.
    fn place_around(&self, path: &Path, facts: &Inquiry<'_>) -> Option<Repeat> {
        let root = facts.repository(path).map(|it| it.root);
        // Some people keep their whole home in git.
        let root = root.filter(|it| !self.layout.holds(it, facts.home()));
        let folder = root.as_deref().or(path.parent())?;
        let holds_project = self.layout.project.as_deref().is_some_and(|it| it.starts_with(folder));
        if !is_ordinary_folder(folder, facts.home()) || (holds_project && root.is_none()) {
            return None;
        }
        let name = self.layout.display(&self.layout.locate_in(folder, Place::Outside));
        let words = format!("writing in {name}, short of deleting or replacing work there");
        Some(Repeat { is_folder: root.is_none(), ..repeat(OUTSIDE.id, folder.to_str()?, words) })
    }
}

/// Whether a write may destroy what is kept nowhere else, or open someone's file to others.
fn may_lose(facts: &Inquiry<'_>, path: &Path, content: &Content) -> bool {
    let is_own = || facts.session.is_agents_own(path);
    match (facts.entry(path), content) {
        (None, _) | (_, Content::Touched) => false,
        (Some(Entry::File), Content::Appended(_) | Content::Substituted(_)) => false,
        (Some(Entry::File), Content::Whole(Some(new))) if loss::is_edit(facts, path, new) => false,
        (Some(Entry::File), _) => !(facts.is_in_index(path) || is_own()),
        _ => true,
    }
}
