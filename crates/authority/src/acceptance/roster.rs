//! Changing the list of signers, in the accepted copy and in the file.

use std::fs;

use toml_edit::{Array, DocumentMut, Item, Table, value};
use vetogate_policy::{Kind, Policy, PolicyScope, Signer};
use vetogate_sign::{PublicKey, RequestBody};
use vetogate_sys::files::{self, if_present};
use vetogate_sys::{FileError, POLICY_FILE, System};
use vetogate_text::plain;

use super::{AcceptError, AcceptTarget, Acceptance};
use crate::{BrokenFile, PolicyChain, Sources};

#[derive(Debug)]
pub enum Enrolment {
    /// There was no signer, so this one is trusted on first use.
    Done,
    /// The request that an existing signer has to approve.
    Needs(Box<RequestBody>),
}

/// Adds a signer to the policy of `scope`. The caller must have checked that a person is present,
/// and that no agent can use the key.
pub fn enrol(
    system: &System,
    scope: AcceptTarget<'_>,
    signer: Signer,
    actor: &str,
) -> Result<Enrolment, AcceptError> {
    let owner = if scope == AcceptTarget::User { PolicyScope::User } else { PolicyScope::Project };
    let acceptance = Acceptance::of_signers(system, scope, owner, |signers| signers.push(signer))?;
    if acceptance.has_signers() {
        return Ok(Enrolment::Needs(Box::new(acceptance.next_step(actor)?.shown)));
    }
    acceptance.accept_on_trust(actor, None).map(|()| Enrolment::Done)
}

impl Acceptance {
    /// A change to the owner's signers. Unaccepted loosenings in the files are left out.
    pub fn of_signers(
        system: &System,
        scope: AcceptTarget<'_>,
        owner: PolicyScope,
        change: impl FnOnce(&mut Vec<Signer>),
    ) -> Result<Self, AcceptError> {
        let accepted = Self::unchanged(system, scope)?;
        if !accepted.is_settled() && accepted.moved_from.is_none() {
            return Err(AcceptError::NotAccepted);
        }
        if owner == PolicyScope::Project && accepted.offered().is_some() {
            let why = "this project has signers that this machine does not trust yet: run `vetogate policy accept` first";
            return Err(AcceptError::Signers(why.to_owned()));
        }
        let base = &accepted.base.sources;
        let is_free = |files: &Sources| {
            accepted.changes_from(base, files).is_ok_and(|changes| changes.loosens.is_empty())
        };
        let files = Sources::read(system, accepted.root.as_deref());
        let files = files.ok().map(|files| base.with(owner, &files.files(owner)));
        let mut sources = files.filter(is_free).unwrap_or_else(|| base.clone());

        let before = accepted.in_force.signers_of(owner);
        let mut after = before.to_vec();
        change(&mut after);
        check(&after)?;
        let text = sources.policy_of(owner);
        *text = Some(
            edited(text.as_deref().unwrap_or(""), before, &after).map_err(AcceptError::Signers)?,
        );
        accepted.proposing(sources)
    }

    /// Refuses a list of signers that would lock everyone out.
    pub fn check_signers(&self) -> Result<(), AcceptError> {
        let owners = [PolicyScope::Project, PolicyScope::User].into_iter();
        owners.map(|owner| self.current.policy.signers_of(owner)).try_for_each(check)
    }

    pub(super) fn has_signers_of(&self, chain: &PolicyChain) -> bool {
        let policy = chain.head().and_then(|head| head.version.policy()).unwrap_or_default();
        policy.signers_of(PolicyScope::Project)
            == self.current.policy.signers_of(PolicyScope::Project)
    }

    /// Writes the accepted change of signers to the policy files, and keeps their other edits.
    pub(super) fn update_files(&self) -> Result<(), AcceptError> {
        let project = self.root.as_ref().map(|root| (PolicyScope::Project, root.join(POLICY_FILE)));
        for (owner, path) in
            project.into_iter().chain([(PolicyScope::User, self.slot.system.user_policy())])
        {
            let [before, after] =
                [&self.in_force, &self.current.policy].map(|it| Policy::signers_of(it, owner));
            if before == after {
                continue;
            }
            let text =
                if_present(fs::read_to_string(&path)).map_err(FileError::on("read", &path))?;
            let text = text.unwrap_or_default();
            let plain = plain(text.clone());
            let new = edited(&plain, before, after)
                .map_err(|problem| BrokenFile { file: path.clone(), problem })?;
            if new != plain {
                let new = if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
                let write = files::rewrite(&files::resolved(&path), &new, None);
                write.map_err(FileError::on("write", &path))?;
            }
        }
        Ok(())
    }
}

fn check(signers: &[Signer]) -> Result<(), AcceptError> {
    let mut keys: Vec<(PublicKey, &str)> = Vec::new();
    for Signer { name, key, .. } in signers {
        let key =
            key.parse().map_err(|why| AcceptError::Signers(format!("the key of {name}: {why}")))?;
        if let Some((_, holder)) = keys.iter().find(|(other, _)| *other == key) {
            return Err(AcceptError::Signers(format!("this key is already listed, for {holder}")));
        }
        keys.push((key, name));
    }
    if !signers.is_empty() && !signers.iter().any(|it| it.may_sign(Kind::Policy)) {
        let why = "no signer could sign a later change: one of them needs the kind `policy`";
        return Err(AcceptError::Signers(why.to_owned()));
    }
    Ok(())
}

/// `text` without the signers that have gone and with those that are new, comments kept.
fn edited(text: &str, before: &[Signer], after: &[Signer]) -> Result<String, String> {
    let listed = Policy::parse(None, Some(text)).map_err(|error| error.to_string())?;
    let listed = listed.signers_of(PolicyScope::Project);
    let goes = |signer: &Signer| before.contains(signer) && !after.contains(signer);
    let stays = |key: &str| listed.iter().any(|it| it.key == key && !goes(it));
    let mut text = without(text, listed.iter().map(goes).collect()).map_err(|it| it.to_string())?;
    // Appended as text: a table added to the document would go above its closing comments.
    for signer in after.iter().filter(|it| !before.contains(it) && !stays(&it.key)) {
        let mut table = Table::new();
        table.insert("name", value(&signer.name));
        table.insert("key", value(&signer.key));
        if !signer.kinds.is_empty() {
            table.insert(
                "kinds",
                value(Array::from_iter(signer.kinds.iter().map(ToString::to_string))),
            );
        }
        text = format!("{}\n\n[[signer]]\n{table}", text.trim_end()).trim_start().to_owned();
    }
    Ok(text)
}

/// `goes` says for each signer in the text whether to take it out.
fn without(text: &str, goes: Vec<bool>) -> Result<String, toml_edit::TomlError> {
    let mut document: DocumentMut = text.parse()?;
    let Some(item) = document.get_mut("signer") else { return Ok(text.to_owned()) };
    let mut tables = std::mem::take(item).into_array_of_tables().unwrap_or_default();
    let (mut goes, mut comments) = (goes.into_iter(), String::new());
    tables.retain(|table| {
        let goes = goes.next() == Some(true);
        // A comment above the table may be about something else, so it is kept.
        let above = table.decor().prefix().and_then(|it| it.as_str()).unwrap_or("");
        if goes && !above.trim().is_empty() {
            comments += &format!("{}\n", above.trim_end());
        }
        !goes
    });
    *item = Item::ArrayOfTables(tables);
    if let Some(mut key) = document.key_mut("signer") {
        key.fmt();
    }
    Ok(document.to_string() + &comments)
}
