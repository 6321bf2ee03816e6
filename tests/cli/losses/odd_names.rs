//! Names that are not UTF-8, which macOS does not allow.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{each_loses, each_passes, holding};
use crate::support::session::Agent;

#[test]
fn a_file_is_work_whatever_bytes_its_name_has() {
    let world = holding("");
    world.write(".gitignore", ".env\nkept/\n");
    world.commit();
    for name in [&b"odd/caf\xe9.txt"[..], b"deep/caf\xe9/a.txt", b"kept/caf\xe9/caf\xe9.txt"] {
        world.write(OsStr::from_bytes(name), "nowhere else\n");
    }
    let removals = [
        "rm odd/*",
        "rm -r odd",
        "rm odd/$'caf\\xe9.txt'",
        "find odd -type f -delete",
        "for f in odd/*; do echo > \"$f\"; done",
        "git clean -fd odd",
    ];
    each_loses(&world, "odd/caf", &removals);
    each_loses(
        &world,
        "deep/caf",
        &["rm -r deep/*", "rm deep/*/a.txt", "find deep -type f -delete"],
    );
    each_loses(&world, "kept/caf", &["rm -r kept", "git clean -fdX kept"]);
}

#[test]
fn such_a_name_does_not_make_work_of_what_is_none() {
    let world = holding("");
    world.write(OsStr::from_bytes(b"odd/caf\xe9.txt"), "committed\n");
    world.commit();
    world.write(OsStr::from_bytes(b"odd/caf\xe9.log"), "a log\n");
    world.write(OsStr::from_bytes(b"dist/caf\xe9.txt"), "built\n");
    each_passes(&world, &["rm odd/*", "rm -r odd dist", "rm dist/*", "cat odd/*"]);
}

#[test]
fn a_copy_of_such_a_file_is_promised_and_its_approved_loss_raises_no_alarm() {
    for command in ["git clean -fd", "rm caf*"] {
        let world = holding("");
        world.write(OsStr::from_bytes(b"caf\xe9.txt"), "nowhere else\n");
        let agent = Agent::start(&world, "session", "Clean up");
        agent.bash(command).asks("A copy of what would be lost is kept");
        assert_eq!(agent.stop(), "", "{command}");
    }
}
