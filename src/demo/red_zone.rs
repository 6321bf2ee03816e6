//! The tour's step about plans.

use anyhow::Result;
use vetogate_policy::Verdict::{Deny, Pass};
use vetogate_sys::Clock;

use super::project::DemoProject;
use crate::terminal::{DIM, paint};

const SHEET: &str = "decisions/raise-the-fee.md";
const EDIT: &str = "sed -i s/0.029/0.031/ src/payment/fee.py";
const PLAN: &str = "# Raise the card fee

## Need
The card processor has raised its rate.

## Cost
Each sale loses 0.2 percent.

## Boundary
The rate alone. Refunds stay as they are.

## Decisions
### Do open orders get the new rate?
Answer: No, they keep the rate that was quoted.
Most likely wrong: an order that is edited is quoted again.
";

pub fn red_zone(demo: &DemoProject) -> Result<()> {
    let signer = demo.signer()?;
    demo.shell(EDIT, Deny)?;
    let tomorrow = (Clock::real().now() + jiff::SignedDuration::from_hours(24)).strftime("%F");
    let terms = format!("branch: main\nexpires: {tomorrow}\npaths: [src/payment/fee.py]");
    demo.write(SHEET, &format!("---\n{terms}\n---\n{PLAN}"))?;
    outln!("   {}", paint(DIM, "The agent writes a one-page plan, and the tour signs it."))?;
    signer.approve(demo.file(&["plan", "submit", SHEET])?, Some("The rate is in the contract."))?;
    demo.vetogate(&["decisions"])?;
    demo.shell(EDIT, Pass)?;
    demo.shell("echo 'FULL = True' > src/payment/refund.py", Deny)
}
