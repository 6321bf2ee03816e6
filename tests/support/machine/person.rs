//! People with keys. Making a key is slow, so all tests of one executable share these.

use std::sync::LazyLock;

use vetogate_sign::private::SigningKey;
use vetogate_sign::{Signed, Statement};

pub static ADA: Person = Person { name: "ada", key: LazyLock::new(new_key) };
pub static BOB: Person = Person { name: "bob", key: LazyLock::new(new_key) };
/// No policy lists her.
pub static EVE: Person = Person { name: "eve", key: LazyLock::new(new_key) };

pub struct Person {
    pub name: &'static str,
    key: LazyLock<SigningKey>,
}

impl Person {
    pub fn sign(&self, statement: Statement) -> Signed {
        self.key.sign(statement).unwrap()
    }

    /// The table that makes them a signer in a policy.
    pub fn listing(&self) -> String {
        format!("\n[[signer]]\nname = '{}'\nkey = '{}'\n", self.name, self.key.public_key())
    }
}

fn new_key() -> SigningKey {
    let folder = tempfile::tempdir().unwrap();
    let passphrase = || Ok("a passphrase for tests".to_owned().into());
    SigningKey::create(&folder.path().join("key"), "test", passphrase).unwrap()
}
