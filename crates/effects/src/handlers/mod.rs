//! The few programs whose arguments are a language of their own, or whose output matters.

mod agent_settings;
mod applescript;
mod archives;
mod copying;
mod exiftool;
mod file_tools;
mod find;
mod find_regex;
mod forge;
mod git;
mod httpie;
mod kill;
mod kubectl;
mod launchers;
mod line_editors;
mod manifests;
mod numbers;
mod printing;
mod redis;
mod remote_copy;
mod requests;
mod search;
mod shells;
mod terminals;
mod unpacking;
mod xargs;

pub(crate) use search::{line_pattern, shows_context};

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::shell::printf::printf;
use crate::stream::Stream;

/// Records what a command does, and gives its output.
pub(crate) type Handler = fn(&mut Analysis<'_>, &Args<'_>, &Process) -> Stream;

/// The handler that a program's description names.
pub(crate) fn named(name: &str) -> Option<Handler> {
    Some(match name {
        "" => return None,
        "agent-settings" => agent_settings::settings,
        "applescript" => applescript::applescript,
        "apply_patch" => shells::apply_patch,
        "awk" => crate::languages::awk::awk,
        "base64" => printing::base64,
        "by-words" => crate::unfamiliar::by_words,
        "chmod" => file_tools::chmod,
        "compose-config" => |analysis, args, process| analysis.compose_config(args, process),
        "cp" => copying::cp,
        "date" => numbers::date,
        "delete-patterns" => launchers::delete_patterns,
        "docker-context" => launchers::docker_context,
        "each-command" => launchers::each_command,
        "echo" => printing::echo,
        "exiftool" => exiftool::exiftool,
        "extract-all" => unpacking::extract_all,
        "fd" => search::fd,
        "find" => find::find,
        "foreign-code" => crate::unfamiliar::foreign_code,
        "forge" => forge::forge,
        "forge-clone" => launchers::forge_clone,
        "git" => git::git,
        "git-command" => git::subcommand,
        "git-foreach" => git::for_each_submodule,
        "git-submodule" => git::update_submodules,
        "httpie" => httpie::httpie,
        "kill" => kill::kill,
        "kubectl-get" => kubectl::get,
        "line-editor" => line_editors::line_editor,
        "ln" => copying::ln,
        "lookup" => requests::lookup,
        "ls" => file_tools::ls,
        "mix-do" => launchers::mix_do,
        "mkdir" => file_tools::mkdir,
        "mktemp" => printing::mktemp,
        "mv" => copying::mv,
        "nix-command" => launchers::nix_command,
        "nx-target" => crate::tasks::npm::nx_target,
        "output" => file_tools::output,
        "package" => launchers::package,
        "package-json" => manifests::package_json,
        "parallel" => launchers::parallel,
        "patch" => crate::languages::diff::patch,
        "path" => printing::path,
        "permissions" => file_tools::permissions,
        "post" => requests::post,
        "printenv" => printing::printenv,
        "printf" => |_, args, _| Stream::text(printf(args.words)),
        "python-script" => launchers::python_script,
        "read-except" => archives::read_except,
        "redis" => redis::redis,
        "reformat" => file_tools::reformat,
        "requirements" => manifests::requirements,
        "rm" => file_tools::rm,
        "rmdir" => file_tools::rmdir,
        "rsync" => remote_copy::rsync,
        "scp" => remote_copy::scp,
        "screen-stuff" => terminals::screen_stuff,
        "node" => crate::languages::interpreters::node,
        "perl" => crate::languages::interpreters::perl,
        "php" => crate::languages::interpreters::php,
        "prompt" => crate::languages::interpreters::foreign_prompt,
        "python" => crate::languages::interpreters::python,
        "sed" => crate::languages::sed::sed,
        "scaffolder" => launchers::scaffolder,
        "search" => search::search,
        "seq" => numbers::seq,
        "seven-zip" => unpacking::seven_zip,
        "shell" => shells::shell,
        "sponge" => file_tools::sponge,
        "tar" => archives::tar,
        "tee" => printing::tee,
        "tmux" => terminals::tmux,
        "trash" => file_tools::trash,
        "unpack-template" => archives::unpack_template,
        "unzip" => unpacking::unzip,
        "xargs" => xargs::xargs,
        "yarn-workspace" => crate::tasks::npm::yarn_workspace,
        "yarn-workspaces" => crate::tasks::npm::yarn_workspaces,
        "zip" => archives::zip,
        _ => |analysis, args, _| {
            analysis
                .give_up(format!("runs {}, whose description names no known handler", args.name));
            Stream::unknown()
        },
    })
}
