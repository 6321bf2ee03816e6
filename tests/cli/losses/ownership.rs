//! What the agent made may go, and what was there before it is not the agent's.

use super::{agent_runs, holding, person_runs};
use crate::support::World;
use crate::support::files::await_file_clock;
use crate::support::session::Agent;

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

/// The hook sees `command`, and `script` is what the program does.
fn program_runs(agent: &Agent<'_>, command: &str, script: &str) {
    agent.call(command, Some(&format!("sleep 0.02; {script}"))).passes();
}

#[test]
#[ignore = "slow"]
fn a_file_that_any_program_saves_by_renaming_stays_the_persons() {
    for command in ["make", "pre-commit run -a", "npm run fix", "some-tool notes/ideas.md"] {
        let world = holding("notes/ideas.md");
        await_file_clock();
        let agent = Agent::start(&world, "session", "Tidy up");
        for _turn in 0..2 {
            program_runs(&agent, command, "cp notes/ideas.md new; mv new notes/ideas.md");
            for removal in ["rm notes/ideas.md", "rm notes/*", "rm -r notes"] {
                agent.call(removal, None).asks("notes/ideas.md");
            }
            agent.stop();
            agent.prompt("Go on");
            agent.call("rm notes/ideas.md", None).asks("notes/ideas.md");
        }
    }
}

#[test]
fn what_a_program_made_may_go_whatever_its_name_and_however_often_it_ran() {
    for command in ["python3 fix_data.py", "ruff format . && make"] {
        let world = holding("data/mine.json");
        let agent = Agent::start(&world, "session", "Make the tables");
        for _turn in 0..2 {
            program_runs(&agent, command, "echo 1 > new; mv new data/made.json");
            agent.stop();
            agent.prompt("Again");
        }
        agent.call("rm data/made.json", None).passes();
    }
}

#[test]
fn without_a_snapshot_nothing_that_a_formatter_saves_is_the_agents() {
    let world = with_renaming_script("fix.sh");
    agent_runs(&world, "sh fix.sh");
    world.bash("rm ideas.md").asks("ideas.md");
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

#[test]
fn git_may_clean_the_agents_own_folder_by_name() {
    let world = holding("");
    agent_runs(&world, "mkdir -p try/more && echo a > try/more/a.txt");
    world.bash("git clean -fd try").passes();
    world.write("try/later.txt", "the person's\n");
    world.bash("git clean -fd try/").asks("in try/later.txt.");
}
