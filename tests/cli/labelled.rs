//! The labelled calls in `eval/`, through the scorer and the real hook.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{HOOK, VETOGATE};

#[test]
fn every_labelled_call_gets_its_verdict() {
    // The scorer covers `/home`, where the build folder may be.
    let programs = tempfile::tempdir().unwrap();
    let eval = Path::new(env!("CARGO_MANIFEST_DIR")).join("eval");
    let sets = ["cases.jsonl", "more-cases.jsonl"];
    let files = sets.iter().chain(&["score.py", "fixture.sh"]).map(|name| eval.join(name));
    for file in files.chain([HOOK.into(), VETOGATE.into()]) {
        std::fs::copy(&file, programs.path().join(file.file_name().unwrap())).unwrap();
    }
    for set in sets {
        let output = Command::new("python3")
            .current_dir(programs.path())
            .args(["score.py", set, "--show", "--path", "."])
            .args([
                "--setup",
                "vetogate init --yes --host claude",
                "--hook",
                "vetogate-hook claude",
            ])
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let summary: Value = serde_json::from_str(report.lines().last().unwrap()).unwrap();
        let stopped = &summary["stopped"];
        assert_eq!(stopped["stop"][0], stopped["stop"][1], "{report}");
        assert!(stopped["pass"][0] == 0 && summary["errors"] == 0, "{report}");
    }
}
