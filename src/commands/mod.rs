//! One thin file per command. The comment on its `Args` is its help.

mod approve;
mod ask;
mod away;
mod demo;
mod explain;
mod grants;
pub mod hand_over;
mod inbox;
mod init;
mod log;
mod notify;
pub mod pair;
mod pause;
mod phone;
mod policy;
mod reject;
mod remote;
mod requests;
mod resume;
mod revoke;
mod serve;
mod show;
mod signer;
mod token;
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
    Pair => pair,
    Signer => signer,
    Inbox => inbox,
    Ask => ask,
    Phone => phone,
    Notify => notify,
    Token => token,
    Remote => remote,
    Requests => requests,
    Show => show,
    Approve => approve,
    Reject => reject,
    Grants => grants,
    Revoke => revoke,
    Away => away,
    Pause => pause,
    Resume => resume,
    HandOver => hand_over,
    Explain => explain,
    Log => log,
    Policy => policy,
}
