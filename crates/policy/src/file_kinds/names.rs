//! What a name tells about a file or folder. All names here are in lower case.

use std::path::Path;

use vetogate_text::listed;

/// Folders that a tool fills, whatever the project is.
const DEPENDENCIES: &str = "node_modules bower_components jspm_packages .pnpm-store .venv \
    site-packages __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .hypothesis \
    .tox .nox .eggs .ipynb_checkpoints htmlcov .cache .parcel-cache .turbo .next .nuxt .output \
    .svelte-kit .astro .angular .vite .docusaurus .expo .nyc_output .sass-cache .gradle .dart_tool \
    .terraform .zig-cache .stack-work dist-newstyle deriveddata cmakefiles autom4te.cache";
/// Folders that are usually output, though some projects keep sources in one.
const OUTPUTS: &str = "dist build target out obj coverage vendor venv pods test-results";
/// Folders of output whose names only a tool would choose.
const TOOLS_OWN: &str = "_build .build _site zig-out storybook-static playwright-report";
/// Folders that are output if git ignores them.
const IGNORED_OUTPUTS: &str = "bin lib libs es esm cjs deps env public site gen generated \
    __generated__ tmp .tmp temp cache caches log logs debug release reports artifacts .yarn .bundle";
/// What is left over from running, building or editing.
const LEFTOVERS: &str = "pyc pyo o obj a so dylib dll exe class rlib rmeta gcda gcno profraw prof \
    log tmp temp bak orig rej swp swo pid tsbuildinfo ds_store coverage lcov eslintcache cache \
    aux toc fls fdb_latexmk";
/// What is output if git ignores it.
const IGNORED_LEFTOVERS: &str =
    "js mjs cjs map css html wasm jar war whl gem tgz lock out test d mo";
const LEFTOVER_FILES: &str = "a.out nohup.out core thumbs.db coverage.xml coverage.out junit.xml \
    cmakecache.txt package-lock.json pnpm-lock.yaml yarn.lock cargo.lock uv.lock poetry.lock \
    bun.lock bun.lockb composer.lock gemfile.lock go.sum";
/// What is written by hand, and is seldom made by a build.
const SOURCES: &str = "py rb sh bash ps1 go rs java kt swift cs php ts tsx jsx vue sql tex r";
/// Tables, models and documents.
const DATA: &str = "csv tsv xls xlsx ods parquet feather h5 hdf5 npy npz pt pth ckpt safetensors \
    onnx gguf pkl joblib ipynb doc docx odt pptx pdf psd blend";

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether the folder's name, in any case, is that of dependencies or of build output.
pub fn is_tool_made_folder(folder: &Path) -> bool {
    let name = lower_name(folder);
    is_dependency_folder(&name) || is_output_folder(&name)
}

pub(crate) fn is_dependency_folder(name: &str) -> bool {
    listed(DEPENDENCIES, name) || name.ends_with(".egg-info") || name.starts_with(".venv")
}

/// Whether a path leads through such a folder. Those that hold the home say nothing about it.
pub(crate) fn is_in_dependency_folder(path: &str, home: &Path) -> bool {
    let home = home.to_string_lossy().to_lowercase();
    let below_home = path.strip_prefix(&home).filter(|rest| rest.starts_with('/'));
    below_home.unwrap_or(path).split('/').any(is_dependency_folder)
}

/// Whether the folder may be output. People name folders like this too.
pub(crate) fn is_output_folder(name: &str) -> bool {
    is_usual_output_folder(name)
        || ["build-", "build_", "dist-"].iter().any(|it| name.starts_with(it))
}

pub(crate) fn is_usual_output_folder(name: &str) -> bool {
    listed(OUTPUTS, name) || is_tools_own_folder(name) || name.ends_with("venv")
}

pub(crate) fn is_tools_own_folder(name: &str) -> bool {
    listed(TOOLS_OWN, name)
        || ["cmake-build-", "bazel-"].iter().any(|it| name.starts_with(it))
        || name.ends_with(".dsym")
}

/// Folders in which tools and people alike put things.
pub(crate) fn is_catch_all_folder(name: &str) -> bool {
    listed("out tmp .tmp temp reports artifacts", name)
}

pub(crate) fn is_output_folder_if_ignored(name: &str) -> bool {
    listed(IGNORED_OUTPUTS, name) || name.ends_with("cache")
}

pub(crate) fn is_source_folder(name: &str) -> bool {
    listed("src lib app internal pkg cmd scripts", name)
}

/// Whether each folder in one of this name is a package of the project.
pub(crate) fn holds_packages(name: &str) -> bool {
    listed("packages apps libs crates modules services plugins tools", name)
}

pub(crate) fn is_source(name: &str) -> bool {
    listed(SOURCES, extension(name)) && !is_leftover_if_ignored(name)
}

pub(crate) fn is_data(name: &str) -> bool {
    listed(DATA, extension(name))
}

/// Databases, uploads and notes, which people keep in ignored folders such as `tmp`.
pub(crate) fn is_personal(name: &str) -> bool {
    listed("db sqlite sqlite3 duckdb md", extension(name)) || listed("uploads notes", name)
}

pub(crate) fn is_leftover(name: &str) -> bool {
    listed(LEFTOVERS, extension(name))
        || listed(LEFTOVER_FILES, name)
        || name.ends_with('~')
        || name.starts_with(".coverage.")
        || is_rotated_log(name)
}

/// `app.log.1`, `app.log.2027-01-03.gz` and the like.
fn is_rotated_log(name: &str) -> bool {
    let is_mark = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_digit()) || listed("old gz bz2 xz zst", part)
    };
    name.rsplit_once(".log.").is_some_and(|(_, rest)| rest.split('.').all(is_mark))
}

/// The name of the file that this one is a backup of. It may be in any case.
pub(crate) fn backed_up(name: &str) -> Option<&str> {
    let (original, end) = name.rsplit_once('.').unwrap_or_default();
    name.strip_suffix('~').or(listed("bak orig", &end.to_lowercase()).then_some(original))
}

pub(crate) fn is_leftover_if_ignored(name: &str) -> bool {
    let is_output = listed(IGNORED_LEFTOVERS, extension(name))
        || [".d.ts", ".pb.go", "_pb2.py", ".generated.", ".gen."]
            .iter()
            .any(|it| name.contains(it));
    is_output && !["local", "config", "note"].iter().any(|word| name.contains(word))
}

/// Whether the bytes start a compiled program: ELF, Mach-O or WebAssembly.
pub(crate) fn is_compiled(start: &[u8]) -> bool {
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm"].iter().any(|it| start == *it)
}

pub(crate) fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
