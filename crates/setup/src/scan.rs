//! Finds a project's own scripts, and has the policy scan each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use rayon::prelude::*;
use serde::Serialize;
use vetogate_authority::{Compiled, Sources, project_root};
use vetogate_effects::is_script;
use vetogate_policy::{Allowance, Breach, Scanned, is_tool_made_folder};
use vetogate_sys::{System, files};
use vetogate_text::plain;

/// Larger than anything that can be read, so that such a script is refused and not cut short.
const MOST_READ_BYTES: usize = 2 << 20;
/// The analysis recurses as deep as it does on the hook's main thread.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default, Serialize)]
pub struct ScanReport {
    pub scripts: usize,
    pub findings: Vec<InFile<Breach>>,
    pub exceptions: Vec<InFile<Allowance>>,
}

#[derive(Serialize)]
pub struct InFile<T> {
    pub file: String,
    #[serde(flatten)]
    pub item: T,
}

/// Scans `paths`, or else the whole project that holds `here`. It goes by the policy files as they
/// are, so it works in CI, where nothing is accepted.
pub fn scan(system: &System, here: &Path, paths: &[PathBuf]) -> Result<ScanReport> {
    let root = project_root(system, here).unwrap_or_else(|| here.to_owned());
    let compiled = Sources::read(system, Some(&root))?.compile(system, Some(&root))?;
    let resolve = |path: &PathBuf| {
        here.join(path).canonicalize().with_context(|| format!("cannot find {}", path.display()))
    };
    let starts = paths.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    let mut walk = WalkBuilder::new(starts.first().unwrap_or(&root));
    starts.iter().skip(1).fold(&mut walk, WalkBuilder::add);
    walk.hidden(false).require_git(false).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_folder && (entry.file_name() == ".git" || is_tool_made_folder(entry.path())))
    });
    let mut found = Vec::new();
    for entry in walk.build() {
        let entry = entry?;
        found.extend(entry.file_type().is_some_and(|it| it.is_file()).then(|| entry.into_path()));
    }
    found.sort();
    found.dedup();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let each = || found.par_iter().map(|path| scan_file(&compiled, &root, path)).collect();
    let scanned: Result<Vec<_>> = pool.install(each);
    let mut report = ScanReport::default();
    for (file, Scanned { breaches, allowances }) in scanned?.into_iter().flatten() {
        report.scripts += 1;
        report
            .findings
            .extend(breaches.into_iter().map(|item| InFile { file: file.clone(), item }));
        report
            .exceptions
            .extend(allowances.into_iter().map(|item| InFile { file: file.clone(), item }));
    }
    Ok(report)
}

fn scan_file(compiled: &Compiled, root: &Path, path: &Path) -> Result<Option<(String, Scanned)>> {
    let read = |limit| {
        let bytes =
            files::read(path, limit).with_context(|| format!("cannot read {}", path.display()));
        bytes.map(|bytes| plain(String::from_utf8_lossy(&bytes).into_owned()))
    };
    let start = if path.extension().is_none() { read(256)? } else { String::new() };
    if !is_script(path, &start) || path.to_string_lossy().ends_with(".min.js") {
        return Ok(None);
    }
    let name = path.strip_prefix(root).unwrap_or(path);
    let scanned = compiled.policy.scan(name, &read(MOST_READ_BYTES)?, &compiled.programs);
    Ok(Some((name.to_string_lossy().into_owned(), scanned)))
}
