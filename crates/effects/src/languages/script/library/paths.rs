//! Calls that work out a path or an address.

use super::does::Does;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, ScriptValue};
use crate::word::{self, NUMBER};

const LONGEST_PATH: usize = 4096;

/// Joins as `pathlib` does: an absolute part starts again.
pub(crate) fn join_paths(parts: &[ScriptValue]) -> ScriptValue {
    let join = |path: String, part: String| match path.as_str() {
        _ if part.starts_with('/') => part,
        "" | "." => part,
        _ if path.len() > LONGEST_PATH => word::unknown(),
        _ => format!("{}/{part}", path.trim_end_matches('/')),
    };
    ScriptValue::Path(parts.iter().map(ScriptValue::text).fold(".".to_owned(), join).into())
}

pub(crate) fn path_part(path: &str, part: &str) -> ScriptValue {
    let name = word::base_name(path);
    let (stem, suffix) =
        name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
    match part {
        // The last part may be several.
        _ if name.chars().all(|it| word::is_hole(it) && !word::is_fragment(it)) => {
            ScriptValue::Unknown
        }
        // The name of a temporary file is its whole path.
        "name" if name.strip_prefix("tmp") == Some(&NUMBER.to_string()) => ScriptValue::of(path),
        "name" | "basename" => ScriptValue::of(name),
        "stem" => ScriptValue::of(stem),
        "suffix" if word::is_known(name) => ScriptValue::of(suffix),
        "parts" => ScriptValue::list(path.split('/').map(ScriptValue::of)),
        "parent" => ScriptValue::Path(parent(path).into()),
        "dirname" => ScriptValue::of(parent(path)),
        "parents" => {
            let above =
                std::iter::successors(Some(parent(path)), |it| (it.len() > 1).then(|| parent(it)));
            ScriptValue::list(above.take(64).map(|path| ScriptValue::Path(path.into())))
        }
        _ => ScriptValue::Unknown,
    }
}

fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => ".",
    }
}

impl Script<'_, '_> {
    pub(crate) fn absolute(&self, path: &str) -> String {
        crate::paths::joined(&self.process.cwd, path).to_string_lossy().into_owned()
    }

    pub(super) fn make_path(
        &self,
        does: Does,
        function: &Library,
        arguments: &Arguments,
    ) -> Option<ScriptValue> {
        let (first, second) = (arguments.at(0).text(), arguments.at(1).text());
        let joined = || join_paths(&arguments.positional).text();
        let home = self.analysis.facts.home().to_string_lossy();
        let path = match (does, &*function.name) {
            (Does::Home, _) => home.into_owned(),
            (Does::Current, _) => self.process.cwd.clone(),
            // Unlike Python's, Node's `join` does not start again at an absolute part.
            (Does::Join, _) if &*function.module != "os" => {
                arguments.positional.iter().map(ScriptValue::text).collect::<Vec<_>>().join("/")
            }
            (Does::MakePath | Does::Join, _) => joined(),
            (Does::Absolute, "expand_path") => self.absolute(&self.analysis.tool_path(&first)),
            (Does::Absolute, _) => self.absolute(&joined()),
            (Does::Expand, _) => {
                self.analysis.tool_path(&first).replace("${HOME}", &home).replace("$HOME", &home)
            }
            (Does::PathPart, "with_name") => format!("{}/{second}", parent(&first)),
            (Does::PathPart, "with_suffix") => {
                format!("{}/{}{second}", parent(&first), path_part(&first, "stem").as_text()?)
            }
            (Does::PathPart, part) => return Some(path_part(&first, part)),
            (Does::ResolveUrl, "urljoin") => resolved(&first, &second),
            (Does::ResolveUrl, _) if arguments.positional.len() > 1 => resolved(&second, &first),
            (Does::ResolveUrl, _) => first,
            (_, "gettempdir" | "tmpdir" | "sys_get_temp_dir") => "/tmp".to_owned(),
            // The name will be new. As a number it is least likely to be taken for a present one.
            _ if &*function.module == "fs" => format!("{first}{NUMBER}"),
            _ => format!(
                "{}/tmp{NUMBER}",
                arguments.option("dir").map_or("/tmp".to_owned(), ScriptValue::text)
            ),
        };
        let is_object = does == Does::MakePath || matches!(&*function.module, "pathlib" | "Path");
        Some(match &*function.name {
            "mkstemp" => ScriptValue::list([ScriptValue::Unknown, ScriptValue::of(path)]),
            "TemporaryDirectory" | "NamedTemporaryFile" => ScriptValue::Path(path.into()),
            _ if is_object => ScriptValue::Path(path.into()),
            _ => ScriptValue::of(path),
        })
    }
}

fn resolved(base: &str, address: &str) -> String {
    match base.strip_prefix("file://") {
        _ if address.contains("://") => address.to_owned(),
        Some(file) => format!("{}/{address}", parent(file)),
        None => format!("{base}/{address}"),
    }
}
