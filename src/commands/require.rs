use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use vetogate_authority::{LogStatus, person};
use vetogate_ship::release::{
    Answer, Manifest, PASS_VARIABLE, Pass, PassUse, ReleaseRequest, Shipment,
};
use vetogate_sign::Kind;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::filing::Filing;
use crate::shipping::{PUBLISH_LOCK, SEND_LOCK, is_on, told};
use crate::terminal::{BAD, Exit, paint, print_json};

/// The first line of a publish script: go on only if a person has released exactly these bytes
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder that the script is about to publish
    path: PathBuf,
    /// The script sends to people, which also takes SEND_ENABLED=1 and --not-a-test
    #[arg(long)]
    send: bool,
    /// These are the real recipients
    #[arg(long, requires = "send")]
    not_a_test: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A lock that is still closed.
#[derive(Serialize)]
struct Missing {
    lock: &'static str,
    why: String,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut missing = args.closed_switches();
    let fingerprint = Manifest::of(&args.path)?.fingerprint();
    let may_spend = missing.is_empty();
    let refusal = match args.by_pass(&fingerprint, may_spend)? {
        Some(PassUse::Valid) => None,
        Some(PassUse::AlreadyUsed) => Some("this release has been let through once already".into()),
        Some(PassUse::OtherBytes) => {
            Some("this is not the copy that was signed: publish $VETOGATE_ARTIFACT".into())
        }
        None => by_approval(&Filing::here()?, &fingerprint, may_spend)?,
    };
    missing.extend(refusal.map(|why| Missing { lock: "final approval", why }));
    if args.json {
        let result = json!({"version": 1, "released": missing.is_empty(), "missing": missing});
        // The exit code is the answer. A closed pipe must not turn a refusal into a success.
        let _ = print_json(&result);
    }
    if missing.is_empty() {
        return Ok(Exit::Done);
    }
    let (path, mut errors) = (args.path.display().to_string(), anstream::stderr());
    let _ = writeln!(errors, "{} {} is not released.", paint(BAD, "Refused:"), escape(&path));
    for Missing { lock, why } in &missing {
        let _ = writeln!(errors, "  Missing {lock}: {}", escape(why));
    }
    if let Ok(filing) = Filing::here() {
        let locks = Vec::from_iter(missing.iter().map(|it| it.lock)).join(", ");
        filing.log(filing.entry(
            &path,
            &person(),
            LogStatus::Denied,
            &format!("missing {locks}"),
        ))?;
    }
    Ok(Exit::Refused)
}

impl Args {
    fn closed_switches(&self) -> Vec<Missing> {
        let set = |name| format!("only a person sets {name}=1, when they mean it to go out");
        let switches = [
            (!is_on(PUBLISH_LOCK), PUBLISH_LOCK, set(PUBLISH_LOCK)),
            (self.send && !is_on(SEND_LOCK), SEND_LOCK, set(SEND_LOCK)),
            (
                self.send && !self.not_a_test,
                "--not-a-test",
                "without it this counts as a test".into(),
            ),
        ];
        switches.into_iter().filter(|it| it.0).map(|(_, lock, why)| Missing { lock, why }).collect()
    }

    /// `None` unless `vetogate ship` is running this script.
    fn by_pass(&self, fingerprint: &str, may_spend: bool) -> Result<Option<PassUse>> {
        let Ok(id) = std::env::var(PASS_VARIABLE) else { return Ok(None) };
        let purpose = may_spend.then_some(if self.send { "sent" } else { "published" });
        Ok(Pass::punch(&System::from_env()?, &id, fingerprint, purpose)?)
    }
}

/// Spends a final approval of these bytes, wherever they lie now, or says why there is none.
fn by_approval(filing: &Filing, fingerprint: &str, may_spend: bool) -> Result<Option<String>> {
    let is_final =
        |it: ReleaseRequest<'_>| it.kind() == Kind::Release && it.covers() == Some(fingerprint);
    let mut items = filing.items()?;
    items.retain(|item| item.submissions.iter().any(|it| is_final(it.release_request())));
    let decisions = filing.decisions(&items)?;
    let mut why = "no final approval covers exactly these bytes. It takes `vetogate submit PATH \
                   --gate final`, and a person's yes"
        .to_owned();
    for item in &mut items {
        match decisions.latest(item, is_final) {
            Some(ruling) if ruling.answer != Answer::Approved => {
                why = format!("{} {}", item.name, told(&ruling));
            }
            Some(_) if !may_spend => return Ok(None),
            Some(ruling) if filing.spend(item, &ruling, "lets a publish script go on")? => {
                let shipment = Shipment {
                    time: filing.system.now(),
                    target: None,
                    fingerprint: fingerprint.to_owned(),
                    request: Some(ruling.submission.number),
                    is_done: true,
                };
                item.change(|item| item.shipments.push(shipment))?;
                return Ok(None);
            }
            _ => {
                why = format!(
                    "the approval of {} has been spent, was taken back or ran out. \
                     Publishing it again takes a new one",
                    item.name
                );
            }
        }
    }
    Ok(Some(why))
}
