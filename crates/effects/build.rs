//! Compiles `programs/` into one blob and a sorted index of names, so that the hook parses no
//! TOML and decodes only the programs that a call runs.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/act.rs"]
mod act;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/catalogue/program.rs"]
mod program;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=programs");
    let mut blob = Vec::new();
    let mut places = BTreeMap::new();
    for file in files_below(Path::new("programs"))? {
        let in_file = |problem: String| format!("{}: {problem}", file.display());
        let mut program = program::Program::parse(&fs::read_to_string(&file)?)
            .map_err(|error| in_file(error.to_string()))?;
        (program.stops, program.passes, program.examples) = Default::default();
        let (names, start) = (std::mem::take(&mut program.names), blob.len());
        blob.extend(postcard::to_allocvec(&program)?);
        for name in names {
            if places.insert(name.clone(), start).is_some() {
                return Err(in_file(format!("`{name}` is described twice")).into());
            }
        }
    }
    // Offsets, not references, so that the loader has nothing to relocate.
    let (mut names, mut exact, mut prefixes) = (String::new(), Vec::new(), Vec::new());
    for (name, start) in places {
        let table = if name.ends_with('*') { &mut prefixes } else { &mut exact };
        table.push([names.len(), names.len() + name.len(), start]);
        names.push_str(&name);
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.bin"), blob)?;
    let index = format!(
        "static NAMES: &str = {names:?};\n\
         static EXACT: &[Row] = &{exact:?};\n\
         static PREFIXES: &[Row] = &{prefixes:?};\n"
    );
    Ok(fs::write(out.join("index.rs"), index)?)
}

fn files_below(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
