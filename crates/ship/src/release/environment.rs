//! The variables with which a program can publish.

use std::process::Command;

use vetogate_authority::items::PASS_VARIABLE;
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::Policy;

pub const PUBLISH_LOCK: &str = PUBLISH_LOCKS[0];
pub const SEND_LOCK: &str = PUBLISH_LOCKS[1];
/// Holds the path of the signed copy.
pub const ARTIFACT: &str = "VETOGATE_ARTIFACT";
/// Credentials that are good for publishing, and of no use to a build.
const TOKENS: [&str; 9] = [
    "CLOUDFLARE_API_TOKEN",
    "FIREBASE_TOKEN",
    "NEOCITIES_API_KEY",
    "NETLIFY_AUTH_TOKEN",
    "RSYNC_PASSWORD",
    "SMTP_PASSWORD",
    "SURGE_TOKEN",
    "SWA_CLI_DEPLOYMENT_TOKEN",
    "VERCEL_TOKEN",
];

pub fn is_on(lock: &str) -> bool {
    std::env::var_os(lock).is_some_and(|value| value == "1")
}

/// Removes the variables that would let the command publish.
pub fn without_publishing<'a>(command: &'a mut Command, policy: &Policy) -> &'a mut Command {
    let listed = policy.ship_targets().flat_map(|target| &target.variables).map(String::as_str);
    for name in listed.chain(PUBLISH_LOCKS).chain(TOKENS).chain([ARTIFACT, PASS_VARIABLE]) {
        command.env_remove(name);
    }
    command
}
