use std::path::Path;

use vetogate_effects::{
    Content, EffectKind, FileState, Operation, OperationKind, Target, TargetReach,
};
use vetogate_policy::{SettingsChange, Verdict, built_in_rules, settings_change};

use crate::support::*;

#[test]
fn every_act_but_starting_an_agent_meets_the_rule_of_its_id() {
    for &kind in OperationKind::ALL {
        let rule = if kind == OperationKind::StartAgent { "" } else { kind.id() };
        // A change of a remote stops only while some exception is bound to one.
        let world = World::under("[[exception]]\nrule = 'git.push'\nbranch = 'a'\nwhy = 'Fine.'");
        assert_eq!(world.rules(EffectKind::from(Operation::new(kind, "acts"))), rule);
        assert_eq!(built_in_rules().filter(|it| it.id == kind.id()).count(), rule.len().min(1));
    }
}

#[test]
fn deleting_what_everything_rests_on_is_a_hard_deny() {
    let world = World::new();
    world.expect(delete, "/ ~/ /home /usr /etc . .git", "delete.vital");
    assert!(world.judge([delete("/")]).is_hard());
}

#[test]
fn a_red_zone_asks_until_a_signer_is_enrolled() {
    for (signer_enrolled, verdict) in [(false, Verdict::Ask), (true, Verdict::Deny)] {
        let world = World { signer_enrolled, ..World::new() };
        assert_eq!(world.judge([edit("src/billing/new.py")]).verdict(), verdict);
    }
}

#[test]
fn a_red_zone_covers_its_folder_but_no_generated_copy() {
    let world = World::new();
    world.expect(delete, "db db/migrations src/payment db/migrations/gone.sql", "zone.red");
    world.expect(edit, "db/migrations", "zone.red");
    world.expect(edit, ". db docs/migrations.md /tmp/migrations/a dist/billing/app.js", "");
    world.expect(delete, "node_modules/orm/migrations db/migrations/__pycache__", "");
    World::under("zones.red = ['dist/**']").expect(delete, "dist", "zone.red");
}

#[test]
fn zones_match_as_in_gitignore() {
    let world = World::under(
        "zones.authority = ['/top.md', '*.law', 'brain/**', '!brain/open.md', 'held/', '!held/a', 'a/*/c']",
    );
    world.expect(edit, "top.md x/y.law brain/a/b.md x/held/b held/a a/b/c/d", "zone.authority");
    world.expect(edit, "x/top.md brain/open.md x/brain/a held a/b/b/c /tmp/y.law", "");
}

#[test]
fn letter_case_counts_only_where_the_file_system_minds_it() {
    World::new().expect(edit, "db/Migrations/a.sql", "");
    let world = World { ignores_case: true, ..World::new() };
    world.expect(edit, "db/Migrations/a.sql /home/user/PROJECT/billing/a", "zone.red");
}

#[test]
fn only_scratch_caches_and_notes_may_be_written_outside() {
    let world = World::new();
    let free = "/tmp/a /private/tmp/a /var/tmp/a /dev/shm/a /var/folders/ab/cd/T/a /scratch/mine/a \
        ~/.cache/pip ~/.npm/_cacache ~/.claude/plans/a.md ~/.claude/projects/p/memory/a.md";
    let held =
        "~/.bashrc ~/project2/a /etc/hosts /tmpfoo ~/.claude/projects/p/a.jsonl ~/.cargo/bin/a";
    for effect in [overwrite, delete] {
        world.expect(effect, free, "");
        world.expect(effect, held, "outside.write");
    }
    world.expect(delete, "/tmp /tmp/* /var/folders/ab /scratch/mine", "outside.write");
}

#[test]
fn emptying_the_scratch_folder_asks_but_removing_some_of_it_passes() {
    let world = World::new().with(|memory| memory.file("/tmp/a.txt", "").file("/tmp/b.log", ""));
    let swept =
        |file: &str| EffectKind::Delete { target: Target::at(file), reach: TargetReach::default() };
    assert_eq!(ids(&world.judge(["/tmp/a.txt", "/tmp/b.log"].map(swept))), "outside.write");
    assert_eq!(world.rules(swept("/tmp/a.txt")), "");
}

#[test]
fn a_project_or_home_inside_scratch_keeps_its_rules() {
    let world = World { project: Some("/tmp/w/app".into()), home: "/tmp/h".into(), ..World::new() };
    world.expect(edit, "/tmp/w/app/billing/a", "zone.red");
    world.expect(edit, "/tmp/h/.bashrc", "outside.write");
    world.expect(delete, "/tmp/w /tmp/h", "delete.vital");
}

#[test]
fn a_worktree_is_the_project_with_zones_from_its_own_root() {
    let world = World::under("zones.red = ['/core/**']").with(|memory| {
        memory
            .file("/home/user/twin/.git", "gitdir: ../project/.git/worktrees/twin\n")
            .file("/home/user/twin/core/a", "text")
            .file("/home/user/other/.git/HEAD", "text")
    });
    world.expect(edit, "~/twin/core/a .claude/worktrees/w/core/a", "zone.red");
    world.expect(edit, "~/twin/src/a .claude/worktrees/w/src/a", "");
    world.expect(edit, "~/other/src/a", "outside.write");
    world.expect(delete, "~/twin", "");
    let world = world.with(|memory| memory.changed("/home/user/twin/core/a", FileState::Untracked));
    world.expect(delete, "~/twin", "work.delete");
}

#[test]
fn without_a_project_the_repository_stands_in() {
    let world = World { project: None, ..World::new() };
    world.expect(edit, "src/util.py", "");
    world.expect(delete, "notes", "work.delete");
}

#[test]
fn files_that_control_git_and_vetogate_are_protected() {
    let world = World::new();
    world.expect(edit, ".git/hooks/pre-commit .husky/pre-push", "git.hooks");
    world.expect(edit, ".git/config", "git.config");
    world.expect(delete, ".git/index .git/refs", "git.internals");
    world.expect(delete, ".git/index.lock", "");
    let policies = "vetogate.toml src/vetogate.toml .vetogate/programs/a.toml ~/.config/vetogate/a";
    world.expect(overwrite, policies, "policy.change");
    let own = "~/bin/vetogate-hook ~/bin ~/.local ~/.local/state/vetogate/log";
    world.expect(delete, own, "guard.files");
    world.expect(
        edit,
        "CLAUDE.md AGENTS.md .claude/skills/a/SKILL.md .claude/commands/a.md .gitignore",
        "",
    );
}

#[test]
fn a_change_of_settings_is_judged_by_the_keys_that_it_changes() {
    let world = World::new().with(|memory| memory.with_variable("CODEX_HOME", "/opt/codex"));
    let cases = [
        (".claude/settings.json", r#"{"model": "a"}"#, "settings.change"),
        (".mcp.json", r#"{"mcpServers": {}}"#, "settings.change"),
        (".claude/hooks/check.sh", "true", "settings.change"),
        (".claude/settings.json", r#"{"env": {"PATH": "/tmp"}}"#, "settings.protected"),
        (".claude/settings.json", "{", "settings.protected"),
        (".codex/config.toml", "sandbox_mode = 'danger-full-access'", "settings.protected"),
        (".claude/settings.json", r#"{"env": {"SEND_ENABLED": "1"}}"#, "guard.publish-lock"),
        (".claude/Settings.local.json", r#"{"disableAllHooks": true}"#, "guard.hook-off"),
        ("/opt/codex/config.toml", "[features]\nhooks = false", "guard.hook-off"),
        (".gemini/settings.json", r#"{/* a */ "hooks": {"enabled": false}}"#, "guard.hook-off"),
        (".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "guard.hook-off"),
        (
            "/etc/claude-code/managed-settings.d/a.json",
            r#"{"allowManagedHooksOnly": true}"#,
            "guard.hook-off",
        ),
        ("~/.claude/settings.json", "{}", "guard.hook-off"),
    ];
    for (file, text, rule) in cases {
        assert_eq!(world.rules(put(file, text)), rule, "{file}: {text}");
    }
    assert!(world.judge([edit(".claude/settings.json")]).needs_signature());
    assert!(
        world.judge([change("~/.claude/settings.json", Content::Permissions)]).needs_signature()
    );
    assert!(world.judge([delete("~/.claude")]).is_hard());
    world.expect(delete, ".claude", "settings.change");
}

#[test]
fn every_way_to_drop_our_hook_from_its_file_is_hook_off() {
    let change = |after: &str| {
        settings_change(Path::new("/h/.claude/settings.json"), Some(HOOKED), Some(after))
    };
    let with = |key: &str| HOOKED.replacen('{', &format!("{{{key},"), 1);
    let drops = [
        HOOKED.replace("PreToolUse", "PostToolUse"),
        HOOKED.replace('*', "Read"),
        HOOKED.replace(r#""type""#, r#""if": "Bash(x)", "type""#),
        with(r#""permissions": {"allow": "x"}"#),
        format!("{HOOKED},"),
        String::new(),
    ];
    for after in drops {
        assert!(matches!(change(&after), SettingsChange::HookOff(_)), "{after}");
    }
    assert_eq!(change(&with(r#""permissions": {"allow": ["x"]}"#)), SettingsChange::Ordinary);
    let more = HOOKED.replace("]}]}}", r#", {"type": "command", "command": "lint"}]}]}}"#);
    assert!(matches!(change(&more), SettingsChange::Protected(_)));
}

#[test]
fn a_change_to_what_ci_runs_asks() {
    let pipelines = ".github/workflows/deploy.yml .github/workflows/% .gitlab-ci.yml Jenkinsfile \
        .github/actions/setup/action.yaml .circleci/config.yml api/azure-pipelines.yml";
    World::new().expect(edit, pipelines, "ci.change");
    World::new().expect(delete, ".github/workflows/test.yml", "");
    World::new().expect(read, pipelines, "");
    let others = ".github/workflows/README.md .github/dependabot.yml docs/workflows/a.yml \
        node_modules/orm/.travis.yml /tmp/try/.github/workflows/a.yml";
    World::new().expect(edit, others, "");
}
