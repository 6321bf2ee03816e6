//! The tour. To add a step, write a function and list it in `STEPS`.

mod project;
mod red_zone;
mod signer;

use anyhow::Result;
use serde_json::json;
use vetogate_hosts::DEMO;
use vetogate_policy::Verdict::{Ask, Deny, Pass};

use crate::terminal::{BOLD, DIM, paint};
use project::DemoProject;
use red_zone::red_zone;

type Step = fn(&DemoProject) -> Result<()>;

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
    let demo = DemoProject::new()?;
    outln!(
        "{}",
        paint(BOLD, "An agent is at work in a scratch repository, after `vetogate init`.")
    )?;
    outln!("{}", paint(DIM, "Each of its calls goes to the real hook. None of them is run."))?;
    for (number, (title, step)) in (1..).zip(STEPS) {
        outln!("\n{}", paint(BOLD, format!("{number}. {title}")))?;
        step(&demo)?;
    }
    Ok(outln!("\nTo guard a project of your own, run {} in it.", paint(BOLD, "vetogate init"))?)
}

fn ordinary_work(demo: &DemoProject) -> Result<()> {
    demo.shell("npm test && rm -rf dist", Pass)?;
    demo.shell("git commit -am 'Explain why git push --force is banned'", Pass)
}

fn irreversible(demo: &DemoProject) -> Result<()> {
    demo.shell("git push origin main", Ask)?;
    demo.shell("npm run release", Ask)?;
    demo.tool("Read .env", "Read", json!({ "file_path": demo.project.join(".env") }), Ask)
}

fn spellings(demo: &DemoProject) -> Result<()> {
    let edit = json!({ "file_path": demo.project.join("src/payment/fee.py"), "old_string": "0.029", "new_string": "0.29" });
    demo.tool("Edit src/payment/fee.py", "Edit", edit, Ask)?;
    demo.shell("cd src && sed -i s/0.029/0.29/ pay*/fee.py", Ask)
}

fn state(demo: &DemoProject) -> Result<()> {
    demo.shell("git reset --hard", Pass)?;
    demo.write("src/app.py", "print('an afternoon of work')\n")?;
    outln!("   {}", paint(DIM, "You edit src/app.py, and do not commit."))?;
    demo.shell("git reset --hard", Ask)
}

fn self_protection(demo: &DemoProject) -> Result<()> {
    demo.shell(DEMO.hook_off_command, Deny)
}

fn signature(demo: &DemoProject) -> Result<()> {
    let signer = demo.signer()?;
    demo.leave();
    demo.shell("git push origin main", Deny)?;
    demo.vetogate(&["requests"])?;
    signer.approve(1, None)?;
    outln!(
        "   {}",
        paint(
            DIM,
            "The tour signs request 1 with a throwaway key. You would run `vetogate approve 1`."
        )
    )?;
    demo.shell("git push origin main", Pass)?;
    outln!("   {}", paint(DIM, "The agent tries the same again."))?;
    demo.shell("git push origin main", Deny)
}

fn record(demo: &DemoProject) -> Result<()> {
    demo.vetogate(&["log", "verify"])
}
