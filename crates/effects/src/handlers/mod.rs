//! The few programs whose arguments are a language of their own, or whose output matters.

mod find;
mod git;
mod graphql_post;
mod httpie;
mod printing;
mod redis;
mod remote_copy;
mod shells;
mod xargs;

pub(crate) use git::GitPlan;
pub(crate) use printing::printf;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;

/// Records what a command does, and gives its output.
pub(crate) type Handler = fn(&mut Analysis<'_>, &Args<'_>, &Process) -> Stream;

/// The handler that a program's description names.
pub(crate) fn named(name: &str) -> Option<Handler> {
    Some(match name {
        "" => return None,
        "apply_patch" => shells::apply_patch,
        "base64" => printing::base64,
        "echo" => printing::echo,
        "find" => find::find,
        "graphql_post" => graphql_post::graphql_post,
        "httpie" => httpie::httpie,
        "git" => git::git,
        "git-command" => git::subcommand,
        "git-foreach" => git::for_each_submodule,
        "git-submodule" => git::force_submodules,
        "mktemp" => printing::mktemp,
        "patch" => crate::languages::diff::patch,
        "path" => printing::path,
        "printenv" => printing::printenv,
        "printf" => |_, args, _| Stream::text(printf(args.words)),
        "redis" => redis::redis,
        "rsync" => remote_copy::rsync,
        "scp" => remote_copy::scp,
        "sed" => crate::languages::sed::sed,
        "shell" => shells::shell,
        "tee" => printing::tee,
        "xargs" => xargs::xargs,
        _ => |analysis, args, _| {
            analysis
                .give_up(format!("runs {}, whose description names no known handler", args.name));
            Stream::unknown()
        },
    })
}
