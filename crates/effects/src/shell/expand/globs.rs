//! File name expansion.

use crate::paths::LastLink;
use crate::shell::world::World;
use crate::shell::{Shell, patterns};
use crate::{Kinds, Selection, word};

impl Shell<'_, '_> {
    /// The paths that a pattern matches. `None` if there are none, and it stays as it is.
    pub(super) fn glob(&mut self, pattern: &str, world: &World) -> Option<Vec<String>> {
        let is_unknown =
            !word::is_known(pattern) || (!pattern.starts_with('/') && !word::is_known(&world.cwd));
        if is_unknown || pattern == "[" || pattern.contains("://") || self.analysis.mode.contained {
            return None;
        }
        if let Some(word) = self.recursive_glob(pattern, world) {
            return Some(vec![word]);
        }
        let mut paths = vec![String::new()];
        for (index, component) in pattern.split('/').enumerate() {
            if index > 0 {
                paths.iter_mut().for_each(|path| path.push('/'));
            }
            paths = match patterns::literal(component) {
                Some(name) => paths.into_iter().map(|path| path + &name).collect(),
                None => paths.iter().flat_map(|it| self.matches_in(it, component, world)).collect(),
            };
        }
        if patterns::literal(word::base_name(pattern)).is_some() || pattern.ends_with('/') {
            paths.retain(|path| match path.ends_with('/') {
                true => self.analysis.is_folder(&world.cwd, path),
                false => self.analysis.entry(&self.analysis.path(&world.cwd, path)).is_some(),
            });
        }
        // If the call may have removed all of them, the pattern may stay as it is.
        let is_in_doubt = |path: &String| {
            self.analysis
                .planned
                .is_in_doubt(&self.analysis.target(&world.cwd, path, LastLink::Kept).path)
        };
        if !paths.is_empty() && paths.iter().all(is_in_doubt) {
            paths.insert(0, pattern.replace('\\', ""));
        }
        self.analysis.globbed.extend(paths.iter().cloned());
        Some(paths).filter(|paths| !paths.is_empty())
    }

    fn matches_in(&mut self, folder: &str, pattern: &str, world: &World) -> Vec<String> {
        if self.analysis.has_given_up() {
            return Vec::new();
        }
        let names = self.analysis.names_in(&self.analysis.path(&world.cwd, folder));
        self.analysis.spend(1 + names.len() * (1 + pattern.len() / 64) / 4);
        let takes_hidden = world.globs_hidden() || pattern.starts_with('.');
        let fits = |name: &String| {
            (takes_hidden || !name.starts_with('.')) && world.matches(pattern, name) != Some(false)
        };
        names.into_iter().filter(fits).map(|name| format!("{folder}{name}")).collect()
    }

    /// `folder/**/name` reaches any depth in zsh, and in bash with `globstar`.
    fn recursive_glob(&mut self, pattern: &str, world: &World) -> Option<String> {
        let (folder, name) = pattern.split_once("**/")?;
        let folder = patterns::literal(folder).filter(|it| it.is_empty() || it.ends_with('/'))?;
        if name.is_empty() || name.contains(['/', '(', '{']) {
            return None;
        }
        Some(self.analysis.selection_word(Selection {
            names: vec![name.to_owned()],
            skips_hidden: !world.globs_hidden() && !name.starts_with('.'),
            kinds: Kinds::Both,
            ..Selection::below(self.analysis.path(&world.cwd, &folder))
        }))
    }
}
