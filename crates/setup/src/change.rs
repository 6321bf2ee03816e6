//! Replacing several files, all or none.

use std::ffi::OsStr;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use vetogate_hosts::Host;
use vetogate_hosts::settings::read_text;
use vetogate_sys::child::in_foreground;
use vetogate_sys::files;

const MAX_LINKS: usize = 40;

/// A file's text before and after. `None` means that the file does not exist.
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The file that writing to `path` reaches, even if a link leads to one that does not exist yet.
pub fn target(path: &Path) -> Result<PathBuf> {
    let mut target = files::resolved(path);
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&target) else { return Ok(target) };
        target.pop();
        target = files::resolved(&target.join(link));
    }
    bail!("{} is a loop of links", path.display())
}

/// On a failure, puts back the files that were already replaced.
pub fn commit(changes: &[FileChange]) -> Result<()> {
    for (done, change) in changes.iter().enumerate() {
        let Err(error) = change.make() else { continue };
        for change in changes.iter().take(done).rev() {
            put(&change.path, change.before.as_deref()).with_context(|| {
                format!("{error:#}; and {} could not be put back", change.path.display())
            })?;
        }
        return Err(error.context("nothing was changed"));
    }
    Ok(())
}

impl FileChange {
    fn make(&self) -> Result<()> {
        let name = self.path.display();
        ensure!(read_text(&self.path)? == self.before, "another program has just changed {name}");
        put(&self.path, self.after.as_deref()).with_context(|| format!("cannot write {name}"))
    }
}

fn put(path: &Path, text: Option<&str>) -> Result<()> {
    let is_managed = Host::ALL
        .iter()
        .any(|host| path.starts_with(files::resolved(host.locations().managed_folder())));
    // Every user's client must be able to read it, whatever the umask.
    let mode = is_managed.then_some(0o644);
    match text.map_or_else(|| fs::remove_file(path), |text| files::rewrite(path, text, mode)) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied && is_managed => {
            put_with_sudo(path, text)
        }
        result => Ok(result?),
    }
}

/// Only the machine's settings need root. The rest of `init` must run as the user.
fn put_with_sudo(path: &Path, text: Option<&str>) -> Result<()> {
    const INSTALL: &str = r#"umask 022 && mkdir -p "${1%/*}" && { [ ! -e "$1" ] || cp -p "$1" "$1.new"; } && cat "$2" > "$1.new" && mv "$1.new" "$1""#;
    let mut source = tempfile::NamedTempFile::new()?;
    source.write_all(text.unwrap_or("").as_bytes())?;
    let script = if text.is_some() { INSTALL } else { r#"rm "$1""# };
    let arguments = ["/bin/sh", "-c", script, "sh"].map(OsStr::new);
    let status = in_foreground(Command::new("sudo").args(arguments).arg(path).arg(source.path()));
    ensure!(status.context("it takes root, and sudo cannot be run")?.success(), "sudo failed");
    Ok(())
}
