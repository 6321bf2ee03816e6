//! `vetogate phone`, behind a TLS proxy, with stand-ins for `systemctl` and `tailscale`.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::Process;
use crate::support::agent::TERMINAL;
use crate::support::browser::Browser;
use crate::support::mock::{Daemon, Mock, eventually, free_port};
use crate::support::{Ran, VETOGATE, World, run};

const PROXY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rig/tls_proxy.py");
const UNIT: &str = "../.config/systemd/user/vetogate.service";

/// Puts a script on the path that notes its arguments, then runs `body`.
fn stand_in(world: &World, name: &str, body: &str) {
    // Another process writes it: a file that any thread here has open may be too busy to run.
    let script = format!("#!/bin/sh\necho {name} \"$@\" >>~/calls\n{body}\n");
    let install = "mkdir -p ~/stand-ins && cat >~/stand-ins/$0 && chmod +x ~/stand-ins/$0";
    run(world.command("sh").args(["-c", install, name]), script.as_bytes()).succeeded();
}

fn calls(world: &World) -> String {
    fs::read_to_string(world.home.join("calls")).unwrap_or_default()
}

/// Only the stand-ins are on its path, so it cannot reach the real programs.
fn isolated(world: &World, before: &[&str], flags: &[&str]) -> Command {
    let mut command = world.command("env");
    command.args(before);
    if !before.is_empty() {
        command.arg("env");
    }
    command.arg(format!("PATH={}/stand-ins", world.home.display()));
    command.env("SSL_CERT_FILE", world.home.join("certificate.pem")).env("NO_COLOR", "1");
    command.args([VETOGATE, "phone"]).args(flags);
    command
}

fn phone(world: &World, flags: &[&str]) -> Ran {
    run(&mut isolated(world, &[], flags), b"")
}

#[test]
#[ignore = "needs Python and Chromium"]
fn phone_goes_from_nothing_to_a_test_approval_and_can_be_resumed() {
    let (world, hook) = (World::guarded(""), Mock::accepting());
    let (inner, outer) = (free_port(), free_port());
    let (listen, url) = (format!("127.0.0.1:{inner}"), format!("https://localhost:{outer}"));
    world.make_certificate();
    stand_in(&world, "systemctl", "");
    let mut proxy = world.command("python3");
    proxy.args([PROXY, "../certificate.pem", "../key.pem", &outer.to_string(), &inner.to_string()]);
    let _proxy = Daemon::start(&mut proxy, outer);

    let terminal = ["python3", TERMINAL, "--when", "same code?", "y\n", "--"];
    let mut flags = vec!["--public-url", &url, "--listen", &listen, "--name", "ada", "--wait", "0"];
    flags.extend(["--notify", "webhook", "--address", &hook.url]);
    let mut first = Process::start(&mut isolated(&world, &terminal, &flags));

    eventually(|| calls(&world).contains("--user restart vetogate.service").then_some(()));
    run(
        world
            .command("systemd-analyze")
            .args(["verify", "--man=no"])
            .arg(world.project.join(UNIT).canonicalize().unwrap()),
        b"",
    )
    .succeeded();
    let unit = world.read(UNIT);
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    let _service = Daemon::start(world.command("sh").args(["-c", &format!("exec {start}")]), inner);

    let mut browser = Browser::new(&world);
    browser.send("Security.setIgnoreCertificateErrors", json!({"ignore": true}));
    browser.make_passkey(&first.word_after("/pair#"), &mut first);
    assert_eq!(first.code(), 3);
    hook.next();
    let link = hook.next().body["link"].take();
    assert_eq!(link, format!("{url}/requests/1"));

    let mut second = Process::start(&mut isolated(&world, &[], &["--yes"]));
    assert_eq!(second.word_after("Answer request"), link);
    browser.open(link.as_str().unwrap());
    browser.sign_in("ada");
    browser.click("#request-1 input[type=radio]");
    browser.click("#request-1 button[value=approve]");
    second.word_after("The signature is good");
    assert_eq!(second.code(), 0);
    assert_eq!(calls(&world).matches("restart").count(), 1);

    phone(&world, &["--remove"]).succeeded();
    assert!(calls(&world).contains("--user disable --now") && !world.project.join(UNIT).exists());
}

#[test]
fn tailscale_gets_a_port_that_serves_nothing_else_and_only_once() {
    let (world, listen) = (World::guarded(""), format!("127.0.0.1:{}", free_port()));
    let answers = "case $* in\n\
        'status --json') read -r it <~/status; echo \"$it\";;\n\
        'serve status --json') read -r it <~/served; echo \"$it\";;\nesac";
    stand_in(&world, "tailscale", answers);
    let flags = ["--yes", "--listen", &listen];
    world.write("../status", r#"{"BackendState": "NeedsLogin"}"#);
    assert!(phone(&world, &flags).stderr.contains("run `tailscale up`"));

    world.write("../status", r#"{"BackendState": "Running", "Self": {"DNSName": "box.invalid."}}"#);
    world.write("../served", r#"{"TCP": {"443": {"HTTPS": true}}}"#);
    let ran = phone(&world, &flags);
    assert!(calls(&world).contains(&format!("serve --bg --https=8443 http://{listen}\n")));
    let by_hand = format!("serve --listen {listen} --public-url https://box.invalid:8443");
    assert!(ran.stderr.contains("no service manager") && ran.stderr.contains(&by_hand), "{ran:?}");

    let handlers = json!({"Handlers": {"/": {"Proxy": format!("http://{listen}")}}});
    let served = json!({"TCP": {"8443": {}}, "Web": {"box.invalid:8443": handlers}});
    world.write("../served", &served.to_string());
    assert!(phone(&world, &[]).stdout.contains("https://box.invalid:8443"));
    assert_eq!(calls(&world).matches("--bg").count(), 1);
    phone(&world, &["--remove"]).succeeded();
    assert!(calls(&world).ends_with("serve --https=8443 off\n"));
}

#[test]
fn without_an_address_phone_says_what_is_missing() {
    let ran = phone(&World::guarded(""), &["--yes"]);
    assert!(ran.code == 1 && ran.stderr.contains("give --public-url"), "{ran:?}");
}
