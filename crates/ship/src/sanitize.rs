//! Making a redacted copy of a private file, and releasing it once a person has approved it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, io};

use vetogate_authority::{DISCLOSED_TEXT, Disclosure, Permit, RequestStatus, StateError};
use vetogate_effects::{Call, Content, MAX_TEXT_BYTES, ToolInput};
use vetogate_gate::{CallFacts, Purpose, evaluate};
use vetogate_requests::{Filing, section};
use vetogate_sign::{Kind, RequestBody, RequestState};
use vetogate_sys::FileError;
use vetogate_sys::files::{self, resolved};
use vetogate_text::plain;

use crate::private::redact;
use crate::review::CONFINER_VARIABLE;

type Result<T, E = SanitizeError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum SanitizeError {
    #[error("name a file")]
    NoFile,
    #[error("{} is not in the project's private tier", .0.display())]
    NotPrivate(PathBuf),
    #[error("{} is a link: name a file that is itself in the private tier", .0.display())]
    Link(PathBuf),
    #[error("--to takes a path in the project, outside the private tier")]
    BadDestination,
    #[error("that {0}: name another place with --to")]
    ProtectedDestination(String),
    #[error("{0} exists, and is not this copy: name another place with --to")]
    DestinationExists(String),
    #[error("the file has changed since {} was made: add --fresh to make that again", .0.display())]
    StaleCopy(PathBuf),
    #[error("{} is over 1 MiB, which is more than a person can check", .0.display())]
    TooLarge(PathBuf),
    #[error("{} is not UTF-8 text", .0.display())]
    NotText(PathBuf),
    #[error("{} is empty", .0.display())]
    Empty(PathBuf),
    #[error("{0}. A sandbox that cannot read and write the tier cannot do this: run it outside")]
    InSandbox(FileError),
    #[error("the approval has expired or was taken back: run this again")]
    NotInForce,
    #[error(transparent)]
    Pattern(#[from] regex_lite::Error),
    #[error(transparent)]
    Requests(#[from] vetogate_requests::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Paths start at `folder`.
pub struct Redaction<'a> {
    pub folder: &'a Path,
    pub file: &'a Path,
    /// `None` is `sanitized/NAME` in the project.
    pub to: Option<&'a Path>,
    /// Names and phrases to take out, besides those that are always taken out.
    pub phrases: &'a [String],
    /// Starts again from the file, and drops any edits to the earlier copy.
    pub fresh: bool,
}

/// Paths start at the project's root.
pub struct RedactedCopy {
    /// The request to release it, which is not filed yet.
    pub request: RequestBody,
    /// Where it can be edited. `None` where the tier is single files, and has no room for it.
    pub editable: Option<String>,
    pub destination: String,
    /// The file to write, unless that holds the copy already.
    unwritten: Option<PathBuf>,
}

impl Redaction<'_> {
    pub fn make(&self, filing: &Filing, actor: &str) -> Result<RedactedCopy> {
        let root = filing.root()?;
        let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let is_private =
            |path: &Path, is_folder| filing.project.policy.is_private(&inside(path), is_folder);
        let name = self.file.file_name().ok_or(SanitizeError::NoFile)?;
        // The tier may be a link to a folder elsewhere, and then only the path as given is in it.
        let given = self.folder.join(self.file);
        let source = [resolved(&given), given].into_iter().find(|it| {
            it.starts_with(root) && !it.iter().any(|part| part == "..") && is_private(it, false)
        });
        let source = source.ok_or_else(|| SanitizeError::NotPrivate(self.file.to_owned()))?;
        // An agent may add files to the tier, and a link there could lead to any file at all.
        let is_link_in_tier =
            |path: &&Path| path.is_symlink() && is_private(path.parent().unwrap_or(path), true);
        let copy = copy_of(&source);
        if let Some(link) = source.ancestors().chain([copy.as_path()]).find(is_link_in_tier) {
            return Err(SanitizeError::Link(link.to_owned()));
        }
        let to =
            self.to.map_or_else(|| root.join("sanitized").join(name), |to| self.folder.join(to));
        let to = resolved(&to);
        if !to.starts_with(root) || is_private(&to, false) {
            return Err(SanitizeError::BadDestination);
        }
        ensure_writable(filing, &to)?;

        let copy = Some(copy).filter(|copy| is_private(copy, false));
        let text = match self.redacted(&source, copy.as_deref()) {
            Err(SanitizeError::File(error)) if env::var_os(CONFINER_VARIABLE).is_some() => {
                return Err(SanitizeError::InSandbox(error));
            }
            text => text?,
        };
        let named = |path: &Path| inside(path).to_string_lossy().into_owned();
        let (from, destination) = (named(&source), named(&to));
        let present = files::if_present(files::read(&to, usize::MAX))?;
        if present.as_ref().is_some_and(|bytes| bytes != text.as_bytes()) {
            return Err(SanitizeError::DestinationExists(destination));
        }
        let consequence =
            format!("releases a redacted copy of the private file {from} as {destination}");
        let sections = vec![section(DISCLOSED_TEXT, text)];
        Ok(RedactedCopy {
            request: filing.document(Kind::Disclosure, actor, &consequence, sections),
            editable: copy.as_deref().map(named),
            destination,
            unwritten: present.is_none().then_some(to),
        })
    }

    /// Starts from the earlier copy if there is one, so that edits to it are kept.
    fn redacted(&self, source: &Path, copy: Option<&Path>) -> Result<String> {
        let earlier = copy.filter(|copy| !self.fresh && copy.exists());
        let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        if let Some(copy) = earlier.filter(|copy| changed(copy) < changed(source)) {
            return Err(SanitizeError::StaleCopy(copy.to_owned()));
        }
        let redacted = redact(&text_of(earlier.unwrap_or(source))?, self.phrases)?;
        if let Some(copy) = copy {
            files::replace(copy, redacted.as_bytes(), files::Keep::Durably)
                .map_err(FileError::on("write", copy))?;
        }
        Ok(redacted)
    }
}

impl RedactedCopy {
    /// Writes the text to its destination if `filed` is an approval, and says whether it did.
    pub fn release(&self, filing: &Filing, filed: &RequestStatus) -> Result<bool> {
        let (RequestState::Approved, Some((_, proof))) = (filed.state, &filed.decided) else {
            return Ok(false);
        };
        let permit = filing.authority()?.permit_disclosure(&self.request, proof)?;
        let permit = permit.ok_or(SanitizeError::NotInForce)?;
        if let Some(to) = &self.unwritten {
            write_new(to, &permit).map_err(FileError::on("write", to))?;
        }
        Ok(true)
    }
}

fn write_new(to: &Path, permit: &Permit<Disclosure>) -> io::Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    let written = File::create_new(to)?.write_all(permit.text.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(to)))
}

fn text_of(path: &Path) -> Result<String> {
    let bytes = files::read(path, MAX_TEXT_BYTES + 1).map_err(FileError::on("read", path))?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(SanitizeError::TooLarge(path.to_owned()));
    }
    match String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).map(plain) {
        None => Err(SanitizeError::NotText(path.to_owned())),
        Some(text) if text.trim().is_empty() => Err(SanitizeError::Empty(path.to_owned())),
        Some(text) => Ok(text),
    }
}

/// `notes.md` gives `notes.sanitized.md`.
fn copy_of(source: &Path) -> PathBuf {
    source.with_extension("sanitized").with_added_extension(source.extension().unwrap_or_default())
}

/// This command must not be a way to write what the policy protects.
fn ensure_writable(filing: &Filing, to: &Path) -> Result<()> {
    let tool_input = ToolInput::Write {
        path: to.to_string_lossy().into_owned(),
        content: Content::Appended(None),
    };
    let call = Call { tool: "Write".to_owned(), cwd: filing.root()?.to_owned(), tool_input };
    let evaluated = evaluate(&call, None, &CallFacts::new(&filing.system, None), Purpose::Explain)?;
    match evaluated.judgement.findings.iter().find(|it| !it.rule.starts_with("agent.")) {
        Some(finding) => Err(SanitizeError::ProtectedDestination(finding.what.clone())),
        None => Ok(()),
    }
}
