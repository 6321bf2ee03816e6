//! Reading one file, and handing it to the checks of its kind.

use std::fs;
use std::io::{self, Read};

use vetogate_text::{SNIFFED_BYTES, looks_binary};

use super::files::{ContentType, MOST_TEXT, SiteFile};
use super::site::Site;
use super::visit::{Visit, WorkerResults};
use super::{Check, SiteFault, css, listings, page, wording};

pub(super) fn check(
    site: &Site<'_>,
    file: &SiteFile,
    results: &mut WorkerResults,
    bytes: &mut Vec<u8>,
) {
    let mut refuse =
        |check, problem| results.faults.push(SiteFault::new(check, &file.path, problem));
    let (size, is_text) = match read(site, file, bytes) {
        Ok(read) => read,
        Err(error) => return refuse(Check::Symlink, format!("cannot be read: {error}")),
    };
    let check = match file.kind {
        ContentType::Page => Check::PageSize,
        ContentType::Image => Check::ImageSize,
        ContentType::Style | ContentType::Script => Check::CodeSize,
        ContentType::Other => Check::FileSize,
    };
    let budget = site.policy.size_budget(check);
    if size > budget {
        refuse(check, format!("is {}, over the budget of {}", amount(size), amount(budget)));
    }
    if is_text && size > MOST_TEXT {
        let problem = format!("has over {} of text, too much to search", amount(MOST_TEXT));
        return refuse(Check::Secret, problem);
    }
    if let Some(source) = site.private.copy_of(bytes) {
        return refuse(Check::PrivateFile, format!("is a copy of the private file {source}"));
    }
    if !is_text {
        return;
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut visit = Visit::new(site, file, &text, results);
    match file.kind {
        ContentType::Page => page::check(&mut visit),
        ContentType::Style => css::check(&mut visit, &text, 0),
        ContentType::Script => wording::check_script(&mut visit, &text, 0),
        ContentType::Image => {}
        ContentType::Other => listings::check(&mut visit),
    }
    wording::check_file(&mut visit);
}

/// The file's size, and whether it is text. Other data is read to its end only to be compared.
fn read(site: &Site<'_>, file: &SiteFile, bytes: &mut Vec<u8>) -> io::Result<(u64, bool)> {
    let opened = fs::File::open(site.files.folder.join(&file.path))?;
    let size = opened.metadata()?.len();
    bytes.clear();
    let is_text = matches!(file.kind, ContentType::Page | ContentType::Style | ContentType::Script)
        || {
            (&opened).take(SNIFFED_BYTES as u64).read_to_end(bytes)?;
            encoding_rs::Encoding::for_bom(bytes).is_some()
                || (!looks_binary(bytes) && !bytes.starts_with(b"%PDF"))
        };
    if (is_text && size <= MOST_TEXT) || site.private.may_be_copy(size) {
        let start = bytes.len();
        bytes.resize(start.max(size as usize), 0);
        (&opened).read_exact(bytes.get_mut(start..).unwrap_or_default())?;
    }
    Ok((size, is_text))
}

fn amount(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
