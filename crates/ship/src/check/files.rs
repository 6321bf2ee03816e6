//! The files of a site, and which of them a server would answer a path with.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Check, SiteFault};

/// Text is read whole, so more than this is refused.
pub(super) const MOST_TEXT: u64 = 64_000_000;
const INDEXES: [&str; 2] = ["index.html", "index.htm"];
const REPOSITORIES: [&str; 4] = [".git", ".hg", ".svn", ".jj"];
const STRAY_NAMES: [&str; 6] =
    [".ds_store", "thumbs.db", "vetogate.toml", ".bash_history", "npm-debug.log", "nohup.out"];
const STRAY_ENDINGS: [&str; 10] =
    ["~", ".bak", ".orig", ".rej", ".swp", ".swo", "dump.sql", "backup.sql", ".sql.gz", ".dump"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ContentType {
    Page,
    Style,
    Script,
    Image,
    Other,
}

pub(super) struct SiteFile {
    pub id: usize,
    /// From the site's top, with no slash before it.
    pub path: String,
    pub kind: ContentType,
}

pub(super) struct SiteFiles {
    /// With links followed.
    pub folder: PathBuf,
    all: Vec<SiteFile>,
    by_path: HashMap<String, usize>,
    /// Built on the first broken address, to tell a wrong letter case from a missing file.
    by_lower_path: OnceLock<HashMap<String, usize>>,
}

impl SiteFile {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn extension(&self) -> String {
        self.name().rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase()).unwrap_or_default()
    }

    fn new(id: usize, path: String) -> Self {
        let mut file = Self { id, path, kind: ContentType::Other };
        file.kind = match file.extension().as_str() {
            "html" | "htm" | "xhtml" => ContentType::Page,
            "css" => ContentType::Style,
            "js" | "mjs" => ContentType::Script,
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "svg" | "ico" | "bmp" | "tif"
            | "tiff" | "heic" => ContentType::Image,
            _ => ContentType::Other,
        };
        file
    }
}

impl SiteFiles {
    /// What cannot be served as a file is added to `faults`.
    pub fn list(folder: &Path, faults: &mut Vec<SiteFault>) -> io::Result<Self> {
        let folder = folder.canonicalize()?;
        let mut paths = Vec::new();
        let mut waiting = vec![(String::new(), false)];
        while let Some((parent, is_linked)) = waiting.pop() {
            for entry in fs::read_dir(folder.join(&parent))? {
                let entry = entry?;
                let name = entry.file_name();
                let path = format!("{parent}{}", name.to_string_lossy());
                if REPOSITORIES.iter().any(|it| name == *it) {
                    faults.push(SiteFault::new(
                        Check::StrayFile,
                        &path,
                        "is a repository's history",
                    ));
                    continue;
                }
                let own = entry.file_type()?;
                let kind =
                    if own.is_symlink() { followed(&entry.path(), &folder) } else { Ok(own) };
                let mut refuse =
                    |problem| faults.push(SiteFault::new(Check::Symlink, &path, problem));
                match kind {
                    Ok(kind) if kind.is_file() => paths.push(path),
                    Ok(kind) if !kind.is_dir() => refuse("is neither a file nor a folder"),
                    // One link to a folder, such as `latest`, is common. More can make a loop.
                    Ok(_) if is_linked && own.is_symlink() => refuse("is a link within a link"),
                    Ok(_) => waiting.push((path + "/", is_linked || own.is_symlink())),
                    Err(problem) => refuse(problem),
                }
            }
        }
        paths.sort_unstable();
        let by_path = paths.iter().cloned().zip(0..).collect();
        let all = paths.into_iter().enumerate().map(|(id, path)| SiteFile::new(id, path)).collect();
        Ok(Self { folder, all, by_path, by_lower_path: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn as_slice(&self) -> &[SiteFile] {
        &self.all
    }

    pub fn iter(&self) -> impl Iterator<Item = &SiteFile> {
        self.all.iter()
    }

    pub fn get(&self, id: usize) -> Option<&SiteFile> {
        self.all.get(id)
    }

    pub fn serving(&self, path: &str) -> Option<&SiteFile> {
        self.get(serving(&self.by_path, path)?)
    }

    pub fn serving_in_any_case(&self, path: &str) -> Option<&SiteFile> {
        let lower = || self.iter().map(|file| (file.path.to_lowercase(), file.id)).collect();
        self.get(serving(self.by_lower_path.get_or_init(lower), &path.to_lowercase())?)
    }

    /// Reads a file that is needed before the workers start. If it is unreadable, they report that.
    pub fn text(&self, path: &str) -> Option<String> {
        let file = fs::File::open(self.folder.join(&self.serving(path)?.path)).ok()?;
        let mut bytes = Vec::new();
        file.take(MOST_TEXT).read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    pub fn faults_of_names(&self, is_secret: &dyn Fn(&Path, &str) -> bool) -> Vec<SiteFault> {
        let mut faults = Vec::new();
        if self.serving("").is_none() {
            faults.push(SiteFault::new(Check::HomePage, "", "the folder has no index.html"));
        }
        for file in
            self.iter().filter(|file| !matches!(file.kind, ContentType::Page | ContentType::Image))
        {
            let name = file.name().to_lowercase();
            let lower = format!("/{}", file.path.to_lowercase());
            if is_secret(&self.folder.join(&file.path), &lower) {
                faults.push(SiteFault::new(Check::SecretFile, &file.path, "is a file for secrets"));
            } else if STRAY_NAMES.contains(&name.as_str())
                || STRAY_ENDINGS.iter().any(|ending| name.ends_with(ending))
            {
                faults.push(SiteFault::new(
                    Check::StrayFile,
                    &file.path,
                    "is not meant for visitors",
                ));
            }
        }
        faults
    }
}

fn followed(link: &Path, folder: &Path) -> Result<fs::FileType, &'static str> {
    let target = link.canonicalize().map_err(|_| "is a link to nothing")?;
    if !target.starts_with(folder) {
        return Err("is a link that leads out of the site");
    }
    Ok(target.metadata().map_err(|_| "is a link to nothing")?.file_type())
}

/// Static hosts answer `a/` with `a/index.html`, and `a` with `a`, `a/index.html` or `a.html`.
fn serving(by_path: &HashMap<String, usize>, path: &str) -> Option<usize> {
    let with = |middle: &str, end: &str| by_path.get(&[path, middle, end].concat()).copied();
    let index = |slash| INDEXES.iter().find_map(|name| with(slash, name));
    if path.is_empty() || path.ends_with('/') {
        return index("");
    }
    by_path.get(path).copied().or_else(|| index("/")).or_else(|| with("", ".html"))
}
