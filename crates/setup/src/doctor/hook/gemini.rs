//! In a folder that it does not trust, Gemini CLI loads no hook from settings, not even the user's.

use std::path::Path;

use serde_json::Value;
use vetogate_hosts::Host;
use vetogate_sys::files::resolved;

use super::Fault;
use super::settings::Settings;
use crate::installed;

const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";

pub fn faults(settings: &Settings<'_>) -> Vec<Fault> {
    let fault = |cause: String| {
        let what =
            format!("Gemini CLI does not trust this folder, by {cause}, so it loads no hook here.");
        Fault::new(what, "Change that, or use `/permissions` in Gemini CLI.")
    };
    distrust(settings).map(fault).into_iter().collect()
}

/// A folder that is not listed is no gap: the client then asks, or refuses to start.
fn distrust(settings: &Settings<'_>) -> Option<String> {
    let is = |name, value| settings.variable(name).is_some_and(|(set, _)| set == value);
    let forced = [("GEMINI_RESTRICTED_MODE", "true"), (TRUST_VARIABLE, "false")];
    if let Some((name, value)) = forced.into_iter().find(|&(name, value)| is(name, value)) {
        return Some(format!("`{name}={value}`"));
    }
    let is_off = settings.winning("/security/folderTrust/enabled").is_some_and(|it| *it.1 == false);
    if is_off || is(TRUST_VARIABLE, "true") {
        return None;
    }
    let file = settings.user_folder.join("trustedFolders.json");
    let listed = installed::settings(Host::Gemini, &file).ok()??;
    let covers = |(path, level): &(&String, &Value)| {
        let mut folders = Path::new(path).ancestors();
        let folder = folders.nth(usize::from(*level == "TRUST_PARENT"));
        folder.is_some_and(|folder| settings.subject.folder().starts_with(resolved(folder)))
    };
    let (_, level) =
        listed.as_object()?.iter().filter(covers).max_by_key(|(path, _)| path.len())?;
    (level == "DO_NOT_TRUST").then(|| format!("`DO_NOT_TRUST` in {}", settings.subject.name(&file)))
}
