//! An agent may add drafts, and nothing else.

use serde_json::json;

use super::NEW;
use super::sharing::{SHARED, with_brain};
use crate::support::approvals::ApprovalFixture;

#[test]
fn an_agent_may_write_drafts_and_cannot_alter_a_record() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let (record, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    let signature = record.replace(".md", ".sig.json");
    let draft = world.vetogate(&["plan", "new", "Next"]).succeeded().stdout;
    let write = |path: &str| {
        world.tool(
            "Write",
            json!({"file_path": world.project.join(path.trim()), "content": "# New\n"}),
        )
    };
    write(&draft).passes();
    write("decisions/notes.md").passes();
    world.bash("git add -A && git commit -m 'Draft a plan'").passes();
    world.bash("cat decisions/*.md").passes();

    write(&record).denies("decisions.record");
    for command in [
        format!("sed -i s/Whole/Partial/ {record}"),
        format!("rm {signature}"),
        format!("git mv {record} decisions/other.md"),
        format!("cp {signature} {}", draft.trim().replace(".md", ".sig.json")),
        format!("python3 -c \"open('{record}', 'a').write('x')\""),
        "rm -rf decisions".to_owned(),
        "cd decisions && rm -r policy".to_owned(),
        "echo {} > decisions/policy/0009-x.json".to_owned(),
        "echo x >> decisions/$NAME".to_owned(),
    ] {
        let answer = world.bash(&command);
        assert!(
            answer.verdict == "deny" && answer.reason.contains("decisions.record"),
            "{command}: {answer:?}"
        );
    }
    world.bash(&format!("vetogate plan revoke {record} --reason x")).denies("guard.human-only");
    world.write(&record, "An opaque program was here.\n");
    world.bash("git add -A && git commit -m Tidy").denies("commits a change to the record");
    world.bash("git commit -am Tidy").denies("commits a change to the record");
    world.bash("git commit --allow-empty -m 'Without it'").passes();
    world.git(&["add", &record]);
    world.bash("git commit -m Tidy").denies("commits a change to the record");
}

#[test]
fn an_agent_may_commit_a_record_that_signing_could_not() {
    let fixture = ApprovalFixture::on_branch("");
    let world = &fixture.world;
    let file = world.write_plan(&["Refunds", "--path", NEW]);
    world.commit();
    world.write(".git/index.lock", "");
    let number = world.file_request(&["plan", "submit", &file]);
    fixture.decide(number, vetogate_requests::Reply::APPROVE, Some(super::REASON));
    std::fs::remove_file(world.project.join(".git/index.lock")).unwrap();
    assert!(world.git(&["status", "--short"]).contains(&format!(" M {file}")));
    world.bash("git add -A && git commit -m 'Record the plan'").passes();
}

#[test]
fn an_agent_cannot_commit_in_a_separate_repository_by_any_spelling() {
    let fixture = with_brain(SHARED);
    let world = &fixture.world;
    let (record, _) = fixture.sign_plan(&["Refunds", "--path", NEW]);
    world.git(&["config", "--global", "alias.save", "commit"]);
    std::os::unix::fs::symlink("../brain", world.project.join("link")).unwrap();
    world.write("save.sh", "cd ../brain\ngit commit -am x\n");
    for command in [
        "cd ../brain && git commit -am x",
        "git -C ../brain commit -m x",
        "git -C link commit --amend",
        "git -C .. -C brain save -m x",
        "git --git-dir=../brain/.git --work-tree=. commit -m x",
        "GIT_DIR=../brain/.git git commit -m x",
        "(pushd ../brain/policy; env git commit --allow-empty -m x)",
        "bash -c 'cd ../brain; git revert --no-edit HEAD'",
        "sh save.sh",
        "python3 -c \"import subprocess; subprocess.run(['git', 'commit', '-m', 'x'], cwd='../brain')\"",
        "git -C ../brain update-ref refs/heads/main HEAD~1",
        "git -C ../brain reset --hard HEAD~1",
        "git -C ../brain checkout HEAD~1",
        "git -C ../brain remote set-url origin /tmp/mine",
        "git -C ../brain push --force",
    ] {
        let answer = world.bash(command);
        assert!(
            answer.verdict == "deny" && answer.reason.contains("decisions.commit"),
            "{command}: {answer:?}"
        );
    }
    for command in
        [&format!("echo x >> {record}"), "rm -rf ../brain", "echo x > ../brain/.git/HEAD"]
    {
        world.bash(command).denies("decisions.record");
    }
    for command in [
        "git -C ../brain log --oneline",
        "cd ../brain && git status && git pull && git branch -a && git remote -v",
        "echo '# Idea' > ../brain/idea.md",
        "git commit --allow-empty -m 'In the project'",
    ] {
        world.bash(command).passes();
    }
}

#[test]
fn the_tier_github_gives_an_agent_no_hand_in_a_separate_repository() {
    let policy = format!("{SHARED}tier = \"github\"\n[github]\nrepository = \"acme/app\"\n");
    let world = with_brain(&policy).world;
    for command in ["switch -c plan", "checkout HEAD~1", "commit -am Plan", "push --force"] {
        world.bash(&format!("git -C ../brain {command}")).denies("decisions.commit");
    }
}
