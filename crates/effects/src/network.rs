//! Fetching from hosts, and sending to them.

use crate::address::{host_of, is_local};
use crate::analysis::Analysis;
use crate::{EffectKind, Operation, OperationKind, word};

impl Analysis<'_> {
    pub fn fetch(&mut self, address: &str) {
        let host = host_of(address);
        if !host.is_empty() {
            self.emit(EffectKind::Fetch { host: word::display(&host) });
        }
    }

    /// Sends data to an address, which is no effect when that is this machine.
    pub fn send(&mut self, kind: OperationKind, address: &str, says: &str) {
        let host = host_of(address);
        if !is_local(&host) {
            let host = Some(word::display(&host));
            self.emit(EffectKind::from(Operation { host, ..Operation::new(kind, says) }));
        } else {
            self.changes_other_host();
        }
    }
}
