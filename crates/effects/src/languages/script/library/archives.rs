//! Python's calls that put files into an archive.

use crate::Content;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::paths::joined;

impl Script<'_, '_> {
    pub(super) fn pack(&mut self, function: &Library, arguments: &Arguments) {
        let Some(path) = arguments.get(0, "name filename").and_then(ScriptValue::as_text) else {
            return;
        };
        // A zip file takes a folder without what is in it.
        match &*function.module {
            "tarfile" => self.read_tree(path),
            _ => drop(self.read(path)),
        }
    }

    pub(super) fn make_archive(&mut self, arguments: &Arguments) {
        let given = |place, name| {
            arguments.get(place, name).filter(|it| !matches!(it, ScriptValue::Nothing))
        };
        let folder = |place, name| given(place, name).map_or(".".to_owned(), ScriptValue::text);
        let root = joined(&self.process.cwd, &folder(2, "root_dir"));
        self.read_tree(&joined(&root.to_string_lossy(), &folder(3, "base_dir")).to_string_lossy());
        let extension = match given(1, "format").and_then(ScriptValue::as_text) {
            Some("gztar") => "tar.gz",
            Some("bztar") => "tar.bz2",
            Some("xztar") => "tar.xz",
            other => other.unwrap_or_default(),
        };
        if let Some(name) = given(0, "base_name").and_then(ScriptValue::as_text) {
            self.write(&ScriptValue::of(format!("{name}.{extension}")), Content::Edited);
        }
    }

    /// Records a read of a tree. In a project's script, a read counts only once the contents are
    /// output.
    fn read_tree(&mut self, path: &str) {
        if !self.analysis.mode.lenient && !path.starts_with(crate::word::UNKNOWN) {
            self.analysis.read(&self.process.cwd, path);
        }
    }
}
