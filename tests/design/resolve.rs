//! Follows a path through imports and re-exports to the module that defines its item.

use crate::modules::{Crate, Segments};

/// Glob imports can lead in a circle.
const MOST_STEPS: usize = 12;

enum Target {
    Module(Segments),
    /// An item of this module.
    Item(Segments),
    OtherCrate,
}

impl Crate {
    /// Each use that one module makes of another's item: the user, the definer, and the path.
    pub fn dependencies(&self) -> Vec<(&Segments, Segments, String)> {
        let mut found = Vec::new();
        for (user, module) in &self.0 {
            for path in &module.uses {
                if let Target::Item(definer) = self.resolve(user, path, false, 0) {
                    found.push((user, definer, path.join("::")));
                }
            }
            let children = module.macro_words.iter().flat_map(|word| self.child(user, word));
            found.extend(children.map(|child| (user, child, "a macro".to_owned())));
        }
        found.retain(|(user, definer, _)| *user != definer);
        found
    }

    fn child(&self, parent: &[String], name: &str) -> Option<Segments> {
        Some([parent, &[name.to_owned()]].concat()).filter(|path| self.0.contains_key(path))
    }

    /// A module and a function can share a name, so `wants_module` says which the path ends in.
    fn resolve(
        &self,
        from: &Segments,
        path: &[String],
        wants_module: bool,
        steps: usize,
    ) -> Target {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let wants_module = wants_module || index + 1 < path.len();
            match name.as_str() {
                "self" => {}
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                _ => match self.look_up(&module, name, wants_module, steps) {
                    Some(Target::Module(inner)) => module = inner,
                    Some(other) => return other,
                    None if index == 0 => return Target::OtherCrate,
                    // A macro defines it.
                    None => return Target::Item(module),
                },
            }
        }
        Target::Module(module)
    }

    fn look_up(
        &self,
        at: &Segments,
        name: &str,
        wants_module: bool,
        steps: usize,
    ) -> Option<Target> {
        let module = self.0.get(at).filter(|_| steps < MOST_STEPS)?;
        let child = self.child(at, name).map(Target::Module);
        if wants_module && child.is_some() {
            return child;
        }
        // `use regex::regex` does not lead to itself.
        let imports = module
            .imports
            .iter()
            .filter(|(alias, path)| alias == name && (path[0] != name || child.is_some()));
        let mut found = Vec::from_iter(module.defined.get(name).map(|_| Target::Item(at.clone())));
        found.extend(imports.map(|(_, path)| self.resolve(at, path, wants_module, steps + 1)));
        found.extend(child);
        if found.is_empty() {
            let globs = module.globs.iter().filter(|path| path[0] != name);
            found.extend(globs.filter_map(|path| match self.resolve(at, path, true, steps + 1) {
                Target::Module(source) => self.look_up(&source, name, wants_module, steps + 1),
                _ => None,
            }));
        }
        found.into_iter().min_by_key(|it| matches!(it, Target::Module(_)) != wants_module)
    }
}
