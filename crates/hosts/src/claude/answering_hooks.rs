//! Whether another hook could answer Claude Code's prompt in the person's place.
//!
//! A file that cannot be read counts as holding such a hook, unless the client is sure not to
//! have loaded it either.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::Value;
use vetogate_sys::files;
use vetogate_text::front_matter::FrontMatter;
use vetogate_text::without_bom;

use super::locations::PLUGIN_LIST;

const EVENT: &str = "PermissionRequest";
const MAX_FILE_BYTES: usize = 16 << 20;
/// How many files and folders of commands and subagents are looked at in one place.
const MOST_DEFINITIONS: usize = 10_000;

/// There is such a hook, or a file that might hold one cannot be read.
struct MayAnswer;

type UnlessFound<T = ()> = Result<T, MayAnswer>;

/// `folders` are the user's and the project's folders of the client.
pub(super) fn may_exist(settings: &[PathBuf], folders: &[PathBuf]) -> bool {
    let in_settings = settings.iter().try_for_each(|file| in_settings(file));
    in_settings.and_then(|()| folders.iter().try_for_each(|folder| in_folder(folder))).is_err()
}

fn in_settings(file: &Path) -> UnlessFound {
    let Some(text) = read(file)? else { return Ok(()) };
    match serde_json::from_str::<Value>(&text) {
        Ok(settings) => in_hooks(settings.get("hooks")),
        // The client drops settings with a syntax error, also in the middle of a session. It does
        // take UTF-16, and what only our parser has limits for, such as deep nesting.
        Err(_) if !text.contains('\0') && serde_json::from_str::<IgnoredAny>(&text).is_err() => {
            Ok(())
        }
        Err(_) => Err(MayAnswer),
    }
}

fn in_folder(folder: &Path) -> UnlessFound {
    in_definitions(folder)?;
    let list = plugin_json(&folder.join(PLUGIN_LIST))?;
    let plugins = list.get("plugins").and_then(Value::as_object).into_iter().flatten();
    let installs = plugins.flat_map(|(_, installs)| one_or_more(installs));
    let mut places = installs.filter_map(|install| install.get("installPath")?.as_str());
    places.try_for_each(|plugin| in_plugin(Path::new(plugin)))
}

fn in_plugin(plugin: &Path) -> UnlessFound {
    in_definitions(plugin)?;
    let mut hook_files = children(&plugin.join("hooks"))?;
    hook_files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    let manifest = plugin_json(&plugin.join(".claude-plugin/plugin.json"))?;
    for declared in manifest.get("hooks").into_iter().flat_map(one_or_more) {
        match declared.as_str() {
            Some(path) => hook_files.push(plugin.join(path)),
            None => in_hooks(declared.get("hooks").or(Some(declared)))?,
        }
    }
    hook_files.iter().try_for_each(|file| in_hooks(plugin_json(file)?.get("hooks")))
}

/// Skills, commands and subagents can declare hooks in their front matter.
fn in_definitions(folder: &Path) -> UnlessFound {
    let skills = children(&folder.join("skills"))?.into_iter().map(|skill| skill.join("SKILL.md"));
    let mut paths: Vec<_> =
        skills.chain(["agents", "commands"].map(|it| folder.join(it))).collect();
    for _ in 0..MOST_DEFINITIONS {
        let Some(path) = paths.pop() else { return Ok(()) };
        if path.is_dir() {
            paths.extend(children(&path)?);
        } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))
            && read(&path)?.is_some_and(|text| names_event(&text))
        {
            return Err(MayAnswer);
        }
    }
    Err(MayAnswer)
}

fn names_event(definition: &str) -> bool {
    FrontMatter::of(definition).is_some_and(|head| head.text.contains(EVENT))
}

fn in_hooks(events: Option<&Value>) -> UnlessFound {
    let groups = events.and_then(|events| events.get(EVENT)).into_iter().flat_map(one_or_more);
    let mut hooks = groups.filter_map(|group| group.get("hooks")).flat_map(one_or_more);
    // The client does not wait for a background hook, so that one can only notify.
    match hooks.all(|hook| hook.get("async") == Some(&Value::Bool(true))) {
        true => Ok(()),
        false => Err(MayAnswer),
    }
}

fn one_or_more(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A session keeps the plugins that it started with, so a damaged file says nothing about them.
fn plugin_json(file: &Path) -> UnlessFound<Value> {
    read(file)?.map_or(Ok(Value::Null), |text| serde_json::from_str(&text).or(Err(MayAnswer)))
}

fn read(file: &Path) -> UnlessFound<Option<String>> {
    let Some(bytes) = unless_ignored(file, files::read(file, MAX_FILE_BYTES + 1))? else {
        return Ok(None);
    };
    let text = without_bom(&String::from_utf8_lossy(&bytes)).to_owned();
    if bytes.len() > MAX_FILE_BYTES { Err(MayAnswer) } else { Ok(Some(text)) }
}

fn children(folder: &Path) -> UnlessFound<Vec<PathBuf>> {
    let listed = std::fs::read_dir(folder).and_then(|it| it.map(|it| Ok(it?.path())).collect());
    Ok(unless_ignored(folder, listed)?.unwrap_or_default())
}

/// `None` where the client, which runs as the same user, can never have read `path` either.
fn unless_ignored<T>(path: &Path, result: io::Result<T>) -> UnlessFound<Option<T>> {
    // What this user owns may have been closed after the client read it.
    let is_anothers = || {
        let closed = path.ancestors().find_map(|it| it.metadata().ok());
        closed.is_some_and(|it| it.uid() != rustix::process::geteuid().as_raw())
    };
    match files::if_present(result) {
        Ok(found) => Ok(found),
        Err(error) if error.kind() == ErrorKind::PermissionDenied && is_anothers() => Ok(None),
        Err(error) if error.raw_os_error().is_none() && path.is_dir() => Ok(None),
        Err(_) => Err(MayAnswer),
    }
}
