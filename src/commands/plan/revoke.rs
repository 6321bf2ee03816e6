use anyhow::{Result, ensure};
use vetogate_authority::decisions::Record;
use vetogate_authority::{Authority, DecisionSource, ProjectPolicy};
use vetogate_sign::{Decision, Proof, Trust};

use crate::filing;
use crate::key::{self, KeyFlag};
use crate::records::{self, Entry};
use crate::terminal::Exit;

/// Take back a plan or an override, wherever it was signed
#[derive(clap::Args)]
pub struct Args {
    /// The record's name or file, as `vetogate decisions` lists it
    name: String,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    key: KeyFlag,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (store, requirements) = (filing.store()?, filing.plan_requirements());
    // A teammate may have signed it a moment ago. Offline, what is here can still be revoked.
    let _ = store.fetch();
    let all = store.read()?;
    let record = records::named(&all, &args.name)?;
    ensure!(record.grant().is_some(), "{} is no approval", record.name);
    ensure!(requirements.concerns(record), "{} is for another repository", record.name);
    ensure!(all.closer_of(record).is_none(), "{} has been ended already", record.name);
    Entry::of_record(&store, &all, &requirements, record).print()?;

    let mut trust = Trust { project: record.shown.project.clone(), ..requirements.trust };
    trust.signers.retain(|signer| signer.may_sign(record.kind()));
    // The request's number belongs to the queue of whoever signed it.
    let decision = Decision { request: None, ..record.claim().revocation(Some(&args.reason))? };
    let key = args.key.unlock(&filing.system, &trust.signers)?;
    let proof = Proof::new(decision.id, vec![key::sign(&key, vec![decision])?]);
    let verified = trust.verify_for(&proof, &record.shown)?;
    let written = store.enter(Record::new("", &record.shown, &proof, &verified))?;
    // A plan that names several projects was filed in one of them.
    let filed_in = ProjectPolicy { name: trust.project, ..filing.project.clone() };
    Authority::of(&filing.system, &filed_in)?.admit(
        &proof,
        &record.shown,
        DecisionSource::ThisMachine,
    )?;
    outln!("It is revoked.")?;
    records::print_written(&written)?;
    Ok(Exit::Done)
}
