use serde_json::{Value, json};

use crate::support::World;

#[test]
#[ignore = "slow"]
fn a_log_of_many_blocks_is_filtered_in_order_with_no_line_lost_or_repeated() {
    let world = World::new();
    let line = |number: u64| {
        // One line spans whole blocks.
        let padding = "x".repeat(if number == 700 { 600_000 } else { 2900 + number as usize % 97 });
        let line = json!({
            "version": 1, "number": number, "time": format!("{}-01-01T00:00:00Z", 2000 + number / 1000),
            "item": format!("Bash: echo \"é\\{}\"", number % 7), "gate": "hook", "from": "proposed",
            "to": "asked", "reason": padding, "actor": "claude", "rule": "a", "previous": "",
        });
        format!("{line}\n")
    };
    let text: String = (1..=3000).map(line).collect();
    world.write(world.system().state.log(), &(text + "{\"version\":1,\"num"));
    let numbers = |flags: &[&str]| -> Vec<u64> {
        let lines = world.vetogate(&[&["log", "--json"], flags].concat()).succeeded().stdout;
        let number =
            |line| serde_json::from_str::<Value>(line).unwrap()["number"].as_u64().unwrap();
        lines.lines().map(number).collect()
    };
    assert_eq!(numbers(&[]), Vec::from_iter(1..=3000));
    assert_eq!(
        numbers(&["--grep", "\"é\\0", "--to", "asked"]),
        Vec::from_iter((7..=3000).step_by(7))
    );
    assert_eq!(numbers(&["--until", "2000-06-01", "-n", "3"]), [997, 998, 999]);
}
