use std::path::Path;

use anyhow::{Result, ensure};
use clap::builder::{
    NonEmptyStringValueParser as NonEmpty, PossibleValuesParser, TypedValueParser,
};
use serde_json::json;
use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::{Acceptance, RequestStatus};
use vetogate_policy::Verdict;
use vetogate_replay::learn::incident::{self, WantedRule};
use vetogate_replay::learn::{Lessons, SuggestedChange, Suggestion, from_log};
use vetogate_replay::verdict_changes;
use vetogate_requests::{Filing, proposals};
use vetogate_text::{escape, escape_lines};

use crate::commands::replay::past_calls;
use crate::filing::{self, FilingFlags};
use crate::terminal::{BOLD, Exit, paint, print_json};

/// Draft rules from repeated feedback, exceptions from repeated approvals, or a rule from an incident
#[derive(clap::Args)]
pub struct Args {
    /// The call that should have been stopped: a command in quotes, an MCP tool, a request's
    /// number, log:NUMBER, or an id that `vetogate replay` shows
    #[arg(long, value_name = "CALL", value_parser = NonEmpty::new())]
    from: Option<String>,
    /// The verdict that it must get [default: deny]
    #[arg(long, requires = "from", value_parser = PossibleValuesParser::new(["ask", "deny"])
        .map(|name| if name == "ask" { Verdict::Ask } else { Verdict::Deny }))]
    verdict: Option<Verdict>,
    /// The reason that the rule gives
    #[arg(long, value_name = "TEXT", requires = "from", value_parser = NonEmpty::new())]
    why: Option<String>,
    /// The rule's command pattern [default: the program and its subcommand]
    #[arg(long = "match", value_name = "PATTERN", requires = "from", value_parser = NonEmpty::new())]
    pattern: Option<String>,
    /// The authority file for reasons that no rule can check [default: lessons.md in that zone]
    #[arg(long, value_name = "PATH", conflicts_with = "from")]
    into: Option<String>,
    /// Only the draft of this name
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    only: Vec<String>,
    /// Show the drafts, and file nothing
    #[arg(long)]
    dry_run: bool,
    /// Add the drafts to vetogate.toml in place of filing them, for `vetogate policy accept`
    #[arg(long, conflicts_with = "dry_run")]
    write: bool,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (system, root) = (&filing.system, filing.root()?);
    let Lessons { drafts, left_out } = args.lessons(&filing, root)?;
    let tables = drafts.iter().filter_map(|draft| match &draft.change {
        SuggestedChange::Policy(tables) => Some(tables.as_str()),
        _ => None,
    });
    // One request takes them all, since each version of a policy names the one before.
    let tables = tables.collect::<Vec<_>>().join("\n");
    let addition =
        (!tables.is_empty()).then(|| Acceptance::adding(system, root, &tables)).transpose()?;
    let past = addition.as_ref().map(|it| {
        verdict_changes::between(
            system,
            &past_calls(system, root),
            root,
            [&it.base.sources, &it.sources],
        )
    });
    let past = past.transpose()?.filter(|past| past.calls > 0);

    let has_signers = filing.project.policy.signers().next().is_some();
    let (mut filed, mut exit, mut next) = (Vec::new(), Exit::Done, None);
    if let Some(addition) = addition.as_ref().filter(|_| args.write) {
        ensure!(
            addition.write_addition()?,
            "vetogate.toml has these drafts already, or clashes with them"
        );
        next = Some(if addition.loosens() {
            "Added to vetogate.toml. What it lets through still stops, until `vetogate policy accept`."
        } else {
            "Added to vetogate.toml, where it applies at once. After `vetogate policy accept`, an edit of that file cannot undo it."
        });
    } else if drafts.is_empty() && !left_out.is_empty() {
        next = Some("Nothing is drafted. `vetogate allow NUMBER` makes an exception from a stop.");
    } else if drafts.is_empty() {
        next = Some(
            "Nothing to learn: no new reason was given 3 times, and no question got 5 yeses and never a no.",
        );
    } else if !has_signers && !args.dry_run && !args.write {
        exit = Exit::Waiting;
        next = Some(
            "Nothing is filed, since no signer is enrolled. A person can run this with --write.",
        );
    } else if !args.dry_run && !args.write {
        filed = args.file(&filing, root, addition.as_ref(), &drafts)?;
        exit = filed
            .iter()
            .map(|it| filing::exit_for(it.state))
            .find(|it| *it != Exit::Done)
            .unwrap_or(exit);
    }

    if args.filing.json {
        let requests = Vec::from_iter(filed.iter().map(filing::json_of));
        print_json(&json!({
            "version": 1, "drafts": drafts, "left_out": left_out, "past": past, "requests": requests,
        }))?;
        return Ok(exit);
    }
    drafts.iter().try_for_each(print_draft)?;
    if let Some(past) = past {
        outln!("{}", past.summary())?;
        past.lines().iter().try_for_each(|line| outln!("  {line}"))?;
    }
    left_out.iter().try_for_each(|line| outln!("Left out: {}", escape(line)))?;
    next.iter().try_for_each(|next| outln!("{next}"))?;
    filed.iter().try_for_each(|filed| filing::report(filed, false).map(drop))?;
    Ok(exit)
}

impl Args {
    fn lessons(&self, Filing { system, project, .. }: &Filing, root: &Path) -> Result<Lessons> {
        if let Some(from) = &self.from {
            let verdict = self.verdict.unwrap_or(Verdict::Deny);
            let wanted =
                WantedRule { verdict, why: self.why.as_deref(), pattern: self.pattern.as_deref() };
            let draft =
                incident::draft(system, root, &incident::find(system, root, from)?, &wanted)?;
            return Ok(Lessons { drafts: vec![draft], ..Lessons::default() });
        }
        let Lessons { mut drafts, left_out } =
            from_log(system, &project.policy, root, self.into.as_deref())?;
        for name in &self.only {
            ensure!(
                drafts.iter().any(|draft| draft.name == *name),
                "there is no draft named {name}"
            );
        }
        drafts.retain(|draft| self.only.is_empty() || self.only.contains(&draft.name));
        Ok(Lessons { drafts, left_out })
    }

    fn file(
        &self,
        filing: &Filing,
        root: &Path,
        addition: Option<&Acceptance>,
        drafts: &[Suggestion],
    ) -> Result<Vec<RequestStatus>> {
        let step = addition.map(|it| it.next_step(&self.filing.actor)).transpose()?;
        let mut requests = Vec::from_iter(step.map(|step| step.shown));
        for draft in drafts {
            if let SuggestedChange::Proposal(proposal) = &draft.change {
                let shown = proposals::request(&filing.system, &filing.project, root, proposal)?;
                RecordOrigin::note(&filing.system, &shown, root)?;
                requests.push(shown);
            }
        }
        // All are in the queue before the wait for any of them begins.
        let first =
            requests.iter().map(|shown| Ok(filing.file(shown, Default::default(), drop)?));
        let first = first.collect::<Result<Vec<_>>>()?;
        let wait = |(filed, shown): (RequestStatus, _)| match filing::exit_for(filed.state) {
            Exit::Waiting if !self.filing.wait().is_zero() => self.filing.file(filing, shown),
            _ => Ok(filed),
        };
        first.into_iter().zip(&requests).map(wait).collect()
    }
}

fn print_draft(Suggestion { name, because, change }: &Suggestion) -> Result<()> {
    let text = match change {
        SuggestedChange::Policy(tables) => tables.clone(),
        SuggestedChange::Proposal(it) => {
            format!("A proposal to add to {}:\n{}", it.target, it.edit.becomes)
        }
        SuggestedChange::Advice(advice) => (*advice).to_owned(),
    };
    outln!("{}  {}\n", paint(BOLD, escape(name)), escape(because))?;
    escape_lines(&text)
        .lines()
        .try_for_each(|line| outln!("{}", format!("    {line}").trim_end()))?;
    Ok(outln!()?)
}
