use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use vetogate_authority::Pause;
use vetogate_broker::{AGENT_VARIABLE, OutputStream};
use vetogate_hosts::Host;
use vetogate_sandbox::{
    AccessRules, Error, Sandbox, SandboxInputs, Supervisor, exec, forward_to_broker, shell_prefix,
};
use vetogate_sys::System;

use crate::setup::current_folder;
use crate::terminal::{Exit, print_json, report};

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
    /// For one of an agent's commands, and not the agent. Users' shell prefixes hold this flag
    #[arg(long, hide = true)]
    each_command: bool,
    /// The program and its arguments
    #[arg(last = true, required_unless_present_any = ["shell_prefix", "dry_run"])]
    command: Vec<OsString>,
}

pub fn run(mut args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    if vetogate_broker::socket(&system).is_some() {
        return run_nested(&args);
    }
    if args.host.is_empty() {
        let program = args.command.first().and_then(|word| Path::new(word).file_name()?.to_str());
        args.host.extend(program.and_then(|name| name.parse::<Host>().ok()));
    }
    let inputs = SandboxInputs::at(
        &system,
        current_folder()?,
        args.agent.as_deref(),
        args.offline,
        &args.host,
    )?;
    if args.shell_prefix {
        let executable = vetogate_setup::hook::executable()?.with_file_name("vetogate");
        let executable = executable.to_str().context("the path of `vetogate` is not UTF-8")?;
        let prefix = shell_prefix::write(&system, executable, args.agent.as_deref(), args.offline)?;
        outln!("{}", prefix.display())?;
        return Ok(Exit::Done);
    }
    // With `--each-command`, the hook has already decided what a pause allows.
    let is_held = !args.dry_run && !args.each_command && Pause::is_on(&system);
    ensure!(!is_held, "agents are paused, until a person runs `vetogate resume`");
    let sandbox = Sandbox::new(&inputs)?;
    if args.dry_run {
        return show(&sandbox.rules, args.json);
    }
    if sandbox.hides_git && !args.each_command {
        anstream::eprintln!("note: git is absent in this sandbox, since it holds private files.");
    }
    let supervisor = Supervisor {
        system: system.clone(),
        agent: args.agent,
        on_broker_failure: |error| {
            report(&anyhow!(error).context("the sandbox's hook cannot be served"));
        },
    };
    let ended = supervisor.run(&sandbox, args.command);
    // A path of the plan vanished before it was mounted, so start again with a new plan.
    if matches!(ended, Err(Error::NotStarted)) && sandbox.rules.is_stale() {
        let words = [env::current_exe()?.into()].into_iter().chain(env::args_os().skip(1));
        return Err(exec(&words.collect::<Vec<_>>()).into());
    }
    drop(sandbox);
    std::process::exit(ended?.into())
}

/// `vetogate run` inside `vetogate run`: the command is confined already.
fn run_nested(args: &Args) -> Result<Exit> {
    let is_same = args.agent.is_none() || args.agent == env::var(AGENT_VARIABLE).ok();
    ensure!(
        is_same && !args.offline && !args.command.is_empty() && !args.dry_run,
        "this is a sandbox already, and its rights cannot be changed from inside"
    );
    Err(exec(&args.command).into())
}

/// In a sandbox, has the broker run this process's command, and exits with its code.
pub fn forward() -> Result<()> {
    let code = forward_to_broker(|stream, text| match stream {
        OutputStream::Stdout => io::stdout().write_all(text.as_bytes()),
        OutputStream::Stderr => io::stderr().write_all(text.as_bytes()),
    });
    let Some(code) = code? else { return Ok(()) };
    io::stdout().flush()?;
    std::process::exit(code.into())
}

fn show(rules: &AccessRules, as_json: bool) -> Result<Exit> {
    let named = rules.iter().map(|(path, access)| (path.to_string_lossy(), access.name()));
    if as_json {
        let paths = named.map(|(path, access)| serde_json::json!({"path": path, "access": access}));
        let paths: Vec<_> = paths.collect();
        print_json(&serde_json::json!({"version": 1, "network": !rules.offline, "paths": paths}))?;
        return Ok(Exit::Done);
    }
    outln!("{:7} /", "read")?;
    for (path, access) in named {
        outln!("{access:7} {}", vetogate_text::escape(&path))?;
    }
    outln!("The network is {}.", if rules.offline { "cut" } else { "open" })?;
    Ok(Exit::Done)
}
