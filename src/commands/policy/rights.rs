use anyhow::{Context, Result, ensure};
use vetogate_authority::project_at;
use vetogate_policy::Rights;
use vetogate_policy::sections::agent::DEFAULT;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::setup::current_folder;
use crate::terminal::{BAD, BOLD, Exit, GOOD, WARN, paint, print_json};

/// Show what each agent may do alone, with approval, and never
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent
    agent: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let here = current_folder()?;
    let policy = project_at(&System::from_env()?, &here)?
        .context("no accepted policy guards this folder: run `vetogate init` or `vetogate policy accept`")?
        .policy;
    let mut names: Vec<_> = policy.agent_names().into_iter().filter(|it| *it != DEFAULT).collect();
    names.push(DEFAULT);
    if let Some(agent) = &args.agent {
        let known = names.join(", ");
        names.retain(|name| name == agent);
        ensure!(
            !names.is_empty(),
            "the accepted policy has no agent `{}`; it has {known}",
            escape(agent)
        );
    }
    let table: Vec<_> = names.into_iter().map(|name| policy.rights(name)).collect();
    if args.json {
        print_json(&table)?;
    } else {
        table.iter().try_for_each(show)?;
    }
    Ok(Exit::Done)
}

fn show(rights: &Rights) -> Result<()> {
    let rest = if rights.agent == DEFAULT { " (every agent without a manifest)" } else { "" };
    outln!("{}{rest}", paint(BOLD, &rights.agent))?;
    let rows = [
        (GOOD, "alone", &rights.alone),
        (WARN, "with approval", &rights.with_approval),
        (BAD, "never", &rights.never),
    ];
    for (style, heading, entries) in rows {
        for (index, entry) in entries.iter().enumerate() {
            let heading = format!("{:<13}", if index == 0 { heading } else { "" });
            outln!("  {}  {}", paint(style, &heading), escape(entry))?;
        }
    }
    Ok(outln!("")?)
}
