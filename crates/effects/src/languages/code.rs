//! How a piece of code is run, and what it is aimed at.

use crate::analysis::Process;
use crate::catalogue::Language;
use crate::word;

/// How a piece of code is run.
#[derive(Debug, Clone)]
pub(crate) struct Code<'c> {
    pub language: Language,
    /// The operands that are not code.
    pub arguments: &'c [String],
    pub aim: Aim,
    pub process: &'c Process,
}

/// The host and the named target of an operation or a database statement.
#[derive(Debug, Clone, Default)]
pub(crate) struct Aim {
    /// `None` for this machine.
    pub host: Option<String>,
    pub target: Option<String>,
}

impl Aim {
    /// A target that is an address keeps only its last name, so no password in it is passed on.
    pub fn new(host: Option<&str>, target: Option<&str>) -> Self {
        let name = |target: &str| match target.split_once("://") {
            Some((_, address)) => {
                let address = address.rsplit('@').next().unwrap_or_default();
                word::display(word::base_name(address.split('?').next().unwrap_or_default()))
            }
            None => word::display(target),
        };
        Self { host: host.map(word::display), target: target.map(name) }
    }
}
