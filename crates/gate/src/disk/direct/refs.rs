//! References, loose and packed, as `gitrepository-layout` describes them.

use std::cell::OnceCell;
use std::fs;
use std::io::ErrorKind;

use vetogate_sys::{Checkout, files};

use super::{Id, parse_id};

/// About 100,000 references.
const MAX_PACKED_BYTES: usize = 8 << 20;

/// The commit that `HEAD` names.
pub fn head(checkout: &Checkout) -> Option<Id> {
    checkout.settings_files()?;
    let head = files::read(&checkout.own_file("HEAD"), 4096).ok()?;
    let Some(name) = str::from_utf8(&head).ok()?.trim_end().strip_prefix("ref: refs/heads/") else {
        return parse_id(&head);
    };
    target(checkout, &format!("refs/heads/{name}"), &OnceCell::new())?
}

/// The object that a branch's or a tag's short name stands for, in the order of `gitrevisions`.
pub fn named(checkout: &Checkout, name: &str) -> Option<Id> {
    (is_plain(name) && !checkout.own_file(name).exists()).then_some(())?;
    let packed_refs = OnceCell::new();
    for kind in ["", "tags/", "heads/", "remotes/"] {
        if let Some(id) = target(checkout, &format!("refs/{kind}{name}"), &packed_refs)? {
            return Some(id);
        }
    }
    None
}

/// `Some(None)` if there is no such reference.
fn target(
    checkout: &Checkout,
    reference: &str,
    packed_refs: &OnceCell<Option<Vec<u8>>>,
) -> Option<Option<Id>> {
    match files::if_present(files::read(&checkout.shared_folder.join(reference), 128)).ok()? {
        Some(loose) => parse_id(&loose).map(Some),
        None => {
            let packed = packed_refs.get_or_init(|| packed(checkout)).as_ref()?;
            let Some(end) = memchr::memmem::find(packed, format!(" {reference}\n").as_bytes())
            else {
                return Some(None);
            };
            parse_id(packed.get(..end)?.rsplit(|&byte| byte == b'\n').next()?).map(Some)
        }
    }
}

/// Whether a name can only be that of a reference which all work trees share.
fn is_plain(name: &str) -> bool {
    // An id may be cut short, or end the output of `git describe`.
    let last = name.rsplit("-g").next().unwrap_or(name);
    name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_/".contains(&it))
        && name.starts_with(|it: char| it.is_ascii_lowercase())
        && !["refs/", "bisect/", "rewritten/"].iter().any(|start| name.starts_with(start))
        && !name.contains("worktree")
        && !last.bytes().all(|it| it.is_ascii_hexdigit())
}

/// Whether a name is certainly no revision, and no branch of a remote either.
pub fn is_missing(checkout: &Checkout, name: &str) -> bool {
    if !is_plain(name) || head(checkout).is_none() {
        return false;
    }
    let refs = checkout.shared_folder.join("refs");
    let Ok(remotes) = files::children(&refs.join("remotes")) else { return false };
    let usual = ["", "heads", "tags", "remotes"].map(|kind| refs.join(kind));
    let own = [checkout.own_file(""), checkout.own_file("refs")];
    let is_absent = |folder: &std::path::PathBuf| {
        fs::symlink_metadata(folder.join(name)).is_err_and(|it| it.kind() == ErrorKind::NotFound)
    };
    let has_name = |packed: Vec<u8>| {
        [format!("/{name}\n"), format!("/{name}/HEAD\n")]
            .iter()
            .any(|ending| memchr::memmem::find(&packed, ending.as_bytes()).is_some())
    };
    usual.iter().chain(&own).chain(&remotes).all(is_absent)
        && packed(checkout).is_some_and(|it| !has_name(it))
}

fn packed(checkout: &Checkout) -> Option<Vec<u8>> {
    let file = checkout.shared_folder.join("packed-refs");
    let bytes = files::if_present(files::read(&file, MAX_PACKED_BYTES)).ok()?.unwrap_or_default();
    (bytes.len() < MAX_PACKED_BYTES).then_some(bytes)
}
