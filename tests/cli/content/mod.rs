//! The presets, the review and the claim ledger.

mod blocked;
mod presets;
mod review;
mod saved;
mod setup;

use serde_json::{Value, json};

use crate::support::{Answer, World, run};

const LEDGER: &str = "brain/ledger.md";
const POST: &str = "output/posts/new.md";

/// The example business, with more at the end of its policy, accepted and without git.
pub fn bakery(more: &str) -> World {
    let mut world = World::new();
    world.project = world.home.join("bakery");
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bakery");
    let mut copy = world.command("cp");
    run(copy.current_dir(&world.home).args(["-R", example, "bakery"]), b"").succeeded();
    world.write("vetogate.toml", &(world.read("vetogate.toml") + more));
    world.accept(&world.project);
    world
}

fn writes(world: &World, path: &str, text: &str) -> Answer {
    world.tool("Write", json!({"file_path": world.project.join(path), "content": text}))
}

fn report(world: &World, path: &str) -> Value {
    world.vetogate(&["review", path, "--json"]).json()
}

/// `RULE LINE` for each thing to fix.
fn fixes(world: &World, path: &str) -> Vec<String> {
    let report = report(world, path);
    let rules = report["rules"].as_array().unwrap().iter();
    let fixes = rules.flat_map(|rule| {
        let name = rule["rule"].as_str().unwrap();
        rule["fixes"].as_array().unwrap().iter().map(move |fix| format!("{name} {}", fix["line"]))
    });
    fixes.collect()
}
