use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use vetogate_authority::DISCLOSED_TEXT;
use vetogate_effects::{Action, Call, Content, MAX_TEXT_BYTES};
use vetogate_gate::{DiskFacts, Purpose, evaluate};
use vetogate_requests::{Filing, section};
use vetogate_ship::private::redact;
use vetogate_ship::review::CONFINER_VARIABLE;
use vetogate_sign::{Kind, RequestState};
use vetogate_sys::files::{self, resolved};
use vetogate_text::{escape, plain};

use crate::filing::{self, FilingFlags};
use crate::setup::current_folder;
use crate::shipping::disclosure;
use crate::terminal::{Exit, print_json};

/// Make a redacted copy of a private file, and release it once a person has approved it
///
/// The copy is kept beside the file, where it can be edited. Nothing of either is printed.
#[derive(clap::Args)]
pub struct Args {
    /// A text file in the private tier
    file: PathBuf,
    /// Where the approved copy goes [default: sanitized/NAME in the project]
    #[arg(long, value_name = "PATH")]
    to: Option<PathBuf>,
    /// Take out this name or phrase too; may be repeated
    #[arg(long, value_name = "WORDS")]
    redact: Vec<String>,
    /// Start again from the file, and replace the copy with any edits in it
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (root, here) = (filing.root()?, current_folder()?);
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let is_private = |path: &Path| filing.project.policy.is_private(&inside(path), false);
    let name = args.file.file_name().context("name a file")?;
    // The tier may be a link to a folder elsewhere, and then only the path as given is in it.
    let given = here.join(&args.file);
    let source = [resolved(&given), given]
        .into_iter()
        .find(|it| it.starts_with(root) && !it.iter().any(|part| part == "..") && is_private(it));
    let source = source
        .with_context(|| format!("{} is not in the project's private tier", args.file.display()))?;
    // An agent may add files to the tier, and a link there could lead to any file at all.
    let is_planted = |path: &Path| {
        path.is_symlink()
            && filing.project.policy.is_private(&inside(path.parent().unwrap_or(path)), true)
    };
    let copy = copy_of(&source);
    if let Some(link) = source.ancestors().chain([copy.as_path()]).find(|it| is_planted(it)) {
        bail!("{} is a link: name a file that is itself in the private tier", link.display());
    }
    let to = resolved(
        &args.to.as_ref().map_or_else(|| root.join("sanitized").join(name), |to| here.join(to)),
    );
    ensure!(
        to.starts_with(root) && !is_private(&to),
        "--to takes a path in the project, outside the private tier"
    );
    ensure_writable(&filing, &to)?;

    // Where the tier is single files, there is no room for the copy, and only the request holds it.
    let copy = Some(copy).filter(|copy| is_private(copy));
    let redacted = match args.redacted(&source, copy.as_deref()) {
        Err(error) if env::var_os(CONFINER_VARIABLE).is_some() && error.is::<io::Error>() => {
            bail!(
                "{error:#}. A sandbox that cannot read and write the tier cannot do this: run it outside"
            )
        }
        redacted => redacted?,
    };
    let is_there =
        files::if_present(files::read(&to, usize::MAX))?.map(|it| it == redacted.as_bytes());
    let [from, goes_to] = [&source, &to].map(|path| inside(path).to_string_lossy().into_owned());
    ensure!(
        is_there != Some(false),
        "{goes_to} exists, and is not this copy: name another place with --to"
    );

    let consequence = format!("releases a redacted copy of the private file {from} as {goes_to}");
    let sections = vec![section(DISCLOSED_TEXT, redacted.as_str())];
    let shown = filing.document(Kind::Disclosure, &args.filing.actor, &consequence, sections);
    let filed = args.filing.file(&filing, &shown)?;
    if let Some((_, proof)) =
        filed.decided.as_ref().filter(|_| filed.state == RequestState::Approved)
    {
        disclosure::release(&filing, &shown, proof, is_there.is_none().then_some(to.as_path()))?;
    }
    let copy = copy.map(|copy| inside(&copy).to_string_lossy().into_owned());
    if args.filing.json {
        let mut report = filing::json_of(&filed);
        let more = [
            ("copy", json!(copy)),
            ("released", json!((filed.state == RequestState::Approved).then_some(goes_to))),
        ];
        report
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.extend(more.clone().map(|(key, value)| (key.to_owned(), value))));
        print_json(&report)?;
        return Ok(filing::exit_for(filed.state));
    }
    let exit = filing::report(&filed, false)?;
    match copy {
        _ if filed.state == RequestState::Approved => outln!("Released as {}.", escape(&goes_to))?,
        Some(copy) => outln!("The copy is {}. An edit to it makes a new request.", escape(&copy))?,
        None => {}
    }
    Ok(exit)
}

impl Args {
    /// An earlier copy is taken further, so that edits to it are kept.
    fn redacted(&self, source: &Path, copy: Option<&Path>) -> Result<String> {
        let earlier = copy.filter(|copy| !self.fresh && copy.exists());
        let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        if let Some(copy) = earlier {
            ensure!(
                changed(copy) >= changed(source),
                "the file has changed since {} was made: add --fresh to make that again",
                copy.display()
            );
        }
        let redacted = redact(&text_of(earlier.unwrap_or(source))?, &self.redact)?;
        if let Some(copy) = copy {
            files::replace(copy, redacted.as_bytes(), files::Keep::Durably)
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        Ok(redacted)
    }
}

fn text_of(path: &Path) -> Result<String> {
    let name = path.display();
    let bytes =
        files::read(path, MAX_TEXT_BYTES + 1).with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= MAX_TEXT_BYTES,
        "{name} is over 1 MiB, which is more than a person can check"
    );
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = plain(text.with_context(|| format!("{name} is not UTF-8 text"))?);
    ensure!(!text.trim().is_empty(), "{name} is empty");
    Ok(text)
}

/// `notes.md` gives `notes.sanitized.md`.
fn copy_of(source: &Path) -> PathBuf {
    source.with_extension("sanitized").with_added_extension(source.extension().unwrap_or_default())
}

/// This command must not be a way to write what the policy protects.
fn ensure_writable(filing: &Filing, to: &Path) -> Result<()> {
    let action =
        Action::Write { path: to.to_string_lossy().into_owned(), content: Content::Appended(None) };
    let call = Call { tool: "Write".to_owned(), cwd: filing.root()?.to_owned(), action };
    let ruling = evaluate(&call, None, &DiskFacts::new(&filing.system, None), Purpose::Explain)?;
    match ruling.judgement.findings.iter().find(|it| !it.rule.starts_with("agent.")) {
        Some(finding) => bail!("that {}: name another place with --to", finding.what),
        None => Ok(()),
    }
}
