use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use vetogate_authority::items::{DeployPass, PASS_VARIABLE, PassRefusal};
use vetogate_authority::{LogStatus, person};
use vetogate_ship::release::{Clearance, Manifest, Shipping};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::filing;
use crate::shipping::{PUBLISH_LOCK, SEND_LOCK, is_on};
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
    let may_use = missing.is_empty();
    let clearance = match args.by_pass(&fingerprint, may_use)? {
        Some(clearance) => clearance,
        None => Shipping(&filing::here()?).clearance(&fingerprint, may_use)?,
    };
    let is_released = matches!(clearance, Clearance::Permitted(_));
    if let Clearance::Refused(why) = clearance {
        missing.push(Missing { lock: "final approval", why });
    }
    if args.json {
        let result = json!({"version": 1, "released": is_released, "missing": missing});
        // The exit code is the answer. A closed pipe must not turn a refusal into a success.
        let _ = print_json(&result);
    }
    if is_released {
        return Ok(Exit::Done);
    }
    let (path, mut errors) = (args.path.display().to_string(), anstream::stderr());
    let _ = writeln!(errors, "{} {} is not released.", paint(BAD, "Refused:"), escape(&path));
    for Missing { lock, why } in &missing {
        let _ = writeln!(errors, "  Missing {lock}: {}", escape(why));
    }
    if let Ok(filing) = filing::here() {
        let locks = Vec::from_iter(missing.iter().map(|it| it.lock)).join(", ");
        Shipping(&filing).log(Shipping(&filing).entry(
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
    fn by_pass(&self, fingerprint: &str, may_use: bool) -> Result<Option<Clearance>> {
        let Ok(id) = std::env::var(PASS_VARIABLE) else { return Ok(None) };
        let system = System::from_env()?;
        let cleared = match may_use {
            true => {
                DeployPass::redeem(&system, &id, fingerprint, self.send).map(Clearance::Permitted)
            }
            false => DeployPass::check(&system, &id, fingerprint).map(|_| Clearance::Available),
        };
        match cleared {
            Ok(clearance) => Ok(Some(clearance)),
            Err(PassRefusal::NotRunning) => Ok(None),
            Err(PassRefusal::File(error)) => Err(error.into()),
            Err(refusal) => Ok(Some(Clearance::Refused(refusal.to_string()))),
        }
    }
}
