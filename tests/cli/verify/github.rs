//! Approved pull requests as proof.

use serde_json::json;

use super::*;
use crate::support::Answer;
use crate::support::github::{MockGithub, TOKEN};

const PLANS: &str = "[decisions]\ntier = \"github\"\n";

/// `policy` follows the keys of `[github]`.
fn hosted(policy: &str) -> (World, MockGithub) {
    let world = World::new();
    let github = MockGithub::start(&world);
    let table = format!("[github]\nrepository = \"acme/app\"\napi = \"{}\"\n", github.url);
    world.save("vetogate.toml", &format!("{table}{policy}"));
    world.accept(&world.project);
    world.git(&["switch", "-qc", "feat"]);
    (world, github)
}

fn planned(policy: &str) -> (World, MockGithub) {
    let (world, github) = hosted(&format!("{policy}{PLANS}"));
    world.write(PLAN, &sheet(MIGRATION));
    world.save(MIGRATION, "SELECT 1;\n");
    (world, github)
}

fn edit(world: &World, path: &str) -> Answer {
    let payload = world.payload("Bash", json!({ "command": format!("sed -i s/1/2/ {path}") }));
    run(world.hook_command("claude").env("GH_TOKEN", TOKEN), payload.to_string().as_bytes())
        .answer()
}

#[test]
fn each_reviewers_latest_verdict_counts_on_whichever_page_it_is() {
    let (world, github) = planned("");
    world.verify(&[]).finds("pull request #7 has 0 of 1 approvals");
    github.review("lead", "APPROVED");
    let mut comment = github.state().reviews[0].clone();
    comment["state"] = json!("COMMENTED");
    github.state().reviews.extend(vec![comment; 120]);
    github.review("lead", "PENDING");
    world.verify(&[]).verifies("pull request #7 is approved by lead");

    github.review("ops", "CHANGES_REQUESTED");
    world.verify(&[]).finds("has changes requested by ops");
    github.state().reviews.last_mut().unwrap()["state"] = json!("DISMISSED");
    world.verify(&[]).verifies("approved by lead");
    github.review("lead", "DISMISSED");
    world.verify(&[]).finds("the review by lead was dismissed");
}

#[test]
fn only_a_listed_person_who_may_write_and_is_not_the_author_approves() {
    let (world, github) = planned("reviewers = [\"@lead\", \"agent\", \"visitor\"]\n");
    for login in ["agent", "visitor", "ops", "helper[bot]"] {
        github.review(login, "APPROVED");
    }
    github.state().reviews.push(json!({ "user": null, "state": "APPROVED", "commit_id": null }));
    world.verify(&[]).finds("0 of 1 approvals; ops may not review; visitor may not review");
    github.review("visitor", "CHANGES_REQUESTED");
    github.review("Lead", "APPROVED");
    world.verify(&[]).verifies("approved by Lead");
    github.state().is_closed = true;
    world.verify(&[]).finds("closed without being merged");
    github.state().is_merged = true;
    world.verify(&[]).verifies("approved by Lead");
}

#[test]
fn an_approval_of_an_older_commit_counts_only_while_the_plan_is_the_same() {
    let (world, github) = planned("");
    github.review("lead", "APPROVED");
    world.save(MIGRATION, "SELECT 2;\n");
    world.verify(&[]).verifies("approved by lead");
    world.save(PLAN, &sheet("db/**"));
    world.verify(&[]).finds("lead approved an earlier version");

    // A plan that reached the base unreviewed is in the tree of every later pull request.
    world.git(&["branch", "-f", "main"]);
    world.save(MIGRATION, "SELECT 3;\n");
    github.review("lead", "APPROVED");
    world.verify(&[]).finds("no pull request in acme/app holds it");
}

#[test]
fn the_hook_opens_a_red_zone_once_the_plan_is_approved_and_then_stops_asking() {
    let (world, github) = planned("");
    edit(&world, MIGRATION).asks("has 0 of 1 approvals");
    github.review("lead", "APPROVED");
    edit(&world, MIGRATION).passes();
    let asked = github.state().requests;
    edit(&world, MIGRATION).passes();
    edit(&world, FIRST).asks("red zone");
    assert_eq!(github.state().requests, asked);
    world.write(PLAN, &sheet("db/**"));
    edit(&world, FIRST).asks("holds another version");
}

#[test]
fn a_failure_opens_nothing_and_a_rate_limit_is_waited_out() {
    let (world, github) = planned("");
    github.review("lead", "APPROVED");
    let refusals = [
        ("500 Internal Server Error", "GitHub answers 500"),
        (
            "403 Forbidden\r\nx-ratelimit-remaining: 9\r\nx-ratelimit-reset: 4102444800",
            "answers 403",
        ),
        ("429 Too Many Requests\r\nRetry-After: 30", "rate limit is used up"),
        (
            "403 Forbidden\r\nx-ratelimit-remaining: 0\r\nx-ratelimit-reset: 4102444800",
            "until 2100-01-01",
        ),
    ];
    for (refusal, said) in refusals {
        github.state().refusal = Some(refusal);
        let ran = world.verify(&[]);
        assert!(ran.code == 1 && ran.stderr.contains(said), "{ran:#?}");
    }
    edit(&world, MIGRATION).asks("until 2100-01-01");
    let asked = github.state().requests;
    edit(&world, MIGRATION).asks("until 2100-01-01");
    assert_eq!(github.state().requests, asked);
}

#[test]
fn the_token_follows_no_redirect_to_another_server() {
    let (world, github) = planned("");
    let other = MockGithub::start(&world);
    github.state().refusal = Some(format!("301 Moved\r\nLocation: {}/user", other.url).leak());
    assert!(world.verify(&[]).stderr.contains("another host"));
    assert_eq!(other.state().requests, 0);
}

#[test]
fn the_codes_pull_request_serves_as_the_second_review_until_that_code_changes() {
    let (world, github) = hosted("[code_review]\npaths = [\"src/**\"]\ntier = \"github\"\n");
    world.save("src/app.py", "print('new')\n");
    world.verify(&[]).finds("src/app.py: pull request #7 has 0 of 1 approvals");
    github.review("lead", "APPROVED");
    world.save("README.md", "# Later\n");
    world.verify(&["--pull-request", "7", "--branch", "fork:feat"]).verifies("approved by lead");
    world.save("src/app.py", "print('other')\n");
    world.verify(&[]).finds("lead approved an earlier version");
}

#[test]
fn set_up_says_when_agent_and_reviewer_share_an_account() {
    let init = |reviewers: &str| {
        let (world, _forge) = planned(reviewers);
        let mut init = world.command(world.install("bin"));
        run(init.env("GH_TOKEN", TOKEN).args(["init", "--yes", "--host", "claude"]), b"")
            .succeeded()
            .stdout
    };
    assert!(init("").contains("approval is impossible"));
    assert!(init("reviewers = [\"lead\", \"ops\"]\n").contains("Another reviewer has to approve"));
    assert!(!init("reviewers = [\"ops\"]\n").contains("GitHub account"));
}

#[test]
fn another_reviewer_or_server_is_a_loosening() {
    let (world, github) =
        hosted("reviewers = [\"lead\", \"ops\"]\n[code_review]\npaths = [\"db/**\"]\n");
    let policy = world.read("vetogate.toml");
    world.save("vetogate.toml", &policy.replace(", \"ops\"", ""));
    world.verify(&[]).verifies("Verified");
    let looser = [
        ("\"ops\"", "\"agent\"", "reviews by lead, agent"),
        ("acme/app", "agent/app", "from `agent/app`"),
        (&github.url, &format!("{}/other", github.url), "approvals for GitHub"),
        ("paths", "tier = \"github\"\npaths", "serve as the code review"),
    ];
    for (from, to, said) in looser {
        world.save("vetogate.toml", &policy.replace(from, to));
        world.verify(&[]).finds(said);
    }
}
