//! One thin file per command. The comment on its `Args` is its help.

mod explain;
mod log;
mod policy;

use crate::terminal::Exit;

macro_rules! commands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name($module::Args),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<Exit> {
                match self { $(Self::$name(args) => $module::run(args),)* }
            }
        }
    };
}

commands! {
    Explain => explain,
    Log => log,
    Policy => policy,
}
