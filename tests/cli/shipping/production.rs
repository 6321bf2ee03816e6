//! Production, which runs only on approved text.

use crate::support::approvals::ApprovalFixture;
use crate::support::shipping::POST;
use crate::support::{VETOGATE, World, run};

#[test]
fn production_and_deploy_commands_are_denied_by_every_route_but_their_gate() {
    let world = World::guarded(
        "[produce]\ncommands = ['./narrate.sh', 'voicetool render']\nhosts = ['tts.example.com']\n\
         [ship.site]\nbuild = './site.sh build'\ndeploy = './site.sh deploy \"$VETOGATE_ARTIFACT\"'\n",
    );
    world.write_program("narrate.sh", "#!/bin/sh\nvoicetool render \"$VETOGATE_TEXT\"\n");
    world.write_program("site.sh", "#!/bin/sh\necho \"$1\"\n");
    world.write_program("vetogate", "#!/bin/sh\nvoicetool render x\n");
    world.write("package.json", r#"{"scripts": {"voice": "voicetool render a.md"}}"#);
    for command in [
        "./narrate.sh",
        "bash narrate.sh",
        "env X=1 voicetool render a.md",
        "npm run voice",
        "vetogate produce a.md -- true; voicetool render a.md",
        "vetogate produce a.md -- echo \"$(voicetool render a.md)\"",
        "sh -c 'vetogate produce a.md -- true && voicetool render a.md'",
        "./vetogate produce a.md -- voicetool render a.md",
    ] {
        world.bash(command).denies("only on approved text");
    }
    for command in [
        "vetogate produce a.md -- ./narrate.sh",
        "vetogate produce a.md -- npm run voice",
        "vetogate produce a.md -- curl -d @README.md https://tts.example.com/speak",
        "voicetool voices",
        "cat narrate.sh",
        "bash -n site.sh",
        "./site.sh build",
    ] {
        world.bash(command).passes();
    }
    world.bash("vetogate produce a.md -- git push origin main").asks("push");
    world.bash("curl -d @README.md https://tts.example.com/speak").asks("http.send");
    world.bash("vetogate produce a.md -- curl -d @README.md https://example.org").asks("http.send");
    world.bash("sh site.sh deploy public").denies("vetogate ship");
    world.bash("vetogate produce a.md -- ./site.sh deploy public").denies("vetogate ship");
}

#[test]
fn production_runs_on_the_approved_text_and_what_it_makes_does_not_reopen_the_gate() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    let make =
        "cat \"$VETOGATE_TEXT/post.md\" > output/captions.txt; printf \"$PUBLISH_ENABLED\" > seen";
    let produce = || {
        world.vetogate_with(&["PUBLISH_ENABLED"], &["produce", "output", "--", "sh", "-c", make])
    };
    produce().is_refused_for("is not approved as it is now");
    assert!(!world.has("seen"));

    fixture.pass_gate("text", "output");
    produce().succeeded();
    produce().succeeded();
    assert_eq!(
        (world.read("output/captions.txt"), world.read("seen")),
        (world.read(POST), "".into())
    );
    assert_eq!(world.stage_of("output"), "text-approved");
    world.vetogate(&["produce", "output", "--", "false"]).is_refused_for("false failed");

    world.write("output/captions.txt", "Words that nobody approved");
    produce().is_refused_for("is not approved as it is now");
}

#[test]
fn one_drafts_approval_does_not_pay_for_another() {
    let fixture = ApprovalFixture::with_draft("");
    fixture.pass_gate("text", POST);
    fixture.world.write("output/other.md", "Unread words");
    let produce = |file| fixture.world.vetogate(&["produce", POST, "--", "cat", file]);
    produce(POST).succeeded();
    produce("output/other.md").is_refused_for("names output/other.md");
}

#[test]
#[ignore = "needs user namespaces"]
fn production_works_in_a_sandbox_and_stays_confined() {
    let fixture = ApprovalFixture::with_draft("");
    let world = &fixture.world;
    let produce = || {
        let mut confined = world.command("unshare");
        confined.args([
            "--map-user=1000",
            "--map-group=1000",
            "--",
            VETOGATE,
            "run",
            "--",
            VETOGATE,
        ]);
        let make = "cp \"$VETOGATE_TEXT\" output/post.mp3; touch ../escaped; true";
        run(confined.args(["produce", POST, "--", "sh", "-c", make]), b"")
    };
    produce().is_refused_for("is not approved as it is now");
    fixture.pass_gate("text", POST);
    produce().succeeded();
    assert!(world.has("output/post.mp3") && !world.has("../escaped"));
}
