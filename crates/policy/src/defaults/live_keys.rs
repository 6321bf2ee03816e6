//! Live keys in ordinary files, which stop when they are written, committed or pushed. A key that
//! was there before is no news, so only new ones count. No message shows one.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use vetogate_effects::{
    Content, Effect, EffectKind, GitQuestion, MAX_TEXT_BYTES, Push, WriteSource, keys_in,
};
use vetogate_text::{Credential, CredentialKind, copied_secrets, listed, looks_binary};

use crate::built_in::{COMMIT_SECRET, EMBED_KEY, PUSH_KEY};
use crate::file_kinds::names::file_name;
use crate::file_kinds::secrets;
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::{Located, Place};
use crate::matching::FileAccess;

/// What one commit, or the index, does to one file.
#[derive(Default)]
struct FilePatch<'p> {
    commit: &'p str,
    name: &'p str,
    added: String,
    removed: String,
}

impl Judge<'_> {
    /// A file that git ignores is where a key belongs.
    pub(super) fn keys_in_write(&mut self, touch: Touch<'_>, content: &Content) {
        let file = touch.file;
        let texts: Vec<&str> = match (content, &touch.effect.origin.source) {
            _ if file.place == Place::Scratch => return,
            // The new text of `sed -i` is among its words.
            (Content::Edited, None) if self.is_first_edit_of_command(touch.effect) => {
                let words = self.runs_of(touch.effect).flat_map(|run| &run.words);
                words.map(String::as_str).filter(|word| !word.starts_with("http")).collect()
            }
            _ => written_texts(touch.effect, content),
        };
        let earlier = || self.facts.text(&file.path);
        let name = new_key(texts.iter().copied().flat_map(keys_in), file, earlier);
        if let Some(name) = name.or_else(|| self.copied_key(&texts, file, earlier))
            && !self.is_secret(file)
            && !self.would_be_ignored(&file.path)
        {
            self.object(Hit::built_in(EMBED_KEY, format!("writes {name} into {{}}")), touch);
        }
    }

    /// A secret of no known form still shows by being in a `.env` at or above the file.
    fn copied_key(
        &self,
        texts: &[&str],
        file: &Located,
        earlier: impl FnOnce() -> Option<String>,
    ) -> Option<&'static str> {
        let Place::Project(root) = &file.place else { return None };
        let settings = || {
            let folders = file.path.ancestors().skip(1).take_while(|it| it.starts_with(root));
            let files = folders.flat_map(|it| [it.join(".env"), it.join(".env.local")]);
            Vec::from_iter(files.filter_map(|it| self.facts.text(&it))).join("\n")
        };
        let earlier = LazyCell::new(|| earlier().unwrap_or_default());
        let mut copied = texts.iter().flat_map(|text| copied_secrets(text, settings));
        copied.any(|key| !earlier.contains(key.secret)).then_some("a secret from .env")
    }

    /// Whether git ignores the file, which need not be there yet.
    pub(super) fn would_be_ignored(&self, path: &Path) -> bool {
        let by_patterns = || {
            let root = self.facts.repository(path)?.root;
            let name = path.strip_prefix(&root).ok()?.to_str()?;
            self.facts.git(&root, GitQuestion::Ignored(name)).ok()?
        };
        self.history.is_ignored(path) || by_patterns().is_some_and(|names| !names.is_empty())
    }

    /// One command may edit thousands of files, and its words are searched once.
    fn is_first_edit_of_command(&mut self, effect: &Effect) -> bool {
        let number = effect.origin.commands.last().copied();
        std::mem::replace(&mut self.last_edit, number) != number
    }

    /// A file that is staged or committed as it is on the disk.
    pub(super) fn keys_in_file(&mut self, touch: Touch<'_>) {
        let path = &touch.file.path;
        let bytes = self.facts.bytes(path, MAX_TEXT_BYTES).filter(|it| !looks_binary(it));
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let earlier = || self.facts.committed_text(path);
        let name = new_key(keys_in(&text), touch.file, earlier);
        if let Some(name) = name.or_else(|| self.copied_key(&[&text], touch.file, earlier)) {
            self.object(commit_hit(format!("puts {name} in {{}} into git")), touch);
        }
    }

    /// What `git commit` takes from the index, and with `--all` from the disk.
    pub(super) fn keys_in_changes(&mut self, effect: &Effect, root: &Path, with_unstaged: bool) {
        if with_unstaged {
            for path in self.facts.to_commit(root, true) {
                let file = &self.layout.locate(&path);
                if !self.is_secret(file) {
                    self.keys_in_file(committing(effect, file));
                }
            }
            return;
        }
        let patch = self.facts.git(root, GitQuestion::StagedPatch).ok().flatten();
        for patch in file_patches(&patch.unwrap_or_default()) {
            let file = &self.layout.locate(&root.join(patch.name));
            if let Some(name) = new_key(keys_in(&patch.added), file, || Some(patch.removed))
                && !self.is_secret(file)
                && !self.is_staged_anew(effect, &file.path)
            {
                let what = format!("puts {name} in {{}}, as it is staged, into git");
                self.object(commit_hit(what), committing(effect, file));
            }
        }
    }

    /// Whether the call stages the file before this commit, which replaces what the index holds.
    fn is_staged_anew(&self, commit: &Effect, path: &Path) -> bool {
        let mut earlier = self.effects.iter().take_while(|it| !std::ptr::eq(*it, commit));
        earlier.any(|effect| {
            matches!(&effect.kind, EffectKind::Commit(paths)
                if paths.binary_search_by(|it| it.as_path().cmp(path)).is_ok())
        })
    }

    /// The commits that no remote is known to have. A key that a later one removes is still sent.
    pub(crate) fn keys_in_push(&mut self, effect: &Effect, push: &Push) {
        let Some(root) = push.repository.as_ref().filter(|_| !push.source.is_empty()) else {
            return;
        };
        let ask = |source| self.facts.git(root, GitQuestion::UnpushedPatches(source)).ok();
        // A branch or tag that the call has yet to make starts at `HEAD`.
        let patches = ask(&push.source).and_then(|lines| lines.or_else(|| ask("HEAD").flatten()));
        for patch in file_patches(&patches.unwrap_or_default()) {
            let file = &self.layout.locate(&root.join(patch.name));
            if let Some(name) = new_key(keys_in(&patch.added), file, || Some(patch.removed)) {
                let what = format!("pushes {name} in {{}}, added by commit {}", patch.commit);
                self.object(Hit::built_in(PUSH_KEY, what), committing(effect, file));
            }
        }
    }
}

/// What is known of the text that a write puts into its file.
pub(super) fn written_texts<'e>(write: &'e Effect, content: &'e Content) -> Vec<&'e str> {
    match (content, &write.origin.source) {
        (Content::Whole(Some(text)) | Content::Appended(Some(text)), _) => vec![text],
        (Content::Substituted(edits), _) => edits.iter().map(|it| &*it.new).collect(),
        (_, Some(WriteSource::Partly(text))) => vec![text],
        _ => Vec::new(),
    }
}

pub(super) fn commit_hit(what: String) -> Hit<'static> {
    let way_out = "Take the key out of the file and stage it again, or get a person's approval.";
    Hit { way_out: way_out.to_owned(), ..Hit::built_in(COMMIT_SECRET, what) }
}

pub(super) fn committing<'t>(effect: &'t Effect, file: &'t Located) -> Touch<'t> {
    Touch { effect, file, access: FileAccess::Commit, is_folder: false }
}

/// What to call the first of the keys that the earlier text lacks.
pub(super) fn new_key<'t>(
    keys: impl Iterator<Item = Credential<'t>>,
    file: &Located,
    earlier: impl FnOnce() -> Option<String>,
) -> Option<&'static str> {
    let is_test_data = || secrets::is_test_data(&file.path, file.lower_inside());
    let is_fixture = |key: &Credential<'_>| match key.kind {
        CredentialKind::PrivateKey => is_test_data(),
        CredentialKind::Assigned => is_test_data() || is_test_or_manual(file.lower_inside()),
        _ => false,
    };
    let mut keys = keys.filter(|key| !is_fixture(key)).peekable();
    keys.peek()?;
    let earlier = earlier().unwrap_or_default();
    let known = BTreeSet::from_iter(keys_in(&earlier).map(|key| key.secret));
    keys.find(|key| !known.contains(key.secret)).map(|key| key.kind.name())
}

/// Such files are full of made-up secrets.
fn is_test_or_manual(path: &str) -> bool {
    file_name(path)
        .split(['.', '_', '-'])
        .any(|it| listed("test tests spec conftest md mdx rst", it))
}

/// Splits the answer to [`GitQuestion::StagedPatch`] or [`GitQuestion::UnpushedPatches`].
fn file_patches(lines: &[String]) -> Vec<FilePatch<'_>> {
    let (mut patches, mut commit, mut is_in_hunk) = (Vec::<FilePatch<'_>>::new(), "", false);
    for line in lines {
        if let Some(id) = line.strip_prefix("commit ") {
            commit = id;
        } else if line.starts_with("diff ") {
            is_in_hunk = false;
            patches.push(FilePatch { commit, ..FilePatch::default() });
        } else if let Some(patch) = patches.last_mut() {
            is_in_hunk |= line.starts_with("@@");
            match (is_in_hunk, line.split_at_checked(1)) {
                (true, Some(("+", text))) => patch.added.extend([text, "\n"]),
                (true, Some(("-", text))) => patch.removed.extend([text, "\n"]),
                (false, Some(("+", name))) => {
                    patch.name = name.trim_start_matches("++ ").trim_matches(['\t', '"']);
                }
                _ => {}
            }
        }
    }
    patches
}
