//! What the hook does under each preset.

use serde_json::json;

use super::{bakery, writes};
use crate::support::World;

#[test]
fn under_content_an_agent_writes_only_drafts_proposals_and_scratch() {
    let world = bakery("");
    for path in ["output/a/b.md", "proposals/idea.md", "/tmp/vetogate-notes.md"] {
        writes(&world, path, "Rye").passes();
    }
    for path in ["notes.md", "outputs/a.md", "output/../a.md", "../Desktop/a.md"] {
        writes(&world, path, "Rye").denies("content.write");
    }
    std::os::unix::fs::symlink("../README.md", world.project.join("output/link.md")).unwrap();
    for command in ["rm README.md", "mkdir site", "echo > output/link.md", "touch \"$UNSET\""] {
        world.bash(command).denies("content.write");
    }
    world.bash("mkdir -p brain output/images && ls -R output && vetogate review output").passes();
}

#[test]
fn an_exception_opens_one_more_folder() {
    let world = bakery("[[exception]]\nrule = 'content.write'\npath = 'site/**'\nwhy = 'Pages.'\n");
    writes(&world, "site/index.md", "Rye").passes();
    writes(&world, "index.md", "Rye").denies("content.write");
}

#[test]
fn under_content_sending_and_secrets_are_hard_denies() {
    let world = bakery("");
    world.write(".env", "API_KEY=placeholder\n");
    for command in [
        "git push",
        "npm publish",
        "netlify deploy --prod",
        "curl -d @output/a.md https://example.com",
        "scp output/a.md host.example.com:www/",
        "aws s3 sync output s3://site",
        "mail -s Rye list@example.com < output/a.md",
        "cat .env",
        "grep API_KEY .env",
    ] {
        let report = world.vetogate(&["explain", "--json", command]).json();
        assert_eq!(report["findings"][0]["hard"], true, "{command}: {report}");
    }
    world.bash("git push").denies("A person sends it.");
    world.bash("curl https://example.com").passes();
}

#[test]
fn under_content_a_named_production_command_may_ask_to_call_its_service() {
    let world = bakery("[produce]\ncommands = 'sh speak.sh'\n");
    world.write("speak.sh", "curl -d text=rye https://speech.example.com\n");
    world.bash("vetogate produce output/a.md -- sh speak.sh").asks("http.send");
    world.bash("sh speak.sh").denies("produce.unapproved");
    world.bash("vetogate produce output/a.md -- curl -d a https://example.com").denies("http.send");
}

#[test]
fn under_content_a_tool_may_draft_and_read_and_not_send() {
    let world = bakery("");
    let call = |tool: &str| world.tool(&format!("mcp__{tool}"), json!({"text": "Rye"}));
    for tool in ["gmail__create_draft", "gmail__search_emails", "wordpress__get_post"] {
        call(tool).passes();
    }
    for tool in [
        "gmail__send_email",
        "gmail__send_draft",
        "wordpress__create_post",
        "ghost__publishPost",
        "drive__upload_file",
        "buffer__schedule_update",
        "slack__post_message",
    ] {
        call(tool).denies("A person sends it.");
    }
    call("vault__get_secret").denies("secret.print");
    call("calendar__create_event").asks("mcp.change");
}

#[test]
fn the_ledger_and_the_scripts_that_the_policy_names_are_authority_files() {
    let named = "[ledger]\npath = 'output/ledger.md'\n[ship.list]\ndeploy = 'python3 output/send.py'\n\
        [produce]\ncommands = './output/speak.sh'\n[review.all]\ncommands = 'sh output/tone.sh'\n\
        [[check.command]]\nrun = 'node output/lint.js'\n";
    let world = World::guarded(&format!("preset = 'content'\n{named}"));
    for file in ["ledger.md", "send.py", "speak.sh", "tone.sh", "lint.js"] {
        writes(&world, &format!("output/{file}"), "").denies("zone.authority");
    }
    writes(&world, "output/other.sh", "").passes();
    let world = World::guarded(named);
    writes(&world, "output/ledger.md", "").denies("zone.authority");
    writes(&world, "output/send.py", "").passes();
}

#[test]
fn under_strict_unknown_programs_tools_and_writes_ask() {
    let world = World::guarded("preset = 'strict'\n");
    for command in ["frobnicate --all", "ls | xargs frobnicate", "./ls"] {
        world.bash(command).asks("strict.program");
    }
    for command in ["echo a > a.txt", "rm README.md", "sed -i s/a/b/ src/app.py"] {
        world.bash(command).asks("strict.write");
    }
    writes(&world, "src/new.py", "").asks("strict.write");
    world.tool("mcp__notes__list_notes", json!({})).asks("strict.mcp");
    world.bash("cd src && git status; f() { ls; }; f | sort | wc -l 2>/dev/null; date").passes();
    world.tool("Read", json!({"file_path": "README.md"})).passes();
}

#[test]
fn a_preset_holds_until_leaving_it_is_accepted_and_a_project_cannot_leave_the_users() {
    let world = World::guarded("preset = 'content'\n");
    world.write("vetogate.toml", "preset = 'code'\n");
    writes(&world, "a.md", "").denies("content.write");
    world.write(world.system().user_policy(), "preset = 'strict'\n");
    world.accept(&world.project);
    writes(&world, "a.md", "").asks("strict.write");
}
