//! The numbers of snapshots. No two on a machine share one, so a number alone names a snapshot.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use vetogate_sys::{FileError, System, files, lock};

pub fn next(system: &System) -> Result<u64, FileError> {
    let path = system.state.snapshots().join("last-number");
    let count = || {
        let mut file = files::open_private(&path, File::options().read(true).write(true))?;
        lock::exclusive(&file)?;
        let mut text = Vec::new();
        (&mut file).take(32).read_to_end(&mut text)?;
        let last = str::from_utf8(&text).ok().and_then(|it| it.strip_suffix('\n')?.parse().ok());
        let number = last.unwrap_or_else(|| highest_in_use(system)) + 1;
        let line = format!("{number:020}\n");
        file.write_all_at(line.as_bytes(), 0)?;
        last.map_or_else(|| file.set_len(line.len() as u64), |_| Ok(())).map(|()| number)
    };
    count().map_err(FileError::on("write", &path))
}

fn highest_in_use(system: &System) -> u64 {
    let inside = |folder: PathBuf| files::children(&folder).unwrap_or_default();
    let records =
        inside(system.state.snapshots()).into_iter().flat_map(|it| inside(it.join("records")));
    let all = records.chain(inside(system.state.old_copies()));
    all.filter_map(|it| it.file_stem()?.to_str()?.parse().ok()).max().unwrap_or(0)
}
