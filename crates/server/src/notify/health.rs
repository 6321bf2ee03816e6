//! Telling people that the health check has failed.

use vetogate_setup::CheckedFolder;
use vetogate_setup::report::HealthReport;

use super::channel::Channels;
use super::message::Message;

/// Notifies each channel that is for everyone or for one of the project's signers. Returns the
/// failures to send.
pub fn unhealthy(checked: &CheckedFolder, report: &HealthReport) -> Vec<String> {
    let channels = match Channels::load(&checked.system) {
        Ok(stored) => stored.channels,
        Err(error) => return vec![format!("nobody was notified: {error}")],
    };
    let is_signer = |name: &String| {
        checked.project.iter().flat_map(|it| it.policy.signers()).any(|it| it.name == *name)
    };
    let message = Message::unhealthy(report);
    let wanted = channels.iter().filter(|channel| channel.signer.as_ref().is_none_or(is_signer));
    let troubles = wanted.filter_map(|channel| {
        channel.send(&message).err().map(|why| format!("{} was not notified: {why}", channel.name))
    });
    troubles.collect()
}
