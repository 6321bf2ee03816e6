//! The tour's signer. Its key is listed in the scratch project alone, and goes with it.

use std::path::Path;

use anyhow::Result;
use vetogate_authority::{AcceptTarget, enrol};
use vetogate_requests::{Choice, Reply, Requests};
use vetogate_sign::private::SigningKey;
use vetogate_sys::{Id, System};

const NAME: &str = "demo";

pub struct DemoSigner {
    key: SigningKey,
    system: System,
}

impl DemoSigner {
    pub fn enrol(home: &Path, project: &Path) -> Result<Self> {
        let system = System::in_home(home)?;
        let passphrase = Id::random()?.to_string();
        let path = vetogate_setup::keys::path_for(&system, NAME);
        let key = SigningKey::create(&path, NAME, || Ok(passphrase.into()))?;
        let listed = vetogate_policy::Signer {
            name: NAME.to_owned(),
            key: key.public_key().to_string(),
            kinds: Vec::new(),
        };
        enrol(&system, AcceptTarget::Project(project), listed, NAME)?;
        Ok(Self { key, system })
    }

    pub fn approve(&self, number: u64, reason: Option<&str>) -> Result<()> {
        let requests = Requests::new(&self.system);
        let statement = requests.draft(&[Choice {
            number,
            reply: Reply::APPROVE,
            feedback: reason.map(str::to_owned),
        }])?;
        requests.submit(&self.key.sign(statement)?)?;
        Ok(())
    }
}
