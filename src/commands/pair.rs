use std::io::{IsTerminal, stdout};

use anstyle::{Ansi256Color, Color, Style};
use anyhow::{Result, ensure};
use vetogate_authority::{AcceptTarget, Enrolment, enrol, person, project_at};
use vetogate_policy::Signer;
use vetogate_requests::Requests;
use vetogate_server::pairing::{Invitation, short_code};
use vetogate_server::{DEFAULT_LISTEN, InboxAddress, PublicUrl};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::database::Database;
use crate::setup::current_folder;
use crate::terminal::{BOLD, Exit, GOOD, confirm, paint};

/// A camera needs dark on light, whatever the terminal's own colours are.
const PAPER: Style = Style::new()
    .fg_color(Some(Color::Ansi256(Ansi256Color(16))))
    .bg_color(Some(Color::Ansi256(Ansi256Color(231))));

/// Make a passkey on a phone or in a browser, and enrol it as a signer
#[derive(clap::Args)]
pub struct Args {
    /// The address at which the device reaches the running inbox [default: http://localhost:8386]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Whose passkey it is [default: your user name]
    #[arg(long)]
    name: Option<String>,
    /// Do not ask whether the two screens show the same code
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    database: Database,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let url = InboxAddress::new(DEFAULT_LISTEN.port(), args.public_url).url();
    let requests = Requests::at(&system, args.database.location(&system), None);
    pair(&system, &requests, &url, args.name.as_deref(), args.yes)
}

/// Shows a one-time link to the inbox at `url`, and enrols the passkey that comes back, for the
/// project of the current folder. `Exit::Waiting` means that a signer has yet to sign it in.
pub fn pair(
    system: &System,
    requests: &Requests,
    url: &str,
    name: Option<&str>,
    yes: bool,
) -> Result<Exit> {
    // In a file, a pipe or a service's log, an agent could read the link.
    ensure!(stdout().is_terminal(), "a pairing link is shown only at a terminal: run this in one");
    let Some(project) = project_at(system, &current_folder()?)? else {
        anyhow::bail!("nothing guards this folder: run `vetogate init` here first");
    };
    let name = name.map_or_else(person, str::to_owned);
    ensure!(!name.trim().is_empty(), "a signer needs a name: give one with --name");

    let invitation = Invitation::new(requests.queue()?, url, &name)?;
    // No other device can reach localhost.
    if url.starts_with("https:") {
        for line in invitation.qr_code()?.lines() {
            outln!("  {}", paint(PAPER, line))?;
        }
    }
    outln!(
        "To make a passkey for {}, open this link. It works once, for 10 minutes.",
        escape(&name)
    )?;
    outln!("\n  {}\n", paint(BOLD, invitation.link()))?;
    let key = invitation.passkey(requests.queue()?)?;

    let code = short_code(&key);
    outln!("A passkey has arrived. Its code is {}", paint(BOLD, &code))?;
    if !yes && !confirm("Does your device show the same code?")? {
        outln!("Nothing was enrolled.")?;
        return Ok(Exit::Refused);
    }
    let scope = project.root.as_deref().map_or(AcceptTarget::User, AcceptTarget::Project);
    let signer = Signer { name: name.clone(), key: key.to_string(), kinds: Vec::new() };
    match enrol(system, scope, signer, &person())? {
        Enrolment::Done => {
            outln!("{} {} can now sign in and decide.", paint(GOOD, "Paired."), escape(&name))?;
            Ok(Exit::Done)
        }
        Enrolment::Needs(shown) => {
            let number = requests.file_here(&shown)?;
            outln!("A signer has to let it in, in the inbox or with `vetogate approve {number}`.")?;
            outln!("The request must name a key that starts with SHA256:{code}")?;
            Ok(Exit::Waiting)
        }
    }
}
