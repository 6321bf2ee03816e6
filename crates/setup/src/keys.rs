//! Finding a signer's key on this machine.

use std::fs;
use std::path::PathBuf;

use vetogate_authority::person;
use vetogate_sign::Signer;
use vetogate_sign::private::public_key_of;
use vetogate_sys::System;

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

/// Only regular files: ~/.ssh also holds sockets and pipes.
fn files_in(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|it| it.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    paths
}
