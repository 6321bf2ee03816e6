//! An item as its audience will see it. Every byte comes from the frozen copy, and is checked
//! against the fingerprint in the request.

mod file;
mod mail;
mod pages;

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::{Mutex, PoisonError};

use vetogate_authority::items::{ReleaseRequest, item_folder};
use vetogate_sign::RequestBody;
use vetogate_sys::{FileError, System};

use super::changes::is_page;
use super::manifest::digest_of;
use super::{Frozen, ReleaseError, Result};
use crate::Medium;
use crate::medium::content_type;
use crate::release::sections::{DIFFERENCES, address_in};
pub use file::PreviewFile;

/// The most bytes of audio or video in one response.
const MOST_OF_A_RECORDING: u64 = 8 << 20;
const REMEMBERED: usize = 64;

/// A cache of the audio and video files whose digest has been verified, by digest, inode and change
/// time. A player fetches one file in many ranges.
static CHECKED: Mutex<Vec<(String, u64, i64, i64)>> = Mutex::new(Vec::new());

pub struct Preview<'a> {
    release_request: ReleaseRequest<'a>,
    frozen: Frozen,
}

impl<'a> Preview<'a> {
    /// `None` unless the request is about an item. An error if its copy is not on this machine.
    pub fn of(system: &System, shown: &'a RequestBody) -> Option<Result<Self>> {
        let release_request = ReleaseRequest(shown);
        let (item, fingerprint) = (release_request.item()?, release_request.fingerprint()?);
        let frozen = Frozen::open(&item_folder(system, &shown.project, item), fingerprint);
        let frozen = frozen.ok_or_else(|| ReleaseError::Altered(item.to_owned()));
        Some(frozen.map(|frozen| Self { release_request, frozen }))
    }

    /// The files that can be looked at: those that differ, then the pages, then the rest.
    pub fn files(&self) -> Vec<&str> {
        let differences = self.release_request.section(DIFFERENCES).unwrap_or_default().lines();
        let differing: Vec<_> = differences.filter_map(|it| it.split_once("  ")).collect();
        let names = self.frozen.manifest.files.keys().map(String::as_str);
        let mut names: Vec<_> = names.filter(|name| Medium::of(name) != Medium::Asset).collect();
        names.sort_by_cached_key(|name| {
            let is_same = differing.iter().all(|(_, other)| other.trim_start() != *name);
            (is_same, !is_page(name), *name != "index.html")
        });
        names
    }

    /// The file at `path`, as a web server would find it. Links to the site itself are pointed at
    /// `prefix`. `attachment` names a part of a mail, and `range` the bytes wanted of a recording.
    pub fn serve(
        &self,
        prefix: &str,
        path: &str,
        attachment: Option<&str>,
        range: Option<(u64, Option<u64>)>,
    ) -> Result<Option<PreviewFile>> {
        let folder = path.trim_end_matches('/');
        let index = format!("{folder}/index.html");
        let names = [path, index.trim_start_matches('/'), &format!("{folder}.html")];
        let Some((name, digest)) =
            names.iter().find_map(|name| self.frozen.manifest.files.get_key_value(*name))
        else {
            return Ok(None);
        };
        let medium = Medium::of(name);
        if let (Medium::Audio | Medium::Video, Some(range)) = (medium, range) {
            return self.piece(name, digest, range);
        }
        let bytes = self.frozen.read(name)?;
        let text = || vetogate_text::plain(String::from_utf8_lossy(&bytes).into_owned());
        let links = pages::Links::new(prefix, address_in(self.release_request));
        let bytes = match (medium, attachment) {
            (Medium::Mail, Some(id)) => return Ok(mail::attachment(&bytes, id)),
            (Medium::Mail, None) => links.in_html(&mail::page(&bytes)).into(),
            (Medium::Markdown, _) => links.in_html(&pages::markdown(&text())).into(),
            (Medium::Html, _) => links.in_html(&text()).into(),
            (Medium::Prose | Medium::Plain, _) => pages::plain(&text()).into(),
            _ if name.ends_with(".css") => links.in_css(&text()).into(),
            _ => bytes,
        };
        Ok(Some(PreviewFile { content_type: content_type(name).to_owned(), bytes, piece: None }))
    }

    fn piece(
        &self,
        name: &str,
        digest: &str,
        range: (u64, Option<u64>),
    ) -> Result<Option<PreviewFile>> {
        let path = self.frozen.file(name);
        let failed = FileError::on("read", &path);
        let file = File::open(&path).map_err(&failed)?;
        let about = file.metadata().map_err(&failed)?;
        let state = (digest.to_owned(), about.ino(), about.ctime(), about.ctime_nsec());
        let checked = || CHECKED.lock().unwrap_or_else(PoisonError::into_inner);
        if !checked().contains(&state) {
            if digest_of(&file, io::sink()).map_err(&failed)? != digest {
                return Err(ReleaseError::Altered(name.to_owned()));
            }
            let mut checked = checked();
            checked.insert(0, state);
            checked.truncate(REMEMBERED);
        }
        let (first, last) = range;
        let end = last.map_or(u64::MAX, |last| last.saturating_add(1)).min(about.len());
        let Some(length) = end.checked_sub(first).filter(|it| *it > 0) else { return Ok(None) };
        let mut bytes = vec![0; length.min(MOST_OF_A_RECORDING) as usize];
        file.read_exact_at(&mut bytes, first).map_err(&failed)?;
        let content_type = content_type(name).to_owned();
        Ok(Some(PreviewFile { content_type, bytes, piece: Some((first, about.len())) }))
    }
}
