use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::SignedDuration;
use serde_json::json;
use vetogate_authority::RequestStatus;
use vetogate_sign::{Answer, Form, Question, Questions, RequestBody, RequestState};
use vetogate_sys::files;
use vetogate_text::plain;

use crate::filing;
use crate::setup::usage;
use crate::terminal::{Exit, print_json};

const MOST_BYTES: usize = 1 << 20;

/// Put typed questions to a person, and print their signed answers as JSON
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// Ask for yes or no. If this is the only question, a no exits with 1
    #[arg(long, num_args = 2, value_names = ["NAME", "PROMPT"])]
    confirm: Vec<String>,
    /// Ask for one of some options, given with commas between them
    #[arg(long, num_args = 3, value_names = ["NAME", "PROMPT", "OPTIONS"])]
    choice: Vec<String>,
    /// Ask for free text
    #[arg(long, num_args = 2, value_names = ["NAME", "PROMPT"])]
    text: Vec<String>,
    /// Read a JSON list of questions from this file, or from standard input with -
    #[arg(long, conflicts_with_all = ["confirm", "choice", "text"])]
    file: Option<PathBuf>,
    /// Go on waiting for this request. Questions given with it must be the ones that it holds
    #[arg(long, value_name = "NUMBER")]
    request: Option<u64>,
    /// How long to wait before exiting with 3, such as 30s or 0s [default: the policy's wait]
    #[arg(long, value_name = "TIME")]
    wait: Option<SignedDuration>,
    /// Who asks, as the person will see it
    #[arg(long, default_value = "a script")]
    actor: String,
    /// Print JSON, which is also the default
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let questions = match args.questions() {
        Ok(questions) => questions,
        Err(error) => return usage(&vetogate_text::escape(&format!("{error:#}"))),
    };
    let filing = filing::here()?;
    filing.ensure_someone_can_answer()?;
    let usual = filing.project.policy.approvals().wait;
    let wait = args.wait.map_or(usual, |it| it.try_into().unwrap_or(Duration::ZERO));
    let (number, asked) = match (args.request, questions) {
        (Some(number), questions) => (number, filing.asked(number, questions.as_ref())?),
        (None, Some(questions)) => {
            let (number, asked) = filing.ask(&args.actor, questions)?;
            filing::say_waiting(number);
            (number, asked)
        }
        (None, None) => return usage("ask something, with --confirm, --choice, --text or --file"),
    };
    report(&filing.wait(number, &asked, wait)?, &asked)
}

impl Args {
    fn questions(&self) -> Result<Option<Questions>> {
        if let Some(path) = &self.file {
            return read(path).with_context(|| format!("cannot use {}", path.display())).map(Some);
        }
        let question = |name: &String, prompt: &String, form| Question {
            name: name.clone(),
            prompt: prompt.clone(),
            form,
        };
        let plain = |words: &[String], form: Form| {
            let pairs = words.as_chunks::<2>().0.iter();
            pairs.map(|[name, prompt]| question(name, prompt, form.clone())).collect::<Vec<_>>()
        };
        let mut all = plain(&self.confirm, Form::Confirm);
        all.extend(self.choice.as_chunks::<3>().0.iter().map(|[name, prompt, options]| {
            let options = options.split(',').map(|option| option.trim().to_owned()).collect();
            question(name, prompt, Form::Choice { options })
        }));
        all.extend(plain(&self.text, Form::Text));
        Ok((!all.is_empty()).then(|| Questions::try_from(all)).transpose()?)
    }
}

fn read(path: &Path) -> Result<Questions> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let text = String::from_utf8(files::read_all(source, MOST_BYTES)?)?;
    Ok(serde_json::from_str(&plain(text))?)
}

fn report(status: &RequestStatus, asked: &RequestBody) -> Result<Exit> {
    let RequestStatus { number, state, .. } = *status;
    let Some((verified, proof)) = &status.decided else {
        print_json(&json!({"version": 1, "request": number, "state": state}))?;
        return Ok(if state == RequestState::Waiting { Exit::Waiting } else { Exit::Refused });
    };
    let decision = verified.decision();
    let answers = decision.outcome.is_approval().then(|| verified.answers_to(asked)).transpose()?;
    print_json(&json!({
        "version": 1,
        "request": number,
        "state": if answers.is_some() { "answered" } else { decision.outcome.name() },
        "answers": answers,
        "reason": decision.reason,
        "signers": verified.signers(),
        "asked": asked,
        "proof": proof,
    }))?;
    let is_no = |answers: &vetogate_sign::Answers| answers.values().eq([&Answer::Confirm(false)]);
    Ok(if answers.is_none_or(is_no) { Exit::Refused } else { Exit::Done })
}
