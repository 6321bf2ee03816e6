//! Random sequences of approving, using, revoking, killing, pausing and letting time pass, with one
//! file damaged or lost and the server coming and going, never allow what a simple model forbids.
//!
//! Every run draws new sequences. `MODEL_RUNS` says how many, and `MODEL_SEED` repeats a failure,
//! though perhaps with another file of the same kind.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod agent;
mod client;
mod damage;
mod model;
mod person;
mod run;
mod server;
#[allow(dead_code)]
#[path = "../support/world.rs"]
mod world;

use vetogate_sign::private::SigningKey;

use run::{Queue, Run};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

fn compare_with_the_model(queue: Queue, runs: u64, run: fn(Run<'_>) -> usize) {
    let folder = tempfile::tempdir().unwrap();
    let passphrase = || Ok("a passphrase for tests".to_owned().into());
    let key = SigningKey::create(&folder.path().join("key"), "ada", passphrase).unwrap();
    let first = setting("MODEL_SEED").unwrap_or_else(|| fastrand::u32(..).into());
    let seeds = first..first + setting("MODEL_RUNS").unwrap_or(runs);
    let allowed: usize = seeds.map(|seed| run(Run::new(queue, &key, seed))).sum();
    println!("{allowed} attempts were allowed after damage, each rightly");
}

#[test]
#[ignore = "slow"]
fn a_local_agent_is_allowed_nothing_that_the_model_forbids() {
    compare_with_the_model(Queue::Local, 12, |run| run.take_steps());
}

#[test]
#[ignore = "slow"]
fn a_remote_agent_is_allowed_nothing_that_the_model_forbids() {
    compare_with_the_model(Queue::Remote, 12, |run| run.take_steps());
}

#[test]
#[ignore = "slow"]
fn damage_to_each_file_in_turn_opens_nothing_for_a_local_agent() {
    compare_with_the_model(Queue::Local, 4, |run| run.damage_each_file());
}

#[test]
#[ignore = "slow"]
fn damage_to_each_file_in_turn_opens_nothing_for_a_remote_agent() {
    compare_with_the_model(Queue::Remote, 4, |run| run.damage_each_file());
}

#[test]
fn a_kill_that_a_remote_agent_has_not_heard_of_bars_the_prompt_however_old_it_is() {
    compare_with_the_model(Queue::Remote, 1, |run| run.kill_unheard_for_a_month());
}
