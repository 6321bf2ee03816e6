//! Addresses in a list of dependencies. Those that are committed are the project's own choice.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::outside_code::{host_in, is_owner_and_name};
use crate::stream::Stream;
use crate::word;

const NPM_SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

/// The files that `pip install -r` and its kin are given.
pub(super) fn requirements(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    for file in args.values("--requirement").chain(args.values("--with-requirements")) {
        read_requirements(analysis, &analysis.path(&process.cwd, file), process);
    }
    Stream::unknown()
}

fn read_requirements(analysis: &mut Analysis<'_>, file: &Path, process: &Process) {
    let Some(text) = text_of(analysis, file) else { return };
    let mut packages = Vec::new();
    for line in text.lines().filter_map(|line| line.split(" #").next()).map(str::trim) {
        match line.split_once([' ', '=']).unwrap_or((line, "")) {
            ("-r" | "--requirement", other) => {
                let other = file.with_file_name(other.trim());
                analysis.deeper(|it| {
                    it.unless_running(&other.to_string_lossy(), |it| {
                        read_requirements(it, &other, process);
                    })
                });
            }
            ("-e" | "--editable", package) => packages.push(package),
            // The other options choose a registry.
            _ if line.starts_with(['-', '#']) => {}
            _ => packages.push(line),
        }
    }
    packages.retain(|it| host_in(it).is_some());
    load_new(analysis, file, &packages, process);
}

/// The `package.json` that `npm install` and its kin go by.
pub(super) fn package_json(analysis: &mut Analysis<'_>, _: &Args<'_>, process: &Process) -> Stream {
    let file = analysis.path(&process.cwd, "package.json");
    let json = text_of(analysis, &file).and_then(|it| serde_json::from_str::<Value>(&it).ok());
    let sections = NPM_SECTIONS.iter().filter_map(|name| json.as_ref()?.get(name)?.as_object());
    let versions = sections.flat_map(|section| section.values()).filter_map(Value::as_str);
    let packages = versions.filter(|it| host_in(it).is_some() || is_owner_and_name(it));
    load_new(analysis, &file, &Vec::from_iter(packages), process);
    Stream::unknown()
}

fn text_of(analysis: &mut Analysis<'_>, file: &Path) -> Option<Rc<str>> {
    let is_here = !analysis.mode.contained && word::is_known(&file.to_string_lossy());
    is_here.then(|| analysis.file_text(file))?
}

fn load_new(analysis: &mut Analysis<'_>, file: &Path, packages: &[&str], process: &Process) {
    if packages.is_empty() {
        return;
    }
    let committed = analysis.facts.committed_text(file).unwrap_or_default();
    // Whole entries are compared, since one address may be the start of another.
    let entries =
        committed.lines().flat_map(|line| line.split(" #").next().unwrap_or(line).split('"'));
    let known: BTreeSet<&str> = entries
        .map(|it| it.trim().trim_start_matches("--editable ").trim_start_matches("-e "))
        .collect();
    for package in packages.iter().filter(|it| !known.contains(**it)) {
        analysis.loads_package(package, process);
    }
}
