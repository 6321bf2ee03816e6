//! Writing to a repository, which only `undo` and `restore` do.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use vetogate_sys::{FileError, Git, GitError, files};

use super::command::{Repository, one_a_line};
use super::form::{Pack, Stash, Target};
use crate::error::Result;
use crate::objects::{Objects, Stored};

const WHY: &str = "vetogate: brought back from a snapshot";

/// Makes what git needs to take this for a git folder. Its settings are restored as files.
pub fn make_skeleton(git_folder: &Path, shared_folder: &Path) -> Result<()> {
    if let Some(folder) = [git_folder, shared_folder].iter().find(|it| files::resolved(it) != **it)
    {
        return Err(FileError::on("write", folder)(io::Error::other(
            "it now leads through a link",
        ))
        .into());
    }
    let settings = fs::read_to_string(shared_folder.join("config")).unwrap_or_default();
    let mut folders = vec![git_folder.join("refs"), shared_folder.join("objects/pack")];
    folders.push(shared_folder.join("refs"));
    if settings.to_ascii_lowercase().contains("refstorage = reftable") {
        folders.extend([git_folder, shared_folder].map(|it| it.join("reftable")));
    }
    for folder in folders {
        fs::create_dir_all(&folder).map_err(FileError::on("create", &folder))?;
    }
    for head in [git_folder, shared_folder].map(|it| it.join("HEAD")) {
        let text = fs::read_to_string(&head).unwrap_or_default();
        if !text.starts_with("ref: refs/") && (text.len() < 40 || hex::decode(text.trim()).is_err())
        {
            fs::write(&head, "ref: refs/heads/main\n").map_err(FileError::on("write", &head))?;
        }
    }
    Ok(())
}

/// Gives the repository the packs of these chains.
pub fn unpack(git: Repository<'_>, objects: &Objects, chains: Vec<Stored<Pack>>) -> Result<()> {
    let (mut ahead, mut done) = (chains, BTreeSet::new());
    while let Some(next) = ahead.pop() {
        let pack = objects.get(next)?;
        if done.insert(next.0) {
            git.run(&["index-pack", "--stdin"], &objects.get_bytes(&pack.data)?)?;
            ahead.extend(pack.earlier);
        }
    }
    Ok(())
}

/// What had been pushed is not in the store, so a repository that has lost it gets it again.
pub fn fetch_if_incomplete(git: Repository<'_>, tips: &BTreeSet<String>) -> Result<()> {
    let tips = one_a_line(tips.iter().map(String::as_str), "");
    let check = || git.run(&["rev-list", "--objects", "--count", "--stdin"], tips.as_bytes());
    if check().is_ok() {
        return Ok(());
    }
    let fetched = fetch_objects(git);
    let why = |error: GitError| {
        let cause = fetched.err().unwrap_or(error.into());
        GitError::Failed(format!(
            "pushed commits are missing, and fetching did not bring them: {cause}"
        ))
    };
    Ok(check().map(drop).map_err(why)?)
}

/// Fetches into an empty repository, since this one's settings may name programs for a fetch to run.
fn fetch_objects(git: Repository<'_>) -> Result<()> {
    let empty =
        tempfile::tempdir_in(git.git_folder).map_err(FileError::on("write", git.git_folder))?;
    let clean = Repository { git_folder: empty.path(), ..git };
    let format = git.lines(&["rev-parse", "--show-object-format"], "")?.concat();
    Git::online(git.system, empty.path()).bytes(&[
        "init",
        "-q",
        "--bare",
        "--template=",
        "--object-format",
        &format,
    ])?;
    let settings = git.lines(&["config", "--local", "--list"], "")?;
    let addresses =
        settings.iter().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url="));
    let fetch = |(place, (_, address)): (usize, (&str, &str))| {
        let fetch = ["-c", "fetch.unpackLimit=1", "fetch", "-q", "--no-recurse-submodules", "--"];
        let refs = format!("+refs/heads/*:refs/remotes/{place}/*");
        clean.run_with(
            Git::online(git.system, git.folder),
            &[&fetch[..], &[address, &refs]].concat(),
            b"",
        )
    };
    // One remote may be gone, and another have all that is needed.
    let failures = Vec::from_iter(addresses.enumerate().filter_map(|it| fetch(it).err()));
    for pack in files::children(&empty.path().join("objects/pack"))? {
        let to = git.git_folder.join(pack.strip_prefix(empty.path()).unwrap_or(&pack));
        fs::rename(&pack, &to).map_err(FileError::on("write", &to))?;
    }
    failures.into_iter().next().map_or(Ok(()), |error| Err(error.into()))
}

/// `None` deletes the ref.
pub fn set_ref(git: Repository<'_>, name: &str, target: Option<&Target>) -> Result<()> {
    let arguments = match target {
        Some(Target::Object(object)) => vec!["update-ref", "--no-deref", "-m", WHY, name, object],
        Some(Target::Symbolic(other)) => vec!["symbolic-ref", "-m", WHY, name, other],
        None => vec!["update-ref", "--no-deref", "-d", name],
    };
    Ok(git.run(&arguments, b"").map(drop)?)
}

/// Both lists have the oldest first.
pub fn set_stashes(git: Repository<'_>, current: &[Stash], wanted: &[Stash]) -> Result<()> {
    let added = match wanted.strip_prefix(current).filter(|_| !current.is_empty()) {
        Some(added) => added,
        None => set_ref(git, "refs/stash", None).map(|()| wanted)?,
    };
    for Stash { commit, message } in added {
        let message = if message.is_empty() { WHY } else { message };
        git.run(&["update-ref", "--create-reflog", "-m", message, "refs/stash", commit], b"")?;
    }
    Ok(())
}
