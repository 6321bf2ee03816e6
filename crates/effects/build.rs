//! Compiles `programs/` into one blob and a sorted index of names, so that the hook parses no
//! TOML and decodes only the programs that a call runs. Turns `hosts/` and `roles.toml` into constants.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/operation_kind.rs"]
mod operation_kind;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/catalogue/program.rs"]
mod program;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=programs");
    println!("cargo::rerun-if-changed=hosts");
    println!("cargo::rerun-if-changed=roles.toml");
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
    fs::write(out.join("hosts.rs"), hosts()?)?;
    fs::write(out.join("roles.rs"), roles()?)?;
    fs::write(out.join("programs.bin"), blob)?;
    let index = format!(
        "static NAMES: &str = {names:?};\n\
         static EXACT: &[IndexRow] = &{exact:?};\n\
         static PREFIXES: &[IndexRow] = &{prefixes:?};\n"
    );
    Ok(fs::write(out.join("index.rs"), index)?)
}

fn roles() -> Result<String, Box<dyn Error>> {
    let mut code = String::new();
    for (role, names) in fs::read_to_string("roles.toml")?.parse::<toml::Table>()? {
        code +=
            &format!("pub(crate) const {}: &str = {};\n", role.to_uppercase(), literal(&names)?);
    }
    Ok(code)
}

/// The compiler then refuses a file that lacks a key, or has one too many.
fn hosts() -> Result<String, Box<dyn Error>> {
    let (mut code, mut all) = (String::new(), String::new());
    for file in files_below(Path::new("hosts"))? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(id) = name.strip_suffix(".toml") else { continue };
        let constant = id.to_uppercase();
        code += &format!("pub const {constant}: &HostFiles = &HostFiles {{\n    id: {id:?},\n");
        for (key, value) in fs::read_to_string(&file)?.parse::<toml::Table>()? {
            code += &format!("    {key}: {},\n", literal(&value)?);
        }
        code += "};\n";
        all += &format!("{constant}, ");
    }
    Ok(format!("{code}pub static ALL: &[&HostFiles] = &[{all}];\n"))
}

/// A text and a flag make a pair, and `{ file = "NAME" }` stands for the text of that file.
fn literal(value: &toml::Value) -> Result<String, Box<dyn Error>> {
    use toml::Value::{Array, Boolean, String};
    Ok(match (value, value.get("file")) {
        (_, Some(String(name))) => format!("{:?}", fs::read_to_string(format!("hosts/{name}"))?),
        (String(text), _) => format!("{text:?}"),
        (Array(items), _) => match items.as_slice() {
            [String(text), Boolean(flag)] => format!("({text:?}, {flag})"),
            _ => format!(
                "&[{}]",
                items.iter().map(literal).collect::<Result<Vec<_>, _>>()?.join(", ")
            ),
        },
        _ => value.to_string(),
    })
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
