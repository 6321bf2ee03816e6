//! Whatever `compare` calls a pure tightening gives no call a looser verdict.

use proptest::prelude::*;
use proptest::sample::Index;
use vetogate_effects::{Call, CallingAgent, FileState, Launch, Start, ToolInput, analyse};
use vetogate_policy::{Judgement, Policy, compare};

use crate::support::{World, shell};

/// Each row is one part of a policy file, with the ways to write it. Any may also be left out.
#[rustfmt::skip]
const PARTS: &[&[&str]] = &[
    &["preset = 'content'", "preset = 'strict'"],
    &["zones.red = []", "zones.red = ['src/**']", "zones.red = ['src/*', '!src/util.py']",
      "zones.red = ['!src/util.py', 'src/*']", "zones.red = ['**/billing/**']",
      "zones.red = ['**/billing/**', '!/dist/old']", "zones.red = ['**/migrations/**', 'src/**']"],
    &["zones.authority = ['brain/**']", "zones.authority = ['brain/**', 'src/**']", "zones.authority = ['*.md', '!README.md']"],
    &["zones.private = ['private/**']", "zones.private = ['private/**', 'notes/**']", "zones.private = ['private/*', '!private/b.md']"],
    &["zones.public = ['output/**']", "zones.public = ['output/**', 'notes/**']"],
    &["zones.signatures = 2", "zones.independent = true"],
    &["tools.Bash = { safe = ['cat', 'git'] }", "tools.Bash = { safe = ['cat'], dangerous = ['cat .env'] }", "tools.Bash = 'none'"],
    &["tools.'mcp__*' = 'all'", "tools.'*' = 'all'"],
    &["ledger.path = 'brain/ledger.md'"],
    &["produce.commands = ['curl']", "produce.commands = ['curl', 'broker']"],
    &["produce.hosts = ['api.example.com']"],
    &["ship.site.deploy = 'broker order'"],
    &["fanout.at_once = 0", "fanout.require_model = true", "fanout.expensive_at_once = 0"],
    &["decisions.path = 'notes'", "decisions.tier = 'file'"],
    &["agent.default.write = ['src/**']", "agent.default.write = ['src/**', 'output/**']", "agent.default.read = ['src/**']"],
    &["agent.default.safe_files = ['delete']", "agent.default.safe_files = ['delete', 'overwrite', 'bulk']"],
    &["agent.default.never.command = ['broker']", "agent.default.ask.command = ['broker']", "agent.default.ask.path = ['dist/**']"],
    &["agent.planner.read = ['private/**', 'src/**']", "agent.planner.read = ['src/**']", "agent.planner.read = ['**']",
      "agent.planner.read = ['private/**']\nagent.default.starts = ['planner']",
      "agent.planner.read = []\nagent.default.starts = ['planner']"],
    &["agent.writer.write = ['output/**']", "agent.writer.write = []", "agent.writer.never.effect = ['fetch', 'push']"],
    &["[[rule]]\nid = 'a@'\nwhy = 'x'\nverdict = 'ask'\ncommand = 'broker order'",
      "[[rule]]\nid = 'a@'\nwhy = 'x'\nverdict = 'deny'\ncommand = 'broker order'",
      "[[rule]]\nid = 'a@'\nwhy = 'x'\nverdict = 'ask'\ncommand = ['broker order', '*']",
      "[[rule]]\nid = 'a@'\nwhy = 'x'\nverdict = 'ask'\ncommand = '*'",
      "[[rule]]\nid = 'a@'\nwhy = 'x'\nverdict = 'ask'\ncommand = 'broker order'\ntool = 'Bash'\nsignatures = 2"],
    &["[[rule]]\nid = 'b@'\nwhy = 'x'\nverdict = 'deny'\npath = ['src/*', '!/dist/a']",
      "[[rule]]\nid = 'b@'\nwhy = 'x'\nverdict = 'deny'\npath = ['src/*']",
      "[[rule]]\nid = 'b@'\nwhy = 'x'\nverdict = 'deny'\npath = ['src/*']\neffect = 'write'",
      "[[rule]]\nid = 'b@'\nwhy = 'x'\nverdict = 'ask'\nhost = '*.example.com'"],
    &["[[exception]]\nwhy = 'x'\nrule = 'git.push'", "[[exception]]\nwhy = 'x'\nrule = 'git.push'\nbranch = 'feat/*'",
      "[[exception]]\nwhy = 'x'\nrule = 'git.push'\nexpires = 2030-01-01"],
    &["[[exception]]\nwhy = 'x'\nrule = 'zone.red'", "[[exception]]\nwhy = 'x'\nrule = 'zone.red'\npath = 'src/**'",
      "[[exception]]\nwhy = 'x'\nrule = 'agent.write'", "[[exception]]\nwhy = 'x'\nrule = 'produce.unapproved'",
      "[[exception]]\nwhy = 'x'\nrule = 'fanout.limit'"],
    &["[[pin]]\nwhy = 'x'\ncommand = 'broker order'\nverdict = 'ask'"],
];

const COMMANDS: &[&str] = &[
    "cat .env",
    "cat private/a.md private/b.md",
    "cat src/util.py notes/ideas.md",
    "cp private/a.md notes/copy.md",
    "cp private/a.md output/post.md",
    "grep -r idea .",
    "echo x >> src/util.py",
    "echo x > notes/ideas.md",
    "echo x > /home/user/made.txt",
    "echo award-winning > output/post.md",
    "echo x >> brain/ledger.md",
    "echo x >> dist/billing/app.js",
    "rm db/migrations/0001.sql README.md",
    "git push origin main",
    "git push origin feat/a",
    "broker order buy ACME",
    "vetogate produce output/post.md -- curl -d x https://api.example.com",
    "claude --agent planner",
];

fn calls() -> Vec<Call> {
    let other = |tool: &str, tool_input| Call { tool: tool.into(), tool_input, ..shell("") };
    let arguments = serde_json::json!({});
    let tool = ToolInput::Mcp { server: "blog".into(), name: "publish".into(), arguments };
    let launch = Launch::Subagent { name: None, model: None, background: false };
    let others = [other("mcp__blog__publish", tool), other("Agent", ToolInput::StartAgent(launch))];
    COMMANDS.iter().copied().map(shell).chain(others).collect()
}

fn callers() -> [CallingAgent; 4] {
    let named = |name: &str| CallingAgent { name: Some(name.into()), ..CallingAgent::default() };
    let lineage = vec![Start { parent: None, child: Some("planner".into()) }];
    let marked = CallingAgent { lineage, taint: Some("private/a.md".into()), ..named("planner") };
    [CallingAgent::default(), named("planner"), named("writer"), marked]
}

fn world(caller: CallingAgent) -> World {
    World::new().with(|facts| {
        facts
            .file("private/a.md", "an idea\n")
            .file("private/b.md", "another\n")
            .file("brain/ledger.md", "## Blocked\n### awards\nReason: Untrue.\n- award-winning\n")
            .file("output/post.md", "A post.\n")
            .changed("output/post.md", FileState::Untracked)
            .file("/home/user/made.txt", "made\n")
            .made_by_agent("/home/user/made.txt")
            .called_by(caller)
    })
}

/// The first call that `new` treats more loosely than `old`.
fn loosened(old: &Policy, new: &Policy, caller: CallingAgent) -> Option<String> {
    let firmness = |it: &Judgement| (it.verdict(), it.is_hard(), it.quorum().signatures);
    let [old, new] = [old, new].map(|it| World { policy: it.clone(), ..world(caller.clone()) });
    calls().into_iter().find_map(|call| {
        let effects = analyse(&call, &old, &[]);
        let [before, after] = [&old, &new].map(|it| firmness(&it.judge_call(&call, &effects)));
        (after < before)
            .then(|| format!("{:?} by {caller:?}: {before:?} to {after:?}", call.tool_input))
    })
}

/// For each part, how the user's file and the project's write it.
type Choices = Vec<[Option<Index>; 2]>;

fn files(choices: &Choices) -> [String; 2] {
    [0, 1].map(|file| {
        let parts = PARTS.iter().zip(choices).filter_map(|(ways, it)| Some(*it[file]?.get(ways)));
        parts.collect::<Vec<_>>().join("\n").replace("@'", &format!("{file}'"))
    })
}

fn policy([user, project]: &[String; 2]) -> Option<Policy> {
    Policy::parse(Some(user), Some(project)).ok()
}

fn way(chance: f64) -> impl Strategy<Value = Option<Index>> {
    proptest::option::weighted(chance, any::<Index>())
}

/// Pairs of files that differ in a part or two, and that `compare` calls a pure tightening.
fn tightenings() -> impl Strategy<Value = [[String; 2]; 2]> {
    let choices =
        proptest::collection::vec((way(0.12), way(0.35)).prop_map(Into::into), PARTS.len());
    let edits = proptest::collection::vec((0..PARTS.len(), 0..2_usize, way(0.7)), 1..3);
    (choices, edits).prop_filter_map("not a pure tightening", |(old, edits): (Choices, _)| {
        let mut new = old.clone();
        edits.into_iter().for_each(|(part, file, way)| new[part][file] = way);
        let pair = [files(&old), files(&new)];
        let is_tighter = compare(&policy(&pair[0])?, &policy(&pair[1])?).loosens.is_empty();
        (pair[0] != pair[1] && is_tighter).then_some(pair)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        max_shrink_iters: 200,
        max_local_rejects: u32::MAX,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pure_tightening_gives_no_call_a_looser_verdict(
        pair in tightenings(),
        caller in proptest::sample::select(callers().to_vec()),
    ) {
        let [old, new] = pair.each_ref().map(|files| policy(files).unwrap());
        prop_assert_eq!(loosened(&old, &new, caller), None);
    }
}

#[test]
fn every_way_to_write_a_part_parses() {
    for way in PARTS.iter().copied().flatten() {
        Policy::parse(None, Some(&way.replace('@', ""))).unwrap();
    }
}

#[test]
fn a_change_that_lets_a_call_through_by_a_side_effect_is_a_loosening() {
    let reader = "agent.planner.read = ['private/**']\nzones.private = ['private/**'";
    let started =
        "zones.private = ['private/**']\nagent.default.starts = ['planner']\nagent.planner.read = ";
    let hosts = "produce.hosts = ['api.example.com']\npreset = 'content'";
    let (lifted, bound) =
        ("[[exception]]\nwhy = 'x'\nrule = 'agent.write'", "agent.default.write = []");
    let changes: [[[&str; 2]; 2]; 7] = [
        [["", &format!("{reader}]")], ["", &format!("{reader}, 'notes/**']")]],
        [["", &format!("{started}['private/**']")], ["", &format!("{started}[]")]],
        [["", ""], ["", "agent.default.safe_files = ['overwrite']"]],
        [
            ["", "zones.red = ['**/billing/**', '!/dist/old']"],
            ["", "zones.red = ['**/billing/**']"],
        ],
        [["", "preset = 'content'"], ["", "preset = 'content'\nproduce.commands = ['curl']"]],
        [["preset = 'content'", hosts], ["", hosts]],
        [[lifted, bound], [&format!("{bound}\n{lifted}"), bound]],
    ];
    for change in changes {
        let [old, new] = change.map(|files| policy(&files.map(str::to_owned)).unwrap());
        assert!(callers().into_iter().any(|it| loosened(&old, &new, it).is_some()), "{change:?}");
        assert!(!compare(&old, &new).loosens.is_empty(), "{change:?}");
    }
}

#[test]
fn a_pin_is_free_to_add_or_strengthen_and_a_loosening_to_weaken() {
    let pin =
        |rest: &str| Policy::parse(None, Some(&format!("[[pin]]\nwhy = 'x'\n{rest}"))).unwrap();
    let ask = pin("command = 'a'\nverdict = 'ask'");
    let pairs = [
        (Policy::default(), ask.clone()),
        (ask.clone(), pin("command = 'a'\nverdict = 'deny'")),
        (ask.clone(), pin("command = 'a'\nverdict = 'ask'\nrule = 'b'")),
    ];
    for (weak, strong) in pairs {
        assert_eq!(compare(&weak, &strong).loosens, [""; 0]);
        assert!(compare(&strong, &weak).loosens[0].contains("the pin that `a` gets"));
    }
    for other in ["command = 'b'\nverdict = 'ask'", "command = 'a'\nverdict = 'pass'"] {
        assert_eq!(compare(&ask, &pin(other)).loosens.len(), 1);
    }
}
