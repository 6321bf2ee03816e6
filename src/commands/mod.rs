//! One thin file per command. The comment on its `Args` is its help.

mod approve;
mod ask;
mod away;
mod beat;
mod board;
mod check;
mod decisions;
mod demo;
mod doctor;
mod explain;
mod grants;
pub mod hand_over;
mod health;
mod inbox;
mod init;
mod learn;
mod log;
mod notify;
mod r#override;
pub mod pair;
mod pause;
mod phone;
mod plan;
mod policy;
mod produce;
mod propose;
mod reject;
mod remote;
mod replay;
mod requests;
mod require;
mod restore;
mod resume;
mod review;
mod revoke;
mod run;
mod sanitize;
mod scan;
mod serve;
mod ship;
mod show;
mod signer;
mod submit;
mod token;
mod uninstall;
mod verify;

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
    Plan => plan,
    Override => r#override,
    Decisions => decisions,
    Propose => propose,
    Submit => submit,
    Verify => verify,
    Review => review,
    Check => check,
    Board => board,
    Produce => produce,
    Ship => ship,
    Require => require,
    Sanitize => sanitize,
    Run => run,
    Scan => scan,
    Restore => restore,
    Replay => replay,
    Learn => learn,
    Doctor => doctor,
    Health => health,
    Beat => beat,
}
