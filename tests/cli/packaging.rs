//! From the built executables to a user's home, by the release's own installer.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{HOOK, VETOGATE, World, run};

#[test]
#[ignore = "needs strip"]
fn the_installer_puts_a_working_package_in_an_empty_home_and_refuses_a_changed_one() {
    let (world, root) = (World::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let dist = world.home.join("dist");
    // Without their symbols, the executables are packed several times as fast.
    for (built, name) in [(VETOGATE, "vetogate"), (HOOK, "vetogate-hook")] {
        run(world.command("strip").args([built, "-o", name]), b"").succeeded();
    }
    let mut package = Command::new(root.join("scripts/package"));
    package.arg(&dist).arg(&world.project);
    let archive = run(&mut package, b"").succeeded().stdout;
    let mut release = Command::new("python3");
    release.arg(root.join("packaging/release.py")).arg(&dist);
    release.args([&format!("file://{}", dist.display()), "https://example.com"]);
    run(&mut release, b"").succeeded();

    let shell = |script: &str| run(world.command("bash").args(["-ec", script]), b"");
    shell("sh ~/dist/install.sh; ruby -c ~/dist/vetogate.rb").succeeded();
    shell("~/.local/bin/vetogate init --yes --host claude").succeeded();
    assert_eq!(shell("~/.local/bin/vetogate explain 'git push origin main'").code, 3);
    let completed = "source ~/.local/share/bash-completion/completions/vetogate
        COMP_WORDS=(vetogate rest) COMP_CWORD=1; _vetogate vetogate rest vetogate; echo $COMPREPLY";
    assert_eq!(shell(completed).stdout, "restore\n");
    assert!(world.read("../.local/share/man/man1/vetogate-policy-accept.1").contains("dry\\-run"));
    assert!(world.read("../.local/share/doc/vetogate/THIRD-PARTY.txt").contains("\nrustls "));
    let digest = world.read(dist.join("SHA256SUMS")).split(' ').next().unwrap().to_owned();
    assert!(world.read(dist.join("vetogate.rb")).contains(&format!("sha256 \"{digest}\"")));

    fs::write(archive.trim(), "something else").unwrap();
    let refused = shell("sh ~/dist/install.sh ~/other");
    assert!(refused.code == 1 && refused.stderr.contains("not the file that was released"));
    assert!(!world.home.join("other").exists());
}
