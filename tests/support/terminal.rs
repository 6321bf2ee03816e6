//! A person at a terminal, with a real passphrase-protected key.

use std::path::PathBuf;
use std::process::Command;

use vetogate_sign::private::{OpenSsh, SigningKey};

use crate::support::agent::TERMINAL;
use crate::support::{Ran, VETOGATE, World, run};

pub const PASSPHRASE: &str = "a passphrase for tests";
/// The passphrase, and Enter.
pub const TYPED: &str = "a passphrase for tests\n";
/// What a person types when a key is made.
pub const NEW_KEY: [(&str, &str); 2] = [("New passphrase", TYPED), ("again", TYPED)];
pub const UNLOCK: (&str, &str) = ("Passphrase for", TYPED);

impl World {
    /// Runs `vetogate` at a terminal, typing each text once the one before it has appeared. All
    /// that it shows is in `stdout`.
    pub fn at_terminal(&self, dialogue: &[(&str, &str)], arguments: &[&str]) -> Ran {
        run(self.terminal(dialogue).arg(VETOGATE).args(arguments), b"")
    }

    /// Such a terminal, for the program that is given as its arguments.
    pub fn terminal(&self, dialogue: &[(&str, &str)]) -> Command {
        let mut terminal = self.command("timeout");
        terminal.args(["60", "python3", TERMINAL]).env("NO_COLOR", "1");
        for (shown, typed) in dialogue {
            terminal.args(["--when", shown, typed]);
        }
        terminal.arg("--");
        terminal
    }

    /// Runs a command that asks for the passphrase, and types it.
    pub fn signing(&self, arguments: &[&str]) -> Ran {
        self.at_terminal(&[UNLOCK], arguments)
    }

    /// Makes and enrols a key, and returns its file. An earlier signer signs a later one in.
    pub fn enrol(&self, name: &str) -> PathBuf {
        let dialogue = [NEW_KEY[0], NEW_KEY[1], UNLOCK];
        self.at_terminal(&dialogue, &["signer", "add", "--name", name]).succeeded();
        self.key_file(name)
    }

    pub fn key_file(&self, name: &str) -> PathBuf {
        self.system().state.keys().join(name)
    }

    pub fn key(&self, name: &str) -> SigningKey {
        let typed = || Ok(PASSPHRASE.to_owned().into());
        SigningKey::unlock(&self.key_file(name), &OpenSsh::from_environment(), typed).unwrap()
    }
}
