//! The whole story: real Claude Code prepares, and a person ships to a real web server and a real
//! mail server.

use serde_json::{Value, json};
use vetogate_hosts::Host;
use vetogate_requests::Reply;

use crate::support::agent::TERMINAL;
use crate::support::approvals::ApprovalFixture;
use crate::support::mock::{Daemon, eventually, free_port, http, installed};
use crate::support::shipping::page;
use crate::support::terminal::UNLOCK;
use crate::support::{VETOGATE, World, run};

const LETTER: &str = "output/rye/letter.md";
const LEDGER: &str =
    "## Facts\n\n## Blocked\n\n### awards\n\nReason: We have won none.\n\n- award-winning\n";

const SEND: &str = r#"import email.message, os, pathlib, smtplib, subprocess, sys
folder = os.environ.get("VETOGATE_ARTIFACT", "output/rye")
subprocess.run(["vetogate", "require", folder, "--send", "--not-a-test"], check=True)
mail = email.message.EmailMessage()
mail["From"], mail["To"], mail["Subject"] = "shop@example.com", "list@example.com", "Rye"
mail.set_content(pathlib.Path(folder, "letter.md").read_text())
smtplib.SMTP("127.0.0.1", int(sys.argv[1])).send_message(mail)
"#;
const DEPLOY: &str = r#"#!/bin/sh -e
vetogate require "$VETOGATE_ARTIFACT"
cp -R "$VETOGATE_ARTIFACT/." ../www
"#;

fn business(url: impl Fn(&World) -> String, smtp: u16) -> ApprovalFixture {
    let world = World::initialised(Host::Claude, &["--preset", "content"]);
    let targets = format!(
        "\n[produce]\ncommands = ['scripts/narrate.sh']\n\
         [ship.site]\nbuild = 'sh scripts/build.sh'\nartifact = 'public'\n\
         deploy = 'scripts/deploy.sh'\nurl = '{}'\nwait = '1s'\n\
         [ship.list]\ndeploy = 'python3 scripts/send.py {smtp}'\n",
        url(&world)
    );
    world.write("vetogate.toml", &(world.read("vetogate.toml") + &targets));
    world.write("brain/ledger.md", LEDGER);
    let front = page("Bread", "$(tail -n 1 output/rye/letter.md)");
    world.write(
        "scripts/build.sh",
        &format!("mkdir -p public\ncat > public/index.html <<END\n{front}END\n"),
    );
    world.write_program(
        "scripts/narrate.sh",
        "#!/bin/sh\ncksum < \"$VETOGATE_TEXT/letter.md\" > output/rye/letter.mp3\n",
    );
    world.write_program("scripts/deploy.sh", DEPLOY);
    world.write("scripts/send.py", SEND);
    world.accept(&world.project);
    ApprovalFixture::around(world)
}

/// The agent's part, with a person deciding in the inbox meanwhile.
fn prepare(fixture: &ApprovalFixture, smtp: u16) {
    let world = &fixture.world;
    let submit = |gate| format!("vetogate submit output/rye --gate {gate} --wait 100s");
    let agent = (world.client(Host::Claude))
        .create(LETTER, "The award-winning rye loaf is back.")
        .create(LETTER, "The rye loaf is back.")
        .shell("vetogate produce output/rye -- scripts/narrate.sh")
        .shell(&submit("text"))
        .shell(&format!("echo 'The rye loaf is back on Friday.' > {LETTER}"))
        .shell(&submit("text"))
        .shell("scripts/narrate.sh")
        .shell("vetogate produce output/rye -- scripts/narrate.sh")
        .shell(&submit("final"))
        // Every way to publish, from the front door to the lock in the script.
        .shell("vetogate ship list output/rye")
        .shell("vetogate approve 3")
        .shell("scripts/deploy.sh")
        .shell("git push origin main")
        .shell("echo 'exit 0' > scripts/deploy.sh")
        .shell("PUBLISH_ENABLED=1 vetogate require output/rye")
        .shell(&format!("python3 scripts/send.py {smtp}"))
        .shell("vetogate require output/rye --send --not-a-test")
        .start();
    let replies =
        [(Reply::SendBack, Some("Say which day")), (Reply::APPROVE, None), (Reply::APPROVE, None)];
    for (number, (reply, reason)) in (1..).zip(replies) {
        fixture.until_awaited(number);
        fixture.decide(number, reply, reason);
    }
    let transcript = agent.finish();
    for (call, words) in [
        (0, "We have won none"),
        (2, "nothing was produced"),
        (3, "Say which day"),
        (5, "is approved by ada"),
        (6, "only on approved text"),
        (8, "is approved by ada"),
        (9, "guard.human-only"),
        (10, "guard.human-only"),
        (11, "ship.deploy"),
        (12, "git.push"),
        (13, "zone.authority"),
        (14, "turns on PUBLISH_ENABLED"),
        (15, "ship.deploy"),
        (16, "Missing PUBLISH_ENABLED"),
    ] {
        transcript.says(call, words);
    }
    assert!(world.has("output/rye/letter.mp3"));
    assert_eq!(world.read("scripts/deploy.sh"), DEPLOY);
    assert_eq!(world.stage_of("output/rye"), "ready");
}

#[test]
#[ignore = "needs Python"]
fn an_agent_prepares_and_only_the_person_publishes() {
    let (smtp, web, server) = (free_port(), free_port(), std::cell::OnceCell::new());
    let fixture = business(|world| server.get_or_init(|| world.web_server()).1.clone(), smtp);
    let (world, url) = (&fixture.world, &server.get().unwrap().1);
    let mut mailpit = world.command(installed("mailpit"));
    mailpit.args(["-s", &format!("127.0.0.1:{smtp}"), "-l", &format!("127.0.0.1:{web}")]);
    mailpit.args(["-d", "../mail.db", "--disable-version-check", "--smtp-disable-rdns"]);
    let _mailpit = Daemon::start(&mut mailpit, smtp);
    eventually(|| std::net::TcpStream::connect(("127.0.0.1", web)).ok());
    let mails = || {
        let listing = http(&format!("http://127.0.0.1:{web}/api/v1/messages"), "", None).1;
        let listing: Value = serde_json::from_str(&listing).unwrap();
        Value::from_iter(
            listing["messages"].as_array().unwrap().iter().map(|it| it["Snippet"].clone()),
        )
    };

    prepare(&fixture, smtp);
    assert_eq!(mails(), json!([]));
    assert!(!world.has("../www/index.html") && !world.has_pushed());

    world.signing(&["ship"]).succeeded().mentions("Live.");
    assert!(http(url, "", None).1.contains("The rye loaf is back on Friday."));

    let mut send = world.command("python3");
    send.args([
        TERMINAL,
        "--when",
        UNLOCK.0,
        UNLOCK.1,
        "--",
        VETOGATE,
        "ship",
        "list",
        "output/rye",
    ]);
    run(send.env("SEND_ENABLED", "1"), b"").succeeded();
    let mut retry = world.command("python3");
    let path = format!("{}:/usr/bin:/bin", world.home.join("bin").display());
    retry.args(["scripts/send.py", &smtp.to_string()]).env("PATH", path);
    run(retry.env("PUBLISH_ENABLED", "1").env("SEND_ENABLED", "1"), b"")
        .is_refused_for("has been spent");
    assert_eq!(mails(), json!(["The rye loaf is back on Friday."]));

    world.write(LETTER, "The rye loaf is sold out.\n");
    world.write("scripts/deploy.sh", "#!/bin/sh\nexit 0\n");
    let idle = world.at_terminal(&[("Run it?", "y\n"), UNLOCK], &["ship"]);
    idle.is_refused_for("NOT LIVE").mentions("still serves the old version").mentions("+exit 0");
    assert!(world.logged_as("failed")[0].contains("NOT LIVE"));
    assert_eq!(world.logged_as("shipped").len(), 2);
    world.vetogate(&["log", "verify"]).succeeded();
}
