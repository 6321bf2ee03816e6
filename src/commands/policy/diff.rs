use anyhow::{Context, Result};
use jiff::Timestamp;
use vetogate_authority::project_root;
use vetogate_policy::PolicyChanges;
use vetogate_replay::past::CallSelection;
use vetogate_replay::policy_diff::PolicyDiff;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::commands::log::moment;
use crate::commands::replay::past_calls;
use crate::setup::current_folder;
use crate::signers::review::show_list;
use crate::terminal::{BOLD, Exit, paint, print_json};

/// Show what the policy files loosen and tighten, and which past calls change verdict
#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare with [default: the accepted copy]
    #[arg(value_name = "REF")]
    revision: Option<String>,
    /// Try only the calls from this date or time on, or from this long ago: 2027-01-31, 7d
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Leave past calls out
    #[arg(long, conflicts_with = "since")]
    no_replay: bool,
    /// Print Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let root = project_root(&system, &current_folder()?)
        .context("no project holds this folder: run `vetogate init` to make one")?;
    let calls = CallSelection { since: args.since, ..past_calls(&system, &root) };
    let calls = (!args.no_replay).then_some(&calls);
    let report = PolicyDiff::of(&system, &root, args.revision, calls)?;
    if args.json {
        print_json(&report)?;
    } else if args.markdown {
        outln!("{}", markdown(&report))?;
    } else {
        outln!("{}, against {}:", paint(BOLD, "The policy"), escape(&report.against))?;
        show_list(&report.changes)?;
        if let Some(past) = &report.past {
            outln!("\n{}", past.summary())?;
            past.lines().iter().try_for_each(|line| outln!("  {line}"))?;
        }
    }
    Ok(Exit::Done)
}

/// All that comes from a file or a transcript is inside a fence, on a line that cannot close it.
fn markdown(diff: &PolicyDiff) -> String {
    let PolicyChanges { loosens, tightens } = &diff.changes;
    let verdict = match (loosens.len(), tightens.len()) {
        (0, 0) => "Nothing loosens or tightens.",
        (0, _) => "This only tightens the policy.",
        _ => "**This loosens the policy**, which takes a signature.",
    };
    let marked = |mark, all: &[String]| {
        Vec::from_iter(all.iter().map(|change| format!("{mark} {}", escape(change))))
    };
    let against = vec![format!("# Against {}", escape(&diff.against))];
    let lines = [against, marked("- Loosens:", loosens), marked("+ Tightens:", tightens)];
    let mut page =
        format!("### Policy change\n\n{verdict}\n\n```diff\n{}\n```", lines.concat().join("\n"));
    if let Some(past) = &diff.past {
        page += &format!("\n\n{}", past.summary());
        if let lines @ [_, ..] = past.lines().as_slice() {
            page += &format!("\n\n```text\n{}\n```", lines.join("\n"));
        }
    }
    page
}
