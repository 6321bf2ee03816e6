//! Git. Each subcommand is described as a program of its own, `git-NAME`, and those whose effects
//! depend on the state of the repository end up in [`subcommand`].

mod aborting;
mod branches;
mod checkout;
mod clean;
mod command;
mod commits;
mod dispatch;
mod in_the_way;
mod listings;
mod making;
mod merging;
mod patches;
mod pathspec;
mod plan;
mod push;
mod reading;
mod repository;
mod restoring;
mod settings;
mod sparse;
mod staging;
mod stash;
mod submodules;
mod whole_trees;

pub(super) use dispatch::git;
pub(super) use submodules::{for_each_submodule, update_submodules};

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use command::GitCommand;

pub(super) fn subcommand(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    let mut git = GitCommand { analysis, args, process };
    match args.name.trim_start_matches("git-") {
        "branch" if args.has("--show-current") => return git.branch_name(),
        "diff" => return git.diff(),
        "ls-files" => return git.ls_files(),
        "rev-parse" | "symbolic-ref" => return git.rev_parse(),
        name @ ("am" | "cherry-pick" | "merge" | "rebase" | "revert")
            if args.has("--abort --skip") =>
        {
            git.give_up(name);
        }
        "add" | "stage" => git.add(),
        "am" | "apply" => git.apply(),
        "branch" => git.branch(),
        "checkout" => git.checkout(),
        "checkout-index" => git.checkout_index(),
        "cherry-pick" => git.cherry_pick(),
        "clean" => git.clean(),
        "clone" => git.clone_repository(),
        "commit" => git.commit(),
        "config" => git.config(),
        "fetch" | "pull" | "ls-remote" => git.fetch(),
        "init" => git.init(),
        "merge" => git.merge(),
        "mv" => git.rename(),
        "push" => git.push(),
        "read-tree" => git.read_tree(),
        "rebase" => git.rebase(),
        "remote" => git.remote(),
        "reset" => git.reset(),
        "restore" => git.restore(),
        "revert" => git.revert(),
        "rm" => git.remove(),
        "sparse-checkout" => git.sparse_checkout(),
        "stash" => git.stash(),
        "switch" => git.switch(),
        "tag" => git.tag(),
        "update-index" => git.reveal(),
        "update-ref" => git.update_ref(),
        "worktree" => git.worktree(),
        _ => git.show(),
    }
    Stream::unknown()
}
