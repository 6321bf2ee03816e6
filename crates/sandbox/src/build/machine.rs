//! Rules for what lies outside the project: the system, the home, credentials and our own files.

use std::env;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use vetogate_policy::sections::sandbox::{credential_stores, path_from, tool_caches};
use vetogate_sys::files;

use super::builder::{RulesBuilder, SandboxInputs, access_to};
use crate::{Access, Error, sockets};

/// What a confined `vetogate explain` or `review` reads of the state folder.
const READABLE_STATE: [&str; 2] = ["accepted", "projects.json"];

impl RulesBuilder<'_> {
    pub(super) fn system_and_home(&mut self) {
        let SandboxInputs { system, settings, survey, .. } = self.inputs;
        let (home, rules) = (&system.home, &mut self.rules);
        if cfg!(target_os = "linux") {
            rules.set(Path::new("/run"), Access::Fresh);
            // It is often a link into /run, which was just emptied.
            rules.set(Path::new("/etc/resolv.conf"), Access::Read);
        }
        let temporary = env::var_os("TMPDIR").map(|it| files::resolved(Path::new(&it)));
        let temporary = temporary.filter(|it| it.is_absolute() && !home.starts_with(it));
        for scratch in ["/tmp", "/var/tmp"].map(PathBuf::from) {
            rules.set(&scratch, Access::Write);
        }
        // The home may itself lie in a scratch folder.
        rules.set(home, Access::Read);
        let extra = settings.write.iter().map(|path| path_from(path, home));
        for folder in temporary.into_iter().chain(tool_caches(home)).chain(extra) {
            if !files::resolved(&folder).starts_with(&survey.root) {
                rules.set(&folder, Access::Write);
            }
        }
        let anchors = survey.path_access.anchors().into_iter().filter(|anchor| anchor.is_in_home);
        for anchor in anchors {
            match access_to(anchor.level) {
                Access::Write => rules.set(&home.join(anchor.path), Access::Write),
                less => rules.narrow(&home.join(anchor.path), less),
            }
        }
    }

    pub(super) fn hide_credentials_and_sockets(&mut self) -> Result<(), Error> {
        let SandboxInputs { system, settings, hosts, survey, .. } = self.inputs;
        let home = &system.home;
        let exposed: Vec<_> = settings.expose.iter().map(|path| path_from(path, home)).collect();
        let own_folders: Vec<_> = hosts.iter().map(|host| host.user_folder(home)).collect();
        // Only what exists can be hidden, so make tmux's socket folder now, in case tmux starts
        // later.
        let _ = DirBuilder::new().mode(0o700).create(sockets::tmux_folder());
        let sockets = sockets::known(home).into_iter().chain([sockets::tmux_folder()]);
        let stores = credential_stores(&self.facts).map_err(std::io::Error::other)?.into_iter();
        let before = self.rules.clone();
        for path in stores
            .filter(|store| !own_folders.iter().any(|own| store.starts_with(own)))
            .chain(sockets.filter(|socket| !socket.starts_with(&survey.root)))
        {
            self.rules.narrow(&path, Access::Absent);
        }
        for path in &exposed {
            match before.access(&files::resolved(path)) {
                Access::Absent => {}
                access => self.rules.set(path, access.max(Access::Read)),
            }
        }
        for path in &settings.hide {
            self.rules.narrow(&path_from(path, home), Access::Absent);
        }
        Ok(())
    }

    pub(super) fn own_files(&mut self) -> Result<(), Error> {
        let (system, rules) = (self.inputs.system, &mut self.rules);
        if rules.access(&files::resolved(&system.config)) == Access::Write {
            self.placeholders.make(&system.config, None)?;
        }
        rules.make_read_only(&system.config);
        let own = env::current_exe()?;
        rules.make_read_only(&own);
        rules.make_read_only(&own.with_file_name("vetogate-hook"));
        rules.narrow(system.state.path(), Access::Absent);
        for name in READABLE_STATE {
            rules.set(&system.state.path().join(name), Access::Read);
        }
        Ok(())
    }
}
