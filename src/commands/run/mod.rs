mod clerk;
mod inside;
mod occasion;
mod prefix;
mod supervisor;

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use vetogate_authority::Pause;
use vetogate_hosts::Host;
use vetogate_sandbox::{Error, Layout, Plan};
use vetogate_sys::System;

use crate::terminal::{Exit, print_json};
pub use inside::forward;

/// Run a command in a sandbox that the policy shapes, and exit with its code
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// Give it the rights of this manifest [default: those of an unnamed agent]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Cut the network
    #[arg(long)]
    offline: bool,
    /// A client that the command starts, which needs its folder and login: claude, codex or gemini
    /// [default: the command, if it is one of them]
    #[arg(long, value_name = "HOST")]
    host: Vec<Host>,
    /// Run nothing, and list what could be written, read and not seen
    #[arg(long)]
    dry_run: bool,
    /// Print that list as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Write a program for CLAUDE_CODE_SHELL_PREFIX, which confines each command, and print its path
    #[arg(long, conflicts_with_all = ["command", "host", "dry_run"])]
    shell_prefix: bool,
    #[command(flatten)]
    part: Part,
    /// The program and its arguments
    #[arg(last = true, required_unless_present_any = ["shell_prefix", "dry_run"])]
    command: Vec<OsString>,
}

/// The parts that `run` has further processes of this executable play.
#[derive(clap::Args)]
#[group(multiple = false)]
struct Part {
    #[arg(long, hide = true)]
    clerk: bool,
    #[arg(long, hide = true)]
    enter: bool,
    #[arg(long, hide = true)]
    watch: bool,
    #[arg(long, hide = true)]
    each_command: bool,
}

pub fn run(mut args: Args) -> Result<Exit> {
    match args.part {
        Part { clerk: true, .. } => {
            return clerk::serve(&System::from_pins(args.command)?, args.agent);
        }
        Part { enter: true, .. } => return inside::become_command(&args.command),
        #[cfg(target_os = "linux")]
        Part { watch: true, .. } => {
            let survey = serde_json::from_reader(std::io::stdin().lock())?;
            vetogate_sandbox::watch(&System::from_pins(args.command)?, &survey)?;
            return Ok(Exit::Done);
        }
        _ => {}
    }
    let system = System::from_env()?;
    if vetogate_gate::forward::socket(&system).is_some() {
        return inside::run_as_it_is(&args);
    }
    if args.host.is_empty() {
        let program = args.command.first().and_then(|word| Path::new(word).file_name()?.to_str());
        args.host.extend(program.and_then(|name| name.parse::<Host>().ok()));
    }
    let occasion = occasion::here(&system, &args)?;
    if args.shell_prefix {
        outln!("{}", prefix::write(&system, &args)?.display())?;
        return Ok(Exit::Done);
    }
    // For single commands the hook has already decided what a pause allows.
    let is_held = !args.dry_run && !args.part.each_command && Pause::is_on(&system);
    ensure!(!is_held, "agents are paused, until a person runs `vetogate resume`");
    let layout = Layout::new(&occasion)?;
    if args.dry_run {
        return show(&layout.plan, args.json);
    }
    let ended = supervisor::supervise(&system, &layout, args);
    let is_stale = |error: &anyhow::Error| {
        matches!(error.downcast_ref(), Some(Error::NotStarted)) && layout.plan.is_stale()
    };
    if ended.as_ref().is_err_and(is_stale) {
        let words = [env::current_exe()?.into()].into_iter().chain(env::args_os().skip(1));
        return inside::become_command(&words.collect::<Vec<_>>());
    }
    drop(layout);
    std::process::exit(ended?.into())
}

fn show(plan: &Plan, as_json: bool) -> Result<Exit> {
    let rules = plan.rules().map(|(path, access)| (path.to_string_lossy(), access.name()));
    if as_json {
        let paths = rules.map(|(path, access)| serde_json::json!({"path": path, "access": access}));
        let paths: Vec<_> = paths.collect();
        print_json(&serde_json::json!({"version": 1, "network": !plan.offline, "paths": paths}))?;
        return Ok(Exit::Done);
    }
    outln!("{:7} /", "read")?;
    for (path, access) in rules {
        outln!("{access:7} {}", vetogate_text::escape(&path))?;
    }
    outln!("The network is {}.", if plan.offline { "cut" } else { "open" })?;
    Ok(Exit::Done)
}
