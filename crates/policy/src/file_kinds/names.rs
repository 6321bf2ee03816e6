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
const OUTPUTS: &str = "dist build _build .build target out obj coverage vendor venv pods _site \
    zig-out storybook-static playwright-report test-results";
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

pub(crate) fn is_output_folder(name: &str) -> bool {
    listed(OUTPUTS, name)
        || ["build-", "build_", "cmake-build-", "dist-", "bazel-"]
            .iter()
            .any(|it| name.starts_with(it))
        || ["venv", ".dsym"].iter().any(|end| name.ends_with(end))
}

pub(crate) fn is_output_folder_if_ignored(name: &str) -> bool {
    listed(IGNORED_OUTPUTS, name) || name.ends_with("cache")
}

pub(crate) fn is_source_folder(name: &str) -> bool {
    listed("src lib app internal pkg cmd scripts", name)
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
        || name.contains(".log.")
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
