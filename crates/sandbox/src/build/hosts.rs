//! Rules for the agent clients' own folders.

use std::path::PathBuf;

use vetogate_hosts::Host;

use super::builder::{RulesBuilder, SandboxInputs};
use crate::clients::scripts_in;
use crate::{Access, Error};

impl RulesBuilder<'_> {
    pub(super) fn clients(&mut self) -> Result<(), Error> {
        let SandboxInputs { system, hosts, survey, .. } = self.inputs;
        for host in Host::ALL {
            let (folder, own) = (host.user_folder(&system.home), host.sandbox());
            if !hosts.contains(&host) {
                self.rules.narrow(&folder, Access::Read);
                let hides_private = survey.path_access.has_private_tier();
                let logins = host.locations().files.logins.iter();
                for name in logins.chain(own.transcripts.iter().filter(|_| hides_private)) {
                    self.rules.narrow(&folder.join(name), Access::Absent);
                }
                continue;
            }
            self.placeholders.make(&folder, None)?;
            self.rules.set(&folder, Access::Write);
            for (name, text) in own.settings {
                self.placeholders.make(&folder.join(name), *text)?;
            }
            let names = own.settings.iter().map(|(name, _)| name).chain(own.named);
            for path in names.map(|name| folder.join(name)).chain(scripts_in(&folder)) {
                self.rules.narrow(&path, Access::Read);
            }
            for path in own.fresh.iter().map(|name| folder.join(name)) {
                self.placeholders.make(&path, None)?;
                self.rules.narrow(&path, Access::Fresh);
            }
        }
        Ok(())
    }

    /// Fails if a client's settings would be hidden, since it would then run without the hook.
    pub(super) fn ensure_settings_show(&self) -> Result<(), Error> {
        let SandboxInputs { system, hosts, cwd, survey, .. } = self.inputs;
        let is_near = |file: &PathBuf| {
            let owner = file.ancestors().nth(2);
            owner.is_none_or(|it| {
                it == system.home || it == survey.root || !survey.root.starts_with(it)
            })
        };
        let mut all =
            hosts.iter().flat_map(|host| host.settings_files(&system.home, cwd)).filter(is_near);
        let is_hidden = |file: &PathBuf| {
            file.canonicalize().is_ok_and(|real| self.rules.access(&real) == Access::Absent)
        };
        all.find(is_hidden).map_or(Ok(()), |file| Err(Error::HidesSettings(file)))
    }
}
