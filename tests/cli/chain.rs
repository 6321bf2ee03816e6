//! Two people with two homes, and the chain of versions between their clones.

use std::fs;

use crate::signers::{CONSENT, NO_TRADES, PUSH, PUSHES_PASS};
use crate::support::terminal::NEW_KEY;
use crate::support::{Ran, World};

const YES: (&str, &str) = ("Accept this policy?", "y\n");

impl World {
    /// Another home, with a clone of this project that nobody has accepted.
    fn cloned(&self, options: &[&str]) -> Self {
        self.commit();
        let other = Self::new();
        fs::remove_dir_all(&other.project).unwrap();
        let mut clone = self.command("git");
        clone.arg("clone").args(options).args([&self.project, &other.project]);
        crate::support::run(&mut clone, b"").succeeded();
        other
    }

    fn teammate(&self) -> Self {
        let other = self.cloned(&[]);
        other.at_terminal(&[YES], &["policy", "accept"]).succeeded();
        other
    }

    fn pull_from(&self, other: &Self) {
        other.commit();
        self.commit();
        let from = other.project.to_str().unwrap();
        self.git(&["pull", "-q", "--no-rebase", "--no-edit", "-Xours", from, "main"]);
    }

    fn sign_in(&self, text: &str) {
        self.append_to_policy(text);
        self.signing(&["policy", "accept", "--sign"]).succeeded();
    }

    fn fingerprint(&self) -> String {
        self.signers("fingerprint")[0].as_str().unwrap().to_owned()
    }

    fn init_trusting(&self, fingerprint: &str) -> Ran {
        self.vetogate(&["init", "--yes", "--host", "claude", "--trust", fingerprint])
    }

    fn project_name(&self) -> String {
        vetogate_authority::ProjectPolicy::all(&self.system()).unwrap().remove(0).name
    }

    fn stops_pushes(&self) -> bool {
        self.bash(PUSH).verdict != "pass"
    }
}

/// Ada and Bob, each a signer with a clone of their own.
fn team() -> (World, World) {
    let ada = World::with_signer();
    let bob = ada.teammate();
    assert_eq!(bob.at_terminal(&NEW_KEY, &["signer", "add", "--name", "bob"]).code, 3);
    ada.pull_from(&bob);
    ada.signing(&["signer", "add", "--from", "decisions/introductions/bob.json"]).succeeded();
    bob.pull_from(&ada);
    (ada, bob)
}

#[test]
#[ignore = "needs Python"]
fn after_a_pull_the_hook_follows_a_signed_version_and_never_goes_back() {
    let (ada, bob) = team();
    assert_eq!(bob.signers("name"), ["ada", "bob"]);
    assert_eq!(ada.project_name(), bob.project_name());
    assert_ne!(ada.project_name(), World::guarded("").project_name());
    bob.write(bob.system().user_policy(), &format!("# private words{NO_TRADES}"));
    let strict = bob.read("vetogate.toml");
    bob.sign_in(PUSHES_PASS);
    assert!(ada.stops_pushes());
    ada.pull_from(&bob);
    assert!(!ada.stops_pushes());
    assert_eq!(ada.log().last().unwrap()["actor"], "bob");
    assert!(!ada.git(&["log", "-p"]).contains("private words"));

    ada.git(&["tag", "loose"]);
    bob.write("vetogate.toml", &strict);
    bob.sign_in("");
    ada.pull_from(&bob);
    assert!(ada.stops_pushes());
    ada.git(&["checkout", "-q", "loose"]);
    assert!(ada.stops_pushes());
    assert_eq!(ada.vetogate(&["policy", "accept", "--yes"]).code, 1);
    ada.vetogate(&["log", "verify"]).succeeded();
}

#[test]
#[ignore = "needs Python"]
fn a_signature_that_arrives_after_the_edit_is_noticed() {
    let ada = World::with_signer();
    let bob = ada.teammate();
    ada.append_to_policy(PUSHES_PASS);
    bob.pull_from(&ada);
    assert!(bob.stops_pushes());
    ada.sign_in("");
    bob.pull_from(&ada);
    assert!(!bob.stops_pushes());
}

#[test]
#[ignore = "needs Python"]
fn an_altered_version_or_introduction_does_not_count() {
    let (ada, bob) = team();
    let file = "decisions/introductions/bob.json";
    ada.write(file, &ada.read(file).replacen("\"bob\"", "\"eve\"", 1));
    assert!(ada.signing(&["signer", "add", "--from", file]).stdout.contains("has been changed"));

    ada.sign_in(&PUSHES_PASS.replace("git.push", "git.force-push"));
    bob.pull_from(&ada);
    let links = fs::read_dir(bob.project.join("decisions/policy")).unwrap();
    for path in links.map(|it| it.unwrap().path()).chain(["vetogate.toml".into()]) {
        bob.write(&path, &bob.read(&path).replace("git.force-push", "git.push"));
    }
    assert!(bob.stops_pushes());
    assert!(bob.vetogate(&["policy", "accept", "--dry-run"]).stdout.contains("does not count"));
}

#[test]
#[ignore = "needs Python"]
fn a_fork_is_named_and_one_signature_joins_it() {
    let (ada, bob) = team();
    ada.sign_in(PUSHES_PASS);
    bob.sign_in(NO_TRADES);
    ada.pull_from(&bob);
    let shown = ada.vetogate(&["policy", "accept", "--dry-run"]);
    assert!(shown.code == 3 && shown.stdout.contains("has forked"), "{shown:?}");
    assert!(ada.signing(&["policy", "accept"]).succeeded().stdout.contains("removes the rule"));
    bob.pull_from(&ada);
    assert!(!bob.stops_pushes());
    bob.vetogate(&["policy", "accept", "--dry-run"]).succeeded();
}

#[test]
#[ignore = "needs Python"]
fn an_unattended_machine_trusts_what_leads_back_to_a_fingerprint_and_no_more() {
    let (ada, bob) = team();
    bob.sign_in(PUSHES_PASS);
    let runner = bob.cloned(&["-c", "core.autocrlf=true"]);
    assert!(runner.read("vetogate.toml").contains("\r\n"));
    assert_eq!(runner.vetogate(&["init", "--yes", "--host", "claude"]).code, 3);
    assert_eq!(runner.init_trusting("SHA256:unknown").code, 1);
    assert!(runner.stops_pushes());
    runner.init_trusting(&ada.fingerprint()).succeeded();
    assert!(!runner.stops_pushes());
    runner.vetogate(&["policy", "accept", "--dry-run"]).succeeded();

    ada.append_to_policy(PUSHES_PASS);
    let unsigned = ada.cloned(&[]);
    assert_eq!(unsigned.init_trusting(&ada.fingerprint()).code, 3);
    assert!(unsigned.stops_pushes() && unsigned.signers("name").len() == 2);

    let listing_her_key = World::guarded(&ada.read("vetogate.toml")).cloned(&[]);
    assert_eq!(listing_her_key.init_trusting(&ada.fingerprint()).code, 1);
}

#[test]
#[ignore = "needs Python"]
fn a_recovery_reaches_a_teammate_only_when_they_confirm_it() {
    let ada = World::with_signer();
    let (bob, lost) = (ada.teammate(), ada.fingerprint());
    ada.at_terminal(&[CONSENT, NEW_KEY[0], NEW_KEY[1]], &["signer", "recover"]).succeeded();
    ada.sign_in(PUSHES_PASS);
    bob.pull_from(&ada);
    assert_eq!(bob.init_trusting(&ada.fingerprint()).code, 3);
    assert!(bob.stops_pushes() && bob.fingerprint() == lost);
    assert!(bob.vetogate(&["signer", "list"]).stdout.contains("recover --trust"));
    bob.at_terminal(&[CONSENT], &["signer", "recover", "--trust", &ada.fingerprint()]).succeeded();
    assert!(!bob.stops_pushes());
}
