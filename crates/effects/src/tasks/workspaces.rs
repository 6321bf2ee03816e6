//! The packages of a JavaScript monorepo, and those that a filter picks.

use std::path::{Path, PathBuf};

use super::document;
use super::package::Package;
use super::request::folder_of;
use crate::analysis::Analysis;
use crate::paths::joined;
use crate::{Entry, word};

#[derive(Debug, Clone, Copy)]
pub(super) enum PackageChoice<'c> {
    Root,
    /// Those that fit one of these filters, or all if there are none.
    Members(&'c [&'c str]),
}

impl Analysis<'_> {
    pub(super) fn workspace_packages(
        &mut self,
        cwd: &str,
        choice: PackageChoice<'_>,
    ) -> Vec<Package> {
        let workspace =
            Path::new(cwd).ancestors().find_map(|it| Some((it, self.member_globs(it)?)));
        let Some((root, globs)) = workspace else {
            return Vec::from_iter(Package::nearest(self, cwd));
        };
        let PackageChoice::Members(filters) = choice else {
            return Vec::from_iter(Package::read(self, root.join("package.json")));
        };
        let mut folders = Vec::new();
        for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
            let parts: Vec<&str> = glob.split('/').filter(|it| !matches!(*it, "" | ".")).collect();
            self.find_folders(root.to_owned(), &parts, &mut folders);
        }
        folders.sort();
        folders.dedup();
        let (unwanted, wanted): (Vec<&str>, Vec<&str>) =
            filters.iter().partition(|filter| filter.starts_with('!'));
        let packages = folders.iter().filter_map(|it| Package::read(self, it.join("package.json")));
        packages
            .filter(|it| wanted.is_empty() || wanted.iter().any(|filter| picks(filter, it, cwd)))
            .filter(|it| !unwanted.iter().any(|filter| picks(filter.trim_matches('!'), it, cwd)))
            .collect()
    }

    /// The globs of the members, if this folder is the root of a workspace.
    fn member_globs(&mut self, folder: &Path) -> Option<Vec<String>> {
        let listed = match self.first_in(folder, &["pnpm-workspace.yaml"]) {
            Some(file) => document::read(self, &file)?,
            None => Package::read(self, self.first_in(folder, &["package.json"])?)?.workspaces,
        };
        let globs = document::texts(listed.get("packages").or(Some(&listed))).map(str::to_owned);
        Some(globs.collect::<Vec<_>>()).filter(|globs| !globs.is_empty())
    }

    fn find_folders(&mut self, folder: PathBuf, parts: &[&str], found: &mut Vec<PathBuf>) {
        let Some((part, rest)) = parts.split_first() else { return found.push(folder) };
        if !part.contains(['*', '{']) {
            self.deeper(|analysis| analysis.find_folders(folder.join(part), rest, found));
            return;
        }
        let is_deep = *part == "**";
        if is_deep {
            self.deeper(|analysis| analysis.find_folders(folder.clone(), rest, found));
            // Packages are not looked for among the sources of another.
            if self.first_in(&folder, &["package.json"]).is_some() && found.len() > 1 {
                return;
            }
        }
        for (name, entry) in self.facts.list(&folder) {
            let is_candidate = !name.starts_with('.') && name != "node_modules";
            if entry == Entry::Folder && is_candidate && fast_glob::glob_match(part, &name) {
                let parts = if is_deep { parts } else { rest };
                self.deeper(|analysis| analysis.find_folders(folder.join(&name), parts, found));
            }
        }
    }
}

/// A filter is a name or a folder. One that goes by changes or by dependencies picks all.
fn picks(filter: &str, package: &Package, cwd: &str) -> bool {
    let filter = filter.trim_matches(['{', '}']);
    let name = package.name.as_str().unwrap_or_default();
    let folder = folder_of(&package.path);
    let path = joined(cwd, filter);
    filter.contains("...")
        || filter.contains('[')
        || !word::is_known(filter)
        || word::fits(filter, name)
        || word::fits(filter, word::base_name(name))
        || folder.starts_with(&path)
        || (filter.contains('/') && word::fits(&path.to_string_lossy(), &folder.to_string_lossy()))
}
