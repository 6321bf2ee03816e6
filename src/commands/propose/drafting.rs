//! Writing a proposal from flags.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jiff::tz::TimeZone;
use vetogate_authority::proposal::{Edit, EditAction, FOLDER, Incomplete, Proposal};
use vetogate_sys::{Clock, Digest, files};
use vetogate_text::markdown::Markdown;

#[derive(clap::Args)]
pub struct Flags {
    /// Write a proposal for this authority file, given from the project's root, and file it
    #[arg(long, value_name = "PATH", requires = "why")]
    target: Option<String>,
    /// add, change or remove [default: what --was and --becomes imply]
    #[arg(long)]
    action: Option<EditAction>,
    /// The text as it is now. With `--action add`, the text to add after
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    was: Option<String>,
    /// The new text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    becomes: Option<String>,
    /// The reason
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// Where that is known from: a message, a page or a figure
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// Who proposes it [default: the actor]
    #[arg(long, value_name = "NAME", requires = "target")]
    submitted_by: Option<String>,
}

impl Flags {
    pub fn reason(&self) -> String {
        let source = self.source.as_ref().map(|source| format!("Source: {source}"));
        Vec::from_iter(self.why.clone().into_iter().chain(source)).join("\n\n")
    }

    /// It is read back from its page, so that it meets the same checks as one written by hand.
    pub fn proposal(self, actor: &str) -> Result<Proposal> {
        let why = self.reason();
        let action = self.action.unwrap_or(match (&self.was, &self.becomes) {
            (None, _) => EditAction::Add,
            (_, None) => EditAction::Remove,
            _ => EditAction::Change,
        });
        let [was, becomes] = [self.was, self.becomes].map(Option::unwrap_or_default);
        let written = Proposal {
            target: self.target.unwrap_or_default(),
            edit: Edit { action, was, becomes },
            why,
            submitted_by: self.submitted_by.unwrap_or_else(|| actor.to_owned()),
            date: Clock::real().now().to_zoned_datetime(TimeZone::system()).date(),
        };
        let page = Markdown::parse(&written.page()).map_err(Incomplete::from);
        page.and_then(|page| Proposal::read(&page)).map_err(|fault| match fault {
            Incomplete::Malformed(fault) => anyhow!("{}; see --help for the flags", fault.why),
            other => other.into(),
        })
    }
}

/// The name holds a digest of the page, so that proposals never overwrite each other.
pub fn save(root: &Path, proposal: &Proposal) -> Result<PathBuf> {
    let page = proposal.page();
    let stem = Path::new(&proposal.target).file_stem().unwrap_or_default().to_string_lossy();
    let (stem, digest) = (stem.replace(' ', "-"), Digest::of(&page).to_string());
    let name = format!("{FOLDER}/{}-{stem:.40}-{digest:.6}.md", proposal.date);
    let path = root.join(name);
    if fs::symlink_metadata(&path).is_err() {
        files::publish_text(root, &path, &page).context("the request is filed without its page")?;
    }
    Ok(path)
}
