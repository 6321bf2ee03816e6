//! Settings under which a host would skip the hook with no warning.

use std::path::Path;

use anyhow::{Result, bail};
use vetogate_hosts::Host;
use vetogate_hosts::settings::read_text;
use vetogate_policy::mistyped;

/// Fails if the hook would not run in `folder`.
pub fn check(host: Host, home: &Path, folder: &Path, managed: bool) -> Result<()> {
    let (locations, user) = (host.locations(), host.user_folder(home));
    for file in host.settings_files(home, folder) {
        let is_machines = file.starts_with(locations.managed_folder());
        let is_loaded = is_machines || file.starts_with(&user) || file.starts_with(folder);
        // A file that cannot be parsed switches nothing off, and is reported if we must edit it.
        let text = read_text(&file).ok().flatten().filter(|_| is_loaded);
        let Some(settings) = text.and_then(|text| locations.syntax(&file).parse(&text).ok()) else {
            continue;
        };
        let name = file.display();
        if let Some(key) = locations.switch(&settings, managed).filter(|_| is_machines || !managed)
        {
            let or = if managed { "" } else { ", or use --managed" };
            bail!(
                "nothing was changed, because `{key}` in {name} would switch the hook off: remove it{or}"
            );
        }
        if let Some(value) = mistyped(locations.files, &settings)
            .first()
            .filter(|_| file == user.join(locations.hook_file))
        {
            bail!("nothing was changed, because {} ignores all of {name}: {value}", host.title());
        }
    }
    Ok(())
}
