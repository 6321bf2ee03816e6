//! The command line as a whole, and its help.

#[cfg(test)]
mod docs;

use clap::{CommandFactory, FromArgMatches};

use crate::commands::{Command, GROUPS};
use crate::terminal::{BOLD, paint};

/// The checkpoint between an AI agent and whatever cannot be undone.
#[derive(clap::Parser)]
#[command(name = "vetogate", version, arg_required_else_help = true)]
#[command(
    after_help = "Exit codes: 0 done or no objection, 1 refused or failed, 2 wrong usage, 3 waiting for a human."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Every command takes it, so that a script need not know which of them ask a question.
    #[arg(long, short, global = true, hide = true)]
    yes: bool,
}

/// Exits on wrong usage, and after printing help.
pub fn parse() -> Command {
    // Only help needs the grouped list of commands, and clap reports help as an error.
    let matches = Cli::command().try_get_matches().unwrap_or_else(|_| definition().get_matches());
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

/// The command line with its full help.
pub fn definition() -> clap::Command {
    let cli = Cli::command();
    let mut template = format!("{{about}}\n\n{} {{usage}}\n", paint(BOLD, "Usage:"));
    for (heading, commands) in groups(&cli) {
        template += &format!("\n{}\n", paint(BOLD, heading));
        for command in commands {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            template += &format!("  {:<12} {about}\n", command.get_name());
        }
    }
    cli.help_template(template + "\n{options}{after-help}")
}

/// The commands that users see, under their headings.
fn groups(cli: &clap::Command) -> Vec<(&'static str, Vec<&clap::Command>)> {
    let mut commands = cli.get_subcommands();
    let mut next = |count| commands.by_ref().take(count).filter(|it| !it.is_hide_set()).collect();
    GROUPS.iter().map(|&(heading, count)| (heading, next(count))).collect()
}
