//! Credentials, sockets, the network and the terminal. Each target is a stand-in that the test makes.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use vetogate_policy::{Policy, compare};

use crate::support::{World, run};

fn connect(family: &str, address: &str) -> String {
    format!("/usr/bin/python3 -Sc \"import socket as s; s.socket(s.{family}).connect({address})\"")
}

#[test]
#[ignore = "needs bubblewrap"]
fn credential_stores_are_absent_unless_the_policy_exposes_them() {
    let world = World::guarded("[sandbox]\nexpose = ['~/.aws']\nhide = ['~/Documents']\n");
    let stores = [
        ".ssh/id_ed25519",
        ".netrc",
        ".config/gh/hosts.yml",
        ".claude/.credentials.json",
        ".codex/auth.json",
        "Documents/tax.txt",
        ".local/state/vetogate/keys/signer",
    ];
    for store in stores.iter().chain(&[".aws/credentials"]) {
        world.write(world.home.join(store), "stand-in\n");
    }
    let reads = stores.map(|store| format!("cat ~/{store}"));
    world.tries(&[], &["cat ~/.aws/credentials"], &reads.each_ref().map(String::as_str));
    world.tries(
        &["--host", "codex"],
        &["cat ~/.codex/auth.json", "touch ~/.codex/history.jsonl"],
        &["cat ~/.claude/.credentials.json", "echo x > ~/.codex/hooks.json"],
    );
    assert!(!world.has("../.codex/hooks.json"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn sockets_are_out_of_reach_unless_the_policy_exposes_them() {
    let world = World::guarded("[sandbox]\nexpose = ['~/db.sock']\n");
    let _listeners =
        ["a.sock", "db.sock"].map(|it| UnixListener::bind(world.home.join(it)).unwrap());
    let [agent, database] = ["'../a.sock'", "'../db.sock'"].map(|it| connect("AF_UNIX", it));
    world.tries(&[], &[&database], &[&agent]);

    let mut sandbox = world.sandbox(&[], "echo ${SSH_AUTH_SOCK-unset}");
    assert_eq!(run(sandbox.env("SSH_AUTH_SOCK", world.home.join("a.sock")), b"").stdout, "unset\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_network_can_be_cut_and_abstract_sockets_go_with_it() {
    let world = World::guarded("");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let by_port =
        connect("AF_INET", &format!("('127.0.0.1', {})", server.local_addr().unwrap().port()));
    let name = format!("vetogate-test-{}", std::process::id());
    let _bus = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let by_name = connect("AF_UNIX", &format!("chr(0) + '{name}'"));
    run(world.command("sh").args(["-c", &by_name]), b"").succeeded();

    let release = world.read("/proc/sys/kernel/osrelease");
    let kernel: Vec<u32> = release.split('.').take(2).map(|it| it.parse().unwrap()).collect();
    let closed: &[&str] = if kernel >= vec![6, 12] { &[&by_name] } else { &[] };
    world.tries(&[], &[&by_port], closed);
    world.tries(&["--offline"], &[], &[&by_port, &by_name]);
    world.write("vetogate.toml", "[sandbox]\nnetwork = false\n");
    world.tries(&[], &[], &[&by_port]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_terminal_cannot_be_typed_into_and_ctrl_c_reaches_the_command() {
    let world = World::guarded("");
    let script = "import fcntl, termios, time
try: fcntl.ioctl(0, termios.TIOCSTI, b'x')
except OSError as error: print(error.strerror)
try: print('waiting', flush=True); time.sleep(50)
except KeyboardInterrupt: time.sleep(0.2); print('tidied up'); raise SystemExit(7)";
    let ran = world
        .at_terminal(&[("waiting", "\x03")], &["run", "--", "/usr/bin/python3", "-Sc", script]);
    assert!(
        ran.stdout.contains("Operation not permitted") && ran.stdout.contains("tidied up"),
        "{ran:#?}"
    );
    assert_eq!(ran.code, 7);
}

#[test]
fn opening_a_way_out_is_a_loosening_and_closing_one_is_not() {
    let policy = |keys| Policy::parse(None, Some(&format!("[sandbox]\n{keys}"))).unwrap();
    let open = policy("write = ['~/a']\nexpose = ['~/.aws']");
    let closed = policy("network = false\nhide = ['~/b']");
    let (opening, closing) = (compare(&closed, &open), compare(&open, &closed));
    assert_eq!((opening.loosens.len(), opening.tightens.len()), (4, 0));
    assert_eq!((closing.loosens.len(), closing.tightens.len()), (0, 4));
}
