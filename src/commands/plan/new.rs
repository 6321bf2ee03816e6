use std::io::{self, Write};

use anyhow::Result;
use serde_json::json;
use vetogate_requests::records::NewPlan;
use vetogate_text::escape;

use crate::filing;
use crate::records::as_typed;
use crate::terminal::{Exit, print_json};

/// Write the skeleton of a plan among the decisions, and print its path
#[derive(clap::Args)]
pub struct Args {
    /// What is to be built, in a few words
    title: Vec<String>,
    /// A file, folder or pattern that the plan opens; give it once for each
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// The branch that it is for [default: the present one]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Another project that shares the decisions, and that the plan is for too
    #[arg(long = "repository", value_name = "NAME")]
    repositories: Vec<String>,
    /// An earlier plan that this one ends
    #[arg(long, value_name = "NAME")]
    supersedes: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { title, paths, branch, repositories, supersedes, json }: Args) -> Result<Exit> {
    let plan = NewPlan { title: title.join(" "), paths, branch, repositories, supersedes };
    let file = plan.write(&filing::here()?)?;
    if json {
        print_json(&json!({ "version": 1, "file": file }))?;
        return Ok(Exit::Done);
    }
    let file = escape(&as_typed(&file));
    outln!("{file}")?;
    writeln!(io::stderr(), "Fill in every part, then run `vetogate plan submit {file}`.")?;
    Ok(Exit::Done)
}
