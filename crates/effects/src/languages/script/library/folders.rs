//! Calls that list files. Hidden files and dependencies are left out unless they are asked for.

use std::path::Path;

use crate::globbed::GlobMatch;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::word::{self, FRAGMENT};
use crate::{Entry, Kinds, Selection};

/// Up to this many files, a loop is followed for each. More are taken together.
const MOST_FOLLOWED: usize = 200;
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "target", "venv", "vendor"];

impl Script<'_, '_> {
    pub(super) fn glob(
        &mut self,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let (first, second) = (arguments.at(0).text(), arguments.at(1).text());
        let is_method = &*function.module == "pathlib";
        let pattern = match &*function.name {
            "rglob" => format!("{first}/**/{second}"),
            _ if is_method => format!("{first}/{second}"),
            _ => first,
        };
        let paths = self.matching(pattern.trim_start_matches("./"), Kinds::Both)?;
        let value = |path: String| {
            if is_method { ScriptValue::Path(path.into()) } else { ScriptValue::of(path) }
        };
        Some(ScriptValue::list(paths.into_iter().map(value)))
    }

    pub(super) fn list_folder(
        &mut self,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let folder = arguments.positional.first().map_or(".".to_owned(), ScriptValue::text);
        let paths = self.matching(&format!("{folder}/*"), Kinds::Both)?;
        let value = |path: String| match &*function.name {
            "iterdir" => ScriptValue::Path(path.into()),
            _ if self.analysis.selection(&path).is_some() => ScriptValue::of(FRAGMENT.to_string()),
            _ => ScriptValue::of(word::base_name(&path)),
        };
        (!arguments.has("withFileTypes")).then(|| ScriptValue::list(paths.into_iter().map(value)))
    }

    /// As `os.walk`, with one round for each file.
    pub(super) fn walk(&mut self, folder: &str) -> Option<ScriptValue> {
        let round = |path: &String| {
            let (folder, name) = path.rsplit_once('/')?;
            Some(ScriptValue::list([
                ScriptValue::of(folder),
                ScriptValue::Unknown,
                ScriptValue::list([ScriptValue::of(name)]),
            ]))
        };
        let paths = self.matching(&format!("{folder}/**/*"), Kinds::Files)?;
        paths.iter().map(round).collect::<Option<Vec<_>>>().map(ScriptValue::list)
    }

    /// A pattern that matches nothing stands for itself, as in the shell.
    fn matching(&mut self, pattern: &str, kinds: Kinds) -> Option<Vec<String>> {
        if pattern.starts_with(word::UNKNOWN) || self.analysis.mode.contained {
            return None;
        }
        let start = pattern.split(['*', '?', '[', '{']).next()?.trim_end_matches(|it| it != '/');
        let rest = pattern.strip_prefix(start)?;
        let root = self.analysis.path(&self.process.cwd, start);
        let files = Selection {
            max_depth: (!rest.contains("**")).then(|| rest.split('/').count()),
            skips_hidden: !word::base_name(rest).starts_with('.'),
            kinds,
            ..Selection::below(&root).with_glob(rest)
        };
        let mut paths = Vec::new();
        let is_vast = self.analysis.facts.home().starts_with(&root) && files.max_depth.is_none();
        if !is_vast && self.analysis.facts.entry(&root) == Some(Entry::Folder) {
            let is_own = |folder: &Path| !DEPENDENCY_FOLDERS.iter().any(|it| folder.ends_with(it));
            let keep = |path: std::path::PathBuf, _| {
                let inside = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy();
                if paths.len() <= MOST_FOLLOWED && fast_glob::glob_match(rest, &*inside) {
                    paths.push(format!("{start}{inside}"));
                }
            };
            files.walk(self.analysis.facts, is_own, keep).ok()?;
            self.analysis.spend(paths.len());
        }
        if is_vast || paths.len() > MOST_FOLLOWED {
            return Some(vec![self.analysis.selection_word(files)]);
        }
        paths.iter().for_each(|path| self.analysis.globbed.insert(path, GlobMatch::Certain));
        if paths.is_empty() {
            paths.push(pattern.to_owned());
        }
        Some(paths)
    }
}
