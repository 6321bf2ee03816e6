//! Rules that Claude Code accepts and then does not use.

use std::path::Path;

use vetogate_policy::Verdict;
use vetogate_policy::flaws::Fault;

use super::import::WRITERS;
use crate::rules::{HostRule, ProjectFolders, RuleFlaw, SHELL};

const TOOLS: [&str; 10] =
    [SHELL, "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "WebSearch", "Agent", "Skill"];

/// Programs that run whatever they are given. Seen in the client's debug log under auto mode.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bash", "bun", "bun run", "bunx", "deno", "env", "eval", "exec", "fish", "lua", "node", "npm run",
    "npx", "perl", "php", "pnpm run", "python", "ruby", "sh", "ssh", "sudo", "tsx", "xargs",
    "yarn run", "zsh",
];

pub(super) fn flaw(rule: &HostRule, folders: ProjectFolders<'_>) -> Option<RuleFlaw> {
    let tool = rule.tool.as_str();
    let flaw = |kind, problem, remedy| Some(RuleFlaw { kind, problem, remedy });
    let nothing = |problem, remedy| flaw(Fault::MatchesNothing, problem, remedy);
    if tool.is_empty() || tool.contains(['(', ')', ' ']) {
        return nothing(
            "is not `Tool` or `Tool(pattern)`",
            "Write it as in `Bash(git push *)`.".into(),
        );
    }
    if let Some(name) = TOOLS.iter().find(|name| **name != tool && name.eq_ignore_ascii_case(tool))
    {
        return nothing("names no tool, since capitals count", format!("Write `{name}`."));
    }
    if rule.verdict == Verdict::Pass && is_blanket(rule) {
        let says = "lets any code run without a prompt, and auto mode suspends it";
        return flaw(
            Fault::BlanketAllow,
            says,
            "Allow the exact commands that you use, such as `Bash(npm run test)`.".into(),
        );
    }
    let pattern = rule.pattern.as_deref()?;
    let unread = |instead| {
        flaw(
            Fault::NoEffect,
            "has no effect: only `Edit` and `Read` rules take a path",
            format!("Write `{instead}({pattern})`."),
        )
    };
    let is_absolute = || {
        !pattern.starts_with("//")
            && [folders.root, folders.home].iter().any(|it| Path::new(pattern).starts_with(it))
    };
    match tool {
        "Edit" | "Read" if is_absolute() => nothing(
            "does not start at the machine's root, which takes two slashes",
            format!("Write `{tool}(/{pattern})`."),
        ),
        "Edit" => None,
        _ if WRITERS.contains(&tool) => unread("Edit"),
        "Glob" => unread("Read"),
        "WebFetch" if !pattern.contains(':') || pattern.starts_with("http") => {
            nothing("names no domain", "Write it as in `WebFetch(domain:example.com)`.".into())
        }
        SHELL if pattern.starts_with("command:") => {
            nothing("cannot name the `command` argument", "Leave out `command:`.".into())
        }
        SHELL if rule.text.ends_with("/:*)") && pattern.contains("://") => nothing(
            "matches no address below that one, since `:*` ends a word",
            "End it in `/*`.".into(),
        ),
        _ => None,
    }
}

fn is_blanket(rule: &HostRule) -> bool {
    let Some(command) = rule.command() else {
        return rule.pattern.is_none() && [SHELL, "Monitor"].contains(&rule.tool.as_str());
    };
    let Some(start) = command.strip_suffix('*') else { return false };
    // An option leaves the program to run open too, as in `node -e *`.
    let program = start.split(" -").next().unwrap_or(start).trim_end();
    RUNNERS.contains(&program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}
