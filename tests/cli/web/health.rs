//! The health report, on the phone.

use serde_json::{Value, json};
use vetogate_setup::report::HealthReport;

use super::Inbox;
use crate::support::World;

#[test]
#[ignore = "needs Python and Chromium"]
fn the_health_page_draws_each_trend_and_shows_findings_as_text() {
    let world = World::under_policy(
        "[[exception]]\nrule = \"git.push\"\nbranch = \"feat/*\"\nwhy = \"<i>Reviewed</i> later\"\n\
         [health.jobs]\nbackup = \"1d\"\n",
    );
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let page = format!("{}/report", inbox.url);
    phone.open(&page);
    phone.sees("main", "No report yet");

    let ran = world.vetogate(&["health"]);
    assert!(ran.code == 1 && ran.stdout.contains("The inbox answers at"), "{ran:#?}");
    let file = HealthReport::path(&world.system(), Some(&world.project));
    let mut report: Value = serde_json::from_str(&world.read(&file)).unwrap();
    let night = |night: u64| {
        let mut run = report["runs"][0].clone();
        (run["rules"], run["pinned_tests"]) = (json!(3 + night / 2), json!(night / 3));
        run["interruptions_a_day"] = json!(20 - night + night % 3);
        run["seconds_to_decide"] = json!(600 - 25 * night);
        run
    };
    report["runs"] = (0..14).map(night).collect();
    world.write(&file, &report.to_string());
    phone.open(&page);
    phone.sees(".findings", "backup has never reported");
    phone.sees("main", "<i>Reviewed</i> later");
    phone.sees(".trends", "down from 10 minutes");
    let drawn = "[...document.querySelectorAll('polyline')].map(it => it.points.length)";
    assert_eq!(phone.eval(drawn), json!([14, 14, 14, 14, 14]));
    assert_eq!(phone.eval("document.documentElement.scrollWidth <= innerWidth"), true);
}
