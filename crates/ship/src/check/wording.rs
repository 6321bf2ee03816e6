//! What must not be said: secrets, blocked claims, private passages, placeholders and local addresses.

use std::path::Path;

use regex::Regex;
use vetogate_policy::Policy;
use vetogate_policy::claims::{Ledger, placeholders};

use super::files::ContentType;
use super::page::prose::Prose;
use super::secrets::Secrets;
use super::visit::Visit;
use super::{Check, CheckError};
use crate::review::load_ledger;

const ADDRESS: &str = r#"https?://[!#-&*-;=?-\[\]_a-z~]+"#;
/// A local address with a port, in quotes. Libraries use a bare `http://localhost` as a dummy base.
const LOCAL_IN_SCRIPT: &str =
    r#"["'`]((?:https?|wss?)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0):[0-9]+[!#-&(-_a-~]*)"#;
const REQUESTS: [&str; 5] = ["fetch(", "WebSocket(", "EventSource(", ".get(", ".post("];
/// A longer line of script is minified, and most likely a library's.
const WRITTEN_LINE: usize = 200;

pub(super) struct Wording {
    ledger: Ledger,
    secrets: Secrets,
    address: Regex,
    local_in_script: Regex,
}

impl Wording {
    pub fn load(policy: &Policy, root: &Path) -> Result<Self, CheckError> {
        let load = || -> Result<Self, Box<dyn std::error::Error>> {
            Ok(Self {
                ledger: load_ledger(policy, root)?,
                secrets: Secrets::new()?,
                address: Regex::new(ADDRESS)?,
                local_in_script: Regex::new(LOCAL_IN_SCRIPT)?,
            })
        };
        load().map_err(|error| CheckError::Preparing(error.to_string()))
    }

    /// What may be nowhere in a file, seen or unseen.
    pub fn check_file(&self, visit: &mut Visit<'_>) {
        for (at, kind) in self.secrets.find(visit.text) {
            visit.refuse(Check::Secret, at, format!("holds {kind}"));
        }
        if visit.file.kind != ContentType::Page {
            let text = visit.text;
            check_private(visit, text, |at| at);
        }
        if !self.ledger.blocks_nothing() && visit.file.kind != ContentType::Style {
            for found in self.ledger.find_blocked(visit.text) {
                visit.refuse(Check::BlockedClaim, found.span.start, found.entry.to_string());
            }
        }
    }

    pub fn check_prose(&self, visit: &mut Visit<'_>, prose: &Prose) {
        for span in placeholders(&prose.text) {
            let (at, words) = (prose.source(span.start), prose.text.get(span).unwrap_or_default());
            visit.refuse_address(Check::Placeholder, at, words, "is a placeholder");
        }
        for start in memchr::memmem::find_iter(prose.text.as_bytes(), "<<<<<<< ") {
            visit.refuse(Check::Placeholder, prose.source(start), "holds a merge conflict");
        }
        for found in self.address.find_iter(&prose.text) {
            let address = found.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?']);
            visit.refuse_if_local(prose.source(found.start()), address);
        }
    }

    /// `start` is where the script begins in the file.
    pub fn check_script(&self, visit: &mut Visit<'_>, script: &str, start: usize) {
        for found in self.local_in_script.captures_iter(script).filter_map(|it| it.get(1)) {
            let from = script.floor_char_boundary(found.start().saturating_sub(WRITTEN_LINE));
            let before = script.get(from..found.start() - 1).unwrap_or_default();
            let line = before.rsplit_once('\n').map(|it| it.1).or((from == 0).then_some(before));
            let is_live = |line: &str| !line.trim_start().starts_with(['/', '*']);
            if line.map_or_else(|| REQUESTS.iter().any(|it| before.ends_with(it)), is_live) {
                visit.refuse_if_local(start + found.start(), found.as_str());
            }
        }
    }
}

/// `source` turns an offset in `text` into one in the file.
pub(super) fn check_private(visit: &mut Visit<'_>, text: &str, source: impl Fn(usize) -> usize) {
    for copied in visit.site.private.find(text) {
        let problem = format!("holds a passage of the private file {}", copied.source);
        visit.refuse(Check::PrivateFile, source(copied.span.start), problem);
    }
}
