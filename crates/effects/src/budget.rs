//! The work and the memory that reading a call has taken, and the sizes that are counted.

use std::cell::Cell;
use std::path::Path;

use crate::{Content, EffectKind, FileSearch, Operation, Origin, WriteSource};

/// Counts steps and bytes, never time, so that no verdict depends on the machine's load.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    /// A `Cell`, because path lookups take `&self` and still count steps.
    pub steps: Cell<usize>,
    pub held_bytes: usize,
    pub depth: usize,
    pub has_given_up: bool,
}

/// The memory that a text of this length takes, with its pointer and the allocator's share.
pub(crate) fn text_bytes(length: usize) -> usize {
    56 + length
}

pub(crate) fn words_bytes(words: &[String]) -> usize {
    words.iter().map(|word| text_bytes(word.len())).sum()
}

fn path_bytes(path: &Path) -> usize {
    16 + path.as_os_str().len()
}

/// What an origin shares with the `last` one is not counted.
pub(crate) fn origin_bytes(origin: &Origin, last: Option<&Origin>) -> usize {
    let own_way = match last.is_some_and(|last| last.commands == origin.commands) {
        true => 0,
        false => words_bytes(&origin.via) + 2 * text_bytes(8 * origin.commands.len()),
    };
    let own_folder = origin.folder.as_ref().filter(|own| {
        !last.and_then(|it| it.folder.as_ref()).is_some_and(|it| std::rc::Rc::ptr_eq(it, own))
    });
    let source = origin.source.as_ref().map_or(0, |source| match source {
        WriteSource::File(path) => path_bytes(path),
        WriteSource::Partly(text) => text.len(),
    });
    32 + size_of::<Origin>() + own_way + own_folder.map_or(0, |it| 2 * it.len()) + source
}

/// Text that `is_in_payload` grows with the call's own size, and is not counted.
pub(crate) fn kind_bytes(kind: &EffectKind, is_in_payload: bool) -> usize {
    match kind {
        EffectKind::Run(run) => words_bytes(&run.words) + words_bytes(&run.operands),
        EffectKind::Read(target) | EffectKind::Delete { target, .. } => {
            target.names().map(path_bytes).sum()
        }
        EffectKind::Write { target, content, .. } => {
            let text = match content {
                Content::Whole(Some(text)) | Content::Appended(Some(text)) if !is_in_payload => {
                    text.len()
                }
                _ => 0,
            };
            text + target.names().map(path_bytes).sum::<usize>()
        }
        EffectKind::Search(search) | EffectKind::Probe(search) => {
            let files = &search.files;
            let globs = [&files.names, &files.excluded, &files.excluded_folders];
            let patterns = [&search.pattern, &files.containing, &files.name_pattern];
            size_of::<FileSearch>()
                + path_bytes(&files.root)
                + files.path_pattern.as_ref().map_or(0, |it| text_bytes(it.expression.len()))
                + globs.into_iter().map(|it| words_bytes(it)).sum::<usize>()
                + patterns.into_iter().flatten().map(String::len).sum::<usize>()
        }
        EffectKind::Discard(paths) | EffectKind::Commit(paths) => {
            paths.iter().map(|path| text_bytes(path.as_os_str().len())).sum()
        }
        EffectKind::CommitChanges { root, .. } => path_bytes(root),
        EffectKind::Fetch { host } => text_bytes(host.len()),
        // Includes the finding that the policy will make of it, which is several times larger.
        EffectKind::Operation(operation) => {
            let texts =
                [&operation.host, &operation.branch, &operation.target].into_iter().flatten();
            8 * (size_of::<Operation>()
                + operation.says.len()
                + texts.map(String::len).sum::<usize>())
                + operation.within.iter().map(|it| path_bytes(it)).sum::<usize>()
        }
    }
}
