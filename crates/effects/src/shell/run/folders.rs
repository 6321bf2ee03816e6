//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use crate::paths::joined;
use crate::shell::Shell;
use crate::shell::world::{Status, World};
use crate::word;

impl Shell<'_, '_> {
    pub(super) fn change_folder(
        &mut self,
        name: &str,
        arguments: &[String],
        world: World,
    ) -> Vec<World> {
        let operand = arguments.iter().find(|it| *it == "-" || !it.starts_with('-'));
        let unknown = || Rc::from(word::unknown());
        let mut moved = world.clone();
        let folder: Rc<str> = match (name, operand.map(String::as_str)) {
            ("popd", _) | ("pushd", None) => match moved.folder_stack.pop() {
                Some(folder) => folder,
                None => return vec![world.with_status(Status::Failure)],
            },
            (_, None) => self.variable("HOME", &world).unwrap_or_default().into(),
            (_, Some("-")) => world.previous_cwd.clone().unwrap_or_else(unknown),
            (_, Some(folder)) => folder.into(),
        };
        if name == "pushd" {
            moved.folder_stack.push(world.cwd.clone());
        }
        let is_searched = world.variables.text("CDPATH").is_some_and(|it| !it.is_empty())
            && !folder.starts_with(['/', '.']);
        let destination = match self.analysis.selection(&folder) {
            _ if is_searched => joined(&word::unknown(), &folder),
            None if !arguments.iter().any(|it| it == "-P") => joined(&world.cwd, &folder),
            _ => self.analysis.path(&world.cwd, &folder),
        };
        moved.cwd = destination.to_string_lossy().into();
        moved.previous_cwd = Some(world.cwd.clone());
        let is_in_doubt = self.analysis.facts.entry(&destination).is_none()
            && self.analysis.planned.is_in_doubt(&destination);
        if self.analysis.is_folder("/", &moved.cwd) && !is_in_doubt {
            vec![moved.with_status(Status::LikelySuccess)]
        } else {
            vec![moved.with_status(Status::Success), world.with_status(Status::Failure)]
        }
    }
}
