//! Calls that work out a path or an address.

use super::does::Does;
use crate::languages::script::state::Script;
use crate::languages::script::value::{Arguments, Library, Value};
use crate::word::{self, FRAGMENT};

const LONGEST_PATH: usize = 4096;

/// Joins as `pathlib` does: an absolute part starts again.
pub(crate) fn join_paths(parts: &[Value]) -> Value {
    let join = |path: String, part: String| match path.as_str() {
        _ if part.starts_with('/') => part,
        "" | "." => part,
        _ if path.len() > LONGEST_PATH => word::unknown(),
        _ => format!("{}/{part}", path.trim_end_matches('/')),
    };
    Value::Path(parts.iter().map(Value::text).fold(".".to_owned(), join).into())
}

pub(crate) fn path_part(path: &str, part: &str) -> Value {
    let name = word::base_name(path);
    let (stem, suffix) =
        name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()));
    match part {
        // The last part may be several.
        _ if name.chars().all(|it| word::is_hole(it) && it != FRAGMENT) => Value::Unknown,
        // The name of a temporary file is its whole path.
        "name" if name.strip_prefix("tmp") == Some(&FRAGMENT.to_string()) => Value::of(path),
        "name" | "basename" => Value::of(name),
        "stem" => Value::of(stem),
        "suffix" if word::is_known(name) => Value::of(suffix),
        "parts" => Value::list(path.split('/').map(Value::of)),
        "parent" => Value::Path(parent(path).into()),
        "dirname" => Value::of(parent(path)),
        "parents" => {
            let above =
                std::iter::successors(Some(parent(path)), |it| (it.len() > 1).then(|| parent(it)));
            Value::list(above.take(64).map(|path| Value::Path(path.into())))
        }
        _ => Value::Unknown,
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
    ) -> Option<Value> {
        let (first, second) = (arguments.at(0).text(), arguments.at(1).text());
        let joined = || join_paths(&arguments.positional).text();
        let home = self.analysis.facts.home().to_string_lossy();
        let path = match (does, &*function.name) {
            (Does::Home, _) => home.into_owned(),
            (Does::Current, _) => self.process.cwd.clone(),
            // Unlike Python's, Node's `join` does not start again at an absolute part.
            (Does::Join, _) if &*function.module != "os" => {
                arguments.positional.iter().map(Value::text).collect::<Vec<_>>().join("/")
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
            _ if &*function.module == "fs" => format!("{first}{FRAGMENT}"),
            _ => format!(
                "{}/tmp{FRAGMENT}",
                arguments.option("dir").map_or("/tmp".to_owned(), Value::text)
            ),
        };
        let is_object = does == Does::MakePath || matches!(&*function.module, "pathlib" | "Path");
        Some(match &*function.name {
            "mkstemp" => Value::list([Value::Unknown, Value::of(path)]),
            "TemporaryDirectory" | "NamedTemporaryFile" => Value::Path(path.into()),
            _ if is_object => Value::Path(path.into()),
            _ => Value::of(path),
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
