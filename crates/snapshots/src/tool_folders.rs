//! The folders that are provably a tool's own. A name alone proves nothing.

use std::ffi::OsStr;
use std::path::Path;

use vetogate_sys::files;

/// The start of a `CACHEDIR.TAG`, from <https://bford.info/cachedir/>.
const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";

/// A folder's name, and the files of which its tool leaves one, counted from that folder.
const INSTALLED: [(&str, &[&str]); 8] = [
    (
        "node_modules",
        &["../package.json", ".package-lock.json", ".modules.yaml", ".yarn-integrity"],
    ),
    ("site-packages", &["../../../pyvenv.cfg", "../../../conda-meta/history"]),
    ("vendor", &["composer/installed.json"]),
    ("Pods", &["Manifest.lock"]),
    (".terraform/providers", &["../../.terraform.lock.hcl"]),
    (".next", &["build-manifest.json", "dev/build-manifest.json"]),
    (".gradle", &["buildOutputCleanup/cache.properties"]),
    (".dart_tool", &["package_config.json"]),
];

/// All that Python's `venv` and the packages in it put at its top.
const IN_VIRTUAL_ENVIRONMENT: [&str; 9] =
    [".gitignore", ".lock", "bin", "etc", "include", "lib", "lib64", "pyvenv.cfg", "share"];

/// `names` are those of the folder's entries.
pub fn is_tool_folder(folder: &Path, names: &[&OsStr]) -> bool {
    let has = |name: &str| names.contains(&OsStr::new(name));
    let is_marked_cache = has("CACHEDIR.TAG")
        && files::read(&folder.join("CACHEDIR.TAG"), CACHE_SIGNATURE.len())
            .is_ok_and(|start| start == CACHE_SIGNATURE);
    let is_virtual_environment = has("pyvenv.cfg")
        && names.iter().all(|name| IN_VIRTUAL_ENVIRONMENT.iter().any(|it| name == it));
    let is_bytecode = folder.ends_with("__pycache__")
        && names.iter().all(|name| Path::new(name).extension().is_some_and(|it| it == "pyc"));
    let is_installed = INSTALLED.iter().any(|(name, proofs)| {
        folder.ends_with(name) && proofs.iter().any(|proof| folder.join(proof).is_file())
    });
    is_marked_cache || is_virtual_environment || is_bytecode || is_installed
}
