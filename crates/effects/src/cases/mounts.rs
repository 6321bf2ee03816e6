//! What a command in a container does to the folders of this machine that are mounted in it.

use std::path::PathBuf;

use super::conditions::CaseMatch;
use crate::analysis::{Analysis, AnalysisMode, Process};
use crate::{EffectKind, word};

/// Stands for a working folder that is the container's own.
const ELSEWHERE: &str = "/nonexistent";

struct Mount {
    outside: PathBuf,
    inside: String,
    is_read_only: bool,
}

impl Analysis<'_> {
    /// Reads the command once more with this machine's paths, and keeps what it does to files
    /// within the mounts.
    pub(super) fn through_mounts(&mut self, applying: &CaseMatch<'_>, process: &Process) {
        let CaseMatch { case, args, inner, .. } = applying;
        if case.mounts.is_empty() || inner.is_empty() || self.mode.contained {
            return;
        }
        let mounts = self.selected(&case.mounts, args, process);
        let mut mounts: Vec<_> = mounts.iter().filter_map(|it| self.mount(it, process)).collect();
        if mounts.is_empty() || !self.spend(mounts.len() * inner.len()) {
            return;
        }
        mounts.sort_by_key(|mount| std::cmp::Reverse(mount.inside.len()));
        let words: Vec<_> = inner.iter().map(|word| outside(word, &mounts)).collect();
        let workdir = self.selected(&case.workdir, args, process).pop();
        let cwd = workdir.and_then(|it| outside_path(&it, &mounts)).unwrap_or(ELSEWHERE.to_owned());
        let (start, before) = (self.effects.len(), self.planned.view.clone());
        let mode = AnalysisMode { lenient: true, ..self.mode };
        self.in_mode(mode, |it| it.run(&words, &Process { cwd, ..process.clone() }));
        self.planned.view = before;
        let is_elsewhere = |kind: &EffectKind| {
            let (path, changes) = match kind {
                EffectKind::Read(target) => (&target.path, false),
                EffectKind::Search(search) => (&search.files.root, false),
                EffectKind::Write { target, .. } | EffectKind::Delete { target, .. } => {
                    (&target.path, true)
                }
                EffectKind::Discard(_) => return mounts.iter().all(|it| it.is_read_only),
                _ => return !self.budget.has_given_up,
            };
            !mounts.iter().any(|it| path.starts_with(&it.outside) && !(changes && it.is_read_only))
        };
        self.effects.extract_if(start.., |effect| is_elsewhere(&effect.kind)).for_each(drop);
    }

    /// Reads `OUTSIDE:INSIDE:ro` or `type=bind,source=OUTSIDE,target=INSIDE,readonly`.
    fn mount(&self, text: &str, process: &Process) -> Option<Mount> {
        let field = |names: &[&str]| {
            let mut fields = text.split(',').filter_map(|field| field.split_once('='));
            fields.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
        };
        let mut parts = text.split(':');
        let (outside, inside) = match field(&["source", "src"]) {
            Some(source) => (source, field(&["target", "destination", "dst"])?),
            None => (parts.next()?, parts.next()?),
        };
        let is_read_only = |it: &str| matches!(it, "ro" | "readonly" | "ro=true" | "readonly=true");
        // Any other source is the name of a volume.
        (outside.starts_with(['/', '.']) && word::is_known(text)).then(|| Mount {
            outside: self.path(&process.cwd, outside),
            inside: inside.trim_end_matches('/').to_owned(),
            is_read_only: text.split([':', ',']).any(is_read_only),
        })
    }
}

/// A word, which may be a script, with this machine's path for each path within a mount.
fn outside(word: &str, mounts: &[Mount]) -> String {
    let is_separator = |it: char| it.is_whitespace() || "\"'=;&|<>()".contains(it);
    let translated = |piece: &str| {
        let path = piece.trim_end_matches(is_separator);
        let separator = piece.get(path.len()..).unwrap_or_default();
        outside_path(path, mounts).map_or_else(|| piece.to_owned(), |path| path + separator)
    };
    word.split_inclusive(is_separator).map(translated).collect()
}

fn outside_path(path: &str, mounts: &[Mount]) -> Option<String> {
    mounts.iter().filter(|_| path.starts_with('/')).find_map(|mount| {
        let rest = path.strip_prefix(&mount.inside)?;
        (rest.is_empty() || rest.starts_with('/'))
            .then(|| format!("{}{rest}", mount.outside.display()))
    })
}
