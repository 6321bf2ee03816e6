//! Serving the broker the index of private passages, since it cannot read the private tier itself.

use std::error::Error;
use std::os::unix::net::UnixListener;

use vetogate_authority::project_at;
use vetogate_ship::private::Passages;
use vetogate_sys::{Channel, System};

/// Sends each caller the index as the tier is at that moment. It reads nothing from them.
pub(crate) fn serve(system: &System, listener: &UnixListener) {
    for caller in listener.incoming().flatten().flat_map(Channel::new) {
        // A caller that is gone needs no answer.
        let _ = caller.send(&load(system).map_err(|error| error.to_string()));
    }
}

fn load(system: &System) -> Result<Passages, Box<dyn Error>> {
    let project = project_at(system, &std::env::current_dir()?)?.ok_or("it has no policy")?;
    Ok(Passages::of_project(system, &project.root.ok_or("it has no project")?, &project.policy)?)
}
