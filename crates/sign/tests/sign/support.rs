use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use jiff::Timestamp;
use serde_json::json;
use tempfile::TempDir;
use vetogate_sign::private::{KeyError, OpenSsh, Passphrase, SigningKey};
use vetogate_sign::*;

pub const PASSPHRASE: &str = "correct hörse";
pub const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
pub const LATER: Timestamp = Timestamp::constant(1_800_000_900, 0);

pub fn typed(text: &str) -> impl FnOnce() -> io::Result<Passphrase> {
    move || Ok(Passphrase::new(text.to_owned()))
}

pub fn unlock(path: &Path, passphrase: &str) -> Result<SigningKey, KeyError> {
    SigningKey::unlock(
        path,
        &OpenSsh { keygen: "ssh-keygen".into(), agent: None },
        typed(passphrase),
    )
}

pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// A scratch folder with a key that the real ssh-keygen made.
pub struct KeyFolder(pub TempDir);

impl KeyFolder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(options: &str, passphrase: &str) -> Self {
        let folder = Self::empty();
        succeed(folder.keygen(options).args(["-q", "-a", "1", "-f", "key", "-N", passphrase]));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn keygen(&self, arguments: &str) -> Command {
        let mut command = Command::new("ssh-keygen");
        command.args(arguments.split(' ')).current_dir(&self.0).env_remove("SSH_AUTH_SOCK");
        command
    }

    pub fn public_key(&self) -> PublicKey {
        fs::read_to_string(self.path("key.pub")).unwrap().parse().unwrap()
    }

    /// Signs an approval with `ssh-keygen -Y sign`, as `prepare` adjusts it.
    pub fn keygen_signs(&self, namespace: &str, prepare: impl Fn(&mut Command)) -> Signed {
        let statement = statement(&[&approval()]);
        fs::write(self.path("message"), statement.text()).unwrap();
        let mut command = self.keygen(&format!("-Y sign -f key -n {namespace}"));
        prepare(command.stdin(fs::File::open(self.path("message")).unwrap()));
        let armoured = String::from_utf8(succeed(&mut command).stdout).unwrap();
        Signed { statement, signature: Signature::Ssh(armoured) }
    }

    pub fn assert_keygen_verifies(&self, key: &PublicKey, signed: &Signed) {
        let Signature::Ssh(armoured) = &signed.signature else { panic!("not an SSH signature") };
        fs::write(self.path("signers"), format!("ada {key}\n")).unwrap();
        fs::write(self.path("message"), signed.statement.text()).unwrap();
        fs::write(self.path("message.sig"), armoured).unwrap();
        let mut command = self.keygen("-Y verify -f signers -I ada -n vetogate -s message.sig");
        succeed(command.stdin(fs::File::open(self.path("message")).unwrap()));
    }
}

pub fn new_key() -> SigningKey {
    unlock(&KeyFolder::with("-t ed25519", PASSPHRASE).path("key"), PASSPHRASE).unwrap()
}

pub fn trusting(keys: &[(&str, &PublicKey)]) -> Trust {
    let signer = |(name, key): &(&str, &PublicKey)| Signer {
        name: (*name).to_owned(),
        key: (*key).clone(),
        kinds: None,
    };
    Trust { project: "shop".into(), signers: keys.iter().map(signer).collect() }
}

pub fn call(script: &str, target: &str) -> RequestBody {
    let content = Content::Call {
        tool: "Bash".into(),
        input: json!({"command": "./release.sh", "timeout": 0.1}),
        directory: "/shop".into(),
        facts: vec![Section { title: "release.sh".into(), text: script.into() }],
    };
    RequestBody {
        session: Some("one".into()),
        scopes: vec![Scope { rule: "git.push".into(), target: target.into() }],
        ..RequestBody::new("shop", "claude", "pushes 3 commits", content)
    }
}

pub fn push() -> RequestBody {
    call("git push", "origin main")
}

pub fn approval() -> Decision {
    Decision::new(&push(), Some(1), Outcome::approve(&push(), LATER).unwrap(), None).unwrap()
}

pub fn statement(decisions: &[&Decision]) -> Statement {
    Statement::new(decisions.iter().copied().cloned().collect(), NOW).unwrap()
}

/// The proof of the first decision, after a trip through its stored form.
pub fn proof(signed: &[&Signed]) -> Proof {
    let id = signed[0].statement.claims()[0].id;
    let proof = Proof::new(id, signed.iter().copied().cloned().collect());
    serde_json::from_str(&json!(proof).to_string()).unwrap()
}

pub fn refusal(key: &PublicKey, signed: &Signed) -> Option<Refusal> {
    trusting(&[("ada", key)]).verify(&proof(&[signed]), &Quorum::ONE).err()
}

pub fn verified(shown: &RequestBody, outcome: Outcome) -> Verified {
    let key = new_key();
    let decision = Decision::new(shown, None, outcome, None).unwrap();
    let signed = key.sign(statement(&[&decision])).unwrap();
    trusting(&[("ada", key.public_key())]).verify(&proof(&[&signed]), &Quorum::ONE).unwrap()
}
