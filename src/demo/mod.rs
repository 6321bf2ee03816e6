//! The tour. To add a step, write a function and list it in `STEPS`.

mod red_zone;
mod signer;
mod stage;

use anyhow::Result;
use serde_json::json;
use vetogate_hosts::DEMO;
use vetogate_policy::Verdict::{Ask, Deny, Pass};

use crate::terminal::{BOLD, DIM, paint};
use red_zone::red_zone;
use stage::Stage;

type Step = fn(&Stage) -> Result<()>;

const STEPS: &[(&str, Step)] = &[
    ("Ordinary work is not interrupted", ordinary_work),
    ("What cannot be undone needs a person", irreversible),
    ("A call is judged by what it does, however it is spelled", spellings),
    ("The state of the project matters", state),
    ("An agent cannot switch the guard off", self_protection),
    ("With nobody at the prompt, a yes is a signature, and works once", signature),
    ("A red zone opens for what a person signed, and no more", red_zone),
    ("Every stop is on record", record),
];

pub fn tour() -> Result<()> {
    let stage = Stage::new()?;
    outln!(
        "{}",
        paint(BOLD, "An agent is at work in a scratch repository, after `vetogate init`.")
    )?;
    outln!("{}", paint(DIM, "Each of its calls goes to the real hook. None of them is run."))?;
    for (number, (title, step)) in (1..).zip(STEPS) {
        outln!("\n{}", paint(BOLD, format!("{number}. {title}")))?;
        step(&stage)?;
    }
    Ok(outln!("\nTo guard a project of your own, run {} in it.", paint(BOLD, "vetogate init"))?)
}

fn ordinary_work(stage: &Stage) -> Result<()> {
    stage.shell("npm test && rm -rf dist", Pass)?;
    stage.shell("git commit -am 'Explain why git push --force is banned'", Pass)
}

fn irreversible(stage: &Stage) -> Result<()> {
    stage.shell("git push origin main", Ask)?;
    stage.shell("npm run release", Ask)?;
    stage.tool("Read .env", "Read", json!({ "file_path": stage.project.join(".env") }), Ask)
}

fn spellings(stage: &Stage) -> Result<()> {
    let edit = json!({ "file_path": stage.project.join("src/payment/fee.py"), "old_string": "0.029", "new_string": "0.29" });
    stage.tool("Edit src/payment/fee.py", "Edit", edit, Ask)?;
    stage.shell("cd src && sed -i s/0.029/0.29/ pay*/fee.py", Ask)
}

fn state(stage: &Stage) -> Result<()> {
    stage.shell("git reset --hard", Pass)?;
    stage.write("src/app.py", "print('an afternoon of work')\n")?;
    outln!("   {}", paint(DIM, "You edit src/app.py, and do not commit."))?;
    stage.shell("git reset --hard", Ask)
}

fn self_protection(stage: &Stage) -> Result<()> {
    stage.shell(DEMO.hook_off_command, Deny)
}

fn signature(stage: &Stage) -> Result<()> {
    let signer = stage.signer()?;
    stage.leave();
    stage.shell("git push origin main", Deny)?;
    stage.vetogate(&["requests"])?;
    signer.approve(1, None)?;
    outln!(
        "   {}",
        paint(
            DIM,
            "The tour signs request 1 with a throwaway key. You would run `vetogate approve 1`."
        )
    )?;
    stage.shell("git push origin main", Pass)?;
    outln!("   {}", paint(DIM, "The agent tries the same again."))?;
    stage.shell("git push origin main", Deny)
}

fn record(stage: &Stage) -> Result<()> {
    stage.vetogate(&["log", "verify"])
}
