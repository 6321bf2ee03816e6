//! One thin file per command. The comment on its `Args` is its help.

mod demo;
mod explain;
mod init;
mod log;
pub mod policy;
mod serve;
mod signer;
mod uninstall;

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
    Init => init,
    Uninstall => uninstall,
    Demo => demo,
    Serve => serve,
    Signer => signer,
    Explain => explain,
    Log => log,
    Policy => policy,
}
