use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::civil::Time;
use vetogate_setup::phone::service::ServiceManager;
use vetogate_setup::phone::timer::Timer;
use vetogate_setup::{CheckedFolder, health, hook};
use vetogate_sys::digest;
use vetogate_text::escape;

use crate::reports;
use crate::terminal::{Exit, WARN, paint, print_json};

/// Check everything that can decay, and show the direction since earlier runs
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = "When a check fails, it notifies and exits with 1.")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Look at this folder [default: the current one]
    #[arg(long, short = 'C', value_name = "FOLDER", global = true)]
    cwd: Option<PathBuf>,
    /// Show the last report, and run nothing
    #[arg(long)]
    last: bool,
    /// Send no notification
    #[arg(long)]
    no_notify: bool,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run it every night for this project, from a systemd timer or a launchd agent
    Install {
        /// The local time of day
        #[arg(long, value_name = "HH:MM", default_value = "03:00")]
        at: Time,
    },
    /// Remove this project's timer
    Uninstall,
}

pub fn run(args: Args) -> Result<Exit> {
    let checked = CheckedFolder::at(args.cwd)?;
    if let Some(Command::Uninstall) = args.command {
        let was_there = timer(&checked)?.remove()?;
        outln!("{}", if was_there { "The timer is removed." } else { "There is no timer." })?;
        return Ok(Exit::Done);
    }
    ensure!(checked.is_guarded(), "no policy guards this folder: run this in a project");
    if let Some(Command::Install { at }) = args.command {
        return install(&checked, at);
    }
    let report = match args.last {
        true => health::last(&checked)?.context("there is no report yet: run `vetogate health`")?,
        false => health::examine(&checked, &announce)?,
    };
    if !(report.passed || args.last || args.no_notify) {
        for trouble in vetogate_server::notify::unhealthy(&checked, &report) {
            let _ =
                writeln!(anstream::stderr(), "{} {}", paint(WARN, "warning:"), escape(&trouble));
        }
    }
    let shown = match (args.json, args.markdown) {
        (true, _) => print_json(&report),
        (_, true) => outln!("{}", reports::markdown(&report)).map_err(Into::into),
        _ => reports::terminal(&report),
    };
    // A closed pipe must not turn a failure into a success.
    if report.passed { shown.map(|()| Exit::Done) } else { Ok(Exit::Refused) }
}

fn announce(suite: &str) {
    if std::io::stderr().is_terminal() {
        let _ = writeln!(anstream::stderr(), "Running {}…", escape(suite));
    }
}

fn timer(checked: &CheckedFolder) -> Result<Timer<'_>> {
    let manager = ServiceManager::find()
        .context("no service manager answers; have cron run `vetogate health -C FOLDER` instead")?;
    let id = digest(checked.folder().as_os_str().as_encoded_bytes());
    Ok(Timer { manager, system: &checked.system, name: format!("vetogate-health-{id:.12}") })
}

fn install(checked: &CheckedFolder, at: Time) -> Result<Exit> {
    let executable = hook::executable()?.with_file_name("vetogate");
    let (executable, folder) = (executable.to_str(), checked.folder().to_str());
    let (executable, folder) = executable.zip(folder).context("a timer needs paths in UTF-8")?;
    let command = [executable, "health", "-C", folder].map(str::to_owned);
    let file = timer(checked)?.install(&command, at)?;
    outln!("{} runs it each day at {}.", checked.name(&file), at.strftime("%H:%M"))?;
    if vetogate_server::notify::Channels::load(&checked.system)?.channels.is_empty() {
        outln!("To hear of a failure, add a channel with `vetogate notify add`.")?;
    }
    Ok(Exit::Done)
}
