//! A proposal in the browser.

use super::Inbox;
use crate::proposals::{AFTER, BEFORE, PAGE, POLICY, PRICES};
use crate::support::World;

#[test]
#[ignore = "needs Python and Chromium"]
fn a_proposal_shows_as_a_diff_and_a_touch_applies_it() {
    let world = World::guarded(POLICY);
    world.write(PRICES, BEFORE);
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let number = world.propose(PAGE).json()["request"].as_u64().unwrap();
    phone.sees(".added ~ .removed", "Basic costs $10.");
    phone.sees(".added ~ .added", "Basic costs $12.");
    phone.decide(number, "approve", "Signed by ada");
    assert_eq!(world.read(PRICES), AFTER);
}
