//! Where signers' keys are on this machine.

use std::path::{Path, PathBuf};
use std::{fs, io};

use vetogate_authority::person;
use vetogate_sign::Signer;
use vetogate_sign::private::{SigningKey, public_key_of};
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

/// The key file and the name of one of `signers`. This user's own key comes first.
pub fn find<'a>(system: &System, signers: &'a [Signer]) -> Option<(PathBuf, &'a str)> {
    let holder = |key| signers.iter().find(|signer| signer.key == key).map(|it| &*it.name);
    let found = [system.state.keys(), system.home.join(".ssh")].into_iter().flat_map(files_in);
    let found = found.filter_map(|path| Some((path.clone(), holder(public_key_of(&path).ok()?)?)));
    found.min_by_key(|(_, name)| *name != person())
}

/// The names, joined by "or".
pub fn names(signers: &[Signer]) -> String {
    let names: std::collections::BTreeSet<_> = signers.iter().map(|it| it.name.as_str()).collect();
    Vec::from_iter(names).join(" or ")
}

/// Where the key that Vetogate makes for `name` is kept.
pub fn path_for(system: &System, name: &str) -> PathBuf {
    system.state.keys().join(name)
}

/// Notes that the key at `path` is this machine's person's, so that it is found again.
pub fn remember(system: &System, name: &str, path: &Path, key: &SigningKey) -> io::Result<()> {
    let note = system.state.keys().join(format!("{name}.pub"));
    files::replace(&note, format!("{}\n", key.public_key()).as_bytes(), Keep::Durably)?;
    let path = path.canonicalize()?;
    if !path.starts_with(files::resolved(&system.state.keys())) {
        let link = system.state.keys().join(format!("{name}.{}", files::name_for(&path)));
        files::if_present(fs::remove_file(&link))?;
        std::os::unix::fs::symlink(path, link)?;
    }
    Ok(())
}

/// Only regular files: ~/.ssh also holds sockets and pipes.
fn files_in(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|it| it.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    paths
}
