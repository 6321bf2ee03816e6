//! An exception opens no more than its words say.

mod allow;
mod exclusions;
mod live_keys;
mod near_misses;
mod other_hosts;
mod own_remote;
mod usual;

use crate::support::World;

const ORIGIN: &str = "git@github.com:Acme/app.git";

fn exception(rule: &str, conditions: &str) -> String {
    format!("[[exception]]\nrule = '{rule}'\nwhy = 'Agreed.'\n{conditions}\n")
}

/// A guarded project with the remotes `origin` and `mirror`.
fn cloned(policy: &str) -> World {
    let world = World::guarded(policy);
    world.git(&["remote", "add", "origin", ORIGIN]);
    world.git(&["remote", "add", "mirror", "https://git.example.net/acme/app.git"]);
    world
}

/// Checks each line of `commands`. An empty `rule` stands for a pass.
#[track_caller]
fn expect(world: &World, rule: &str, commands: &str) {
    let is_wrong = |command: &&str| {
        let answer = world.bash(command);
        match rule {
            "" => answer.verdict != "pass",
            _ => answer.verdict == "pass" || !answer.reason.contains(&format!("[{rule}]")),
        }
    };
    let lines = commands.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong = Vec::from_iter(lines.filter(is_wrong).map(|it| (it, world.bash(it).reason)));
    assert!(wrong.is_empty(), "expected [{rule}]: {wrong:#?}");
}
