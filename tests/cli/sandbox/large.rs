//! A project so large that a watcher keeps its survey.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::support::World;

#[test]
#[ignore = "needs bubblewrap"]
fn a_zone_that_appears_or_moves_is_protected_by_the_very_next_sandbox() {
    let world = World::guarded("");
    (0..600).for_each(|file| world.write(format!("apps/{}/{file}.py", file % 40), ""));
    world.tries(&[], &["touch apps/1/new.py"], &[]);
    let is_watched = |_| {
        sleep(Duration::from_millis(10));
        let mut names = fs::read_dir(world.system().state.sandboxes()).unwrap().flatten();
        names.any(|it| {
            it.path().extension().is_none()
                && it.file_name().to_string_lossy().starts_with("watch-")
        })
    };
    assert!((0..3_000).any(is_watched), "no watcher was started");

    world.write("apps/7/deep/er/migrations/1.sql", "");
    world.tries(&[], &["mkdir -p apps/8/a/billing"], &["touch apps/7/deep/er/migrations/2.sql"]);
    fs::rename(world.project.join("apps/7"), world.project.join("moved")).unwrap();
    world.tries(&[], &[], &["touch apps/8/a/billing/x", "touch moved/deep/er/migrations/2.sql"]);
    world.write("moved/deep/payment/card.py", "");
    fs::rename(world.project.join("apps/8/a/billing"), world.project.join("apps/8/a/bills"))
        .unwrap();
    world.tries(&[], &["touch apps/8/a/bills/x"], &["touch moved/deep/payment/x"]);

    // More events than the kernel queues.
    for _ in 0..9_000 {
        fs::write(world.project.join("apps/1/churn"), "").unwrap();
        fs::remove_file(world.project.join("apps/1/churn")).unwrap();
    }
    world.write("apps/9/migrations/1.sql", "");
    world.tries(&[], &[], &["touch apps/9/migrations/2.sql"]);
}
