//! One file per subcommand. The comment on its `Args` is its help.

mod accept;
mod diff;
mod export;
mod import;
mod lint;
mod rights;
mod test;

use crate::terminal::Exit;

/// Work with the policy
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

macro_rules! subcommands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        enum Command {
            $($name($module::Args),)*
        }

        pub fn run(args: Args) -> anyhow::Result<Exit> {
            match args.command { $(Command::$name(args) => $module::run(args),)* }
        }
    };
}

subcommands! {
    Accept => accept,
    Diff => diff,
    Test => test,
    Lint => lint,
    Export => export,
    Import => import,
    Rights => rights,
}
