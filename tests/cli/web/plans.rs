//! A plan, from the phone.

use super::Inbox;
use crate::plans::NEW;
use crate::support::World;

#[test]
#[ignore = "needs Python and Chromium"]
fn a_plan_is_signed_with_a_reason_and_one_answer_overturned() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.file_request(&["plan", "submit", &file]);

    phone.sees("#request-1", "the lock on a large table");
    phone.click("#request-1 button[value=approve]");
    assert_eq!(phone.eval("document.activeElement.name"), "feedback");
    phone.click("#request-1 summary");
    phone.fill("#request-1 [name=overturn-1]", "Leave them empty.");
    phone.fill("#request-1 [name=feedback]", "Finance needs it.");
    world.write(".git/index.lock", "");
    phone.decide(1, "approve", "Leave them empty.");
    phone.sees("#request-1", "it is not committed");

    let entry = &world.decisions(&[])[0];
    assert_eq!(entry["overturned"][0]["question"], "Answer 2: What happens to old orders?");
    assert_eq!(entry["reason"], "Finance needs it.");
    world.append_to(NEW).passes();
}
