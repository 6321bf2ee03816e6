//! What the agent made may go, and what was there before it is not the agent's.

use super::{agent_runs, holding, person_runs};
use crate::support::World;

/// A script that does this in a way that the hook cannot see into, as a compiled program would.
fn opaque(command: &str) -> String {
    format!("eval \"$(echo '{}' | tr A-Z a-z)\"\n", command.to_uppercase())
}

/// With a script that saves `ideas.md` by renaming.
fn with_renaming_script(name: &str) -> World {
    let world = holding("");
    world.write(name, &opaque("cp ideas.md new; mv new ideas.md"));
    world.commit();
    world.write("ideas.md", "nowhere else\n");
    world
}

#[test]
fn a_file_that_a_formatter_saves_by_renaming_stays_the_persons() {
    for (script, arguments) in [("fix.sh", ""), ("tool.sh", "--write"), ("tool.sh", "ideas.md")] {
        let world = with_renaming_script(script);
        agent_runs(&world, &format!("sh {script} {arguments}"));
        world.bash("rm ideas.md").asks("ideas.md");
        world.bash("rm *.md").asks("ideas.md");
    }
}

#[test]
fn the_agents_own_file_stays_its_own_when_it_is_formatted() {
    for (script, arguments) in [("fix.sh", ""), ("tool.sh", "ideas.md")] {
        let world = with_renaming_script(script);
        person_runs(&world, "rm ideas.md");
        agent_runs(&world, "echo mine > ideas.md");
        agent_runs(&world, &format!("sh {script} {arguments}"));
        world.bash("rm ideas.md").passes();
    }
}

#[test]
fn what_the_agent_made_may_go_by_any_route() {
    let world = holding("");
    world.write("fixtures.sh", &opaque("echo 1 > table.csv"));
    world.commit();
    agent_runs(&world, "sh fixtures.sh");
    agent_runs(&world, "sh fixtures.sh table.csv");
    agent_runs(&world, "echo try > src/try.py");
    for command in ["rm *.csv", "find . -name '*.csv' -delete", "rm -r src"] {
        world.bash(command).passes();
    }
    world.write("later.csv", "the person's\n");
    world.bash("rm *.csv").asks("in later.csv.");
}
