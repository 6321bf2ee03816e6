use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use vetogate_sign::private::{KeyError, OpenSsh, SigningKey, public_key_of};
use vetogate_sign::*;

use crate::support::*;

const TYPES: [&str; 5] =
    ["-t ed25519", "-t ecdsa -b 256", "-t ecdsa -b 384", "-t ecdsa -b 521", "-t rsa -b 2048"];

#[test]
#[ignore = "needs OpenSSH"]
fn a_created_key_is_private_and_opens_in_ssh_keygen_only_with_its_passphrase() {
    let folder = KeyFolder::empty();
    let key = SigningKey::create(&folder.path("keys/ada"), "ada", typed(PASSPHRASE)).unwrap();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("keys"), mode("keys/ada")), (0o700, 0o600));

    let printed = succeed(folder.keygen("-y -f keys/ada -P").arg(PASSPHRASE)).stdout;
    assert_eq!(String::from_utf8(printed).unwrap(), format!("{} ada\n", key.public_key()));
    assert!(!folder.keygen("-y -f keys/ada -P wrong").output().unwrap().status.success());
    assert_eq!(&public_key_of(&folder.path("keys/ada")).unwrap(), key.public_key());
}

#[test]
fn creating_refuses_an_empty_passphrase_and_never_replaces_a_file() {
    let folder = KeyFolder::empty();
    let path = folder.path("key");
    assert!(matches!(SigningKey::create(&path, "", typed("")), Err(KeyError::EmptyPassphrase)));
    assert!(!path.exists());
    fs::write(&path, "precious").unwrap();
    assert!(matches!(SigningKey::create(&path, "", typed("x")), Err(KeyError::File { .. })));
    assert_eq!(fs::read_to_string(path).unwrap(), "precious");
}

#[test]
#[ignore = "needs OpenSSH"]
fn our_signature_passes_ssh_keygen_for_every_key_type() {
    for options in TYPES {
        let folder = KeyFolder::with(options, PASSPHRASE);
        let key = unlock(&folder.path("key"), PASSPHRASE).unwrap();
        let signed = key.sign(statement(&[&approval()])).unwrap();
        folder.assert_keygen_verifies(key.public_key(), &signed);
        let listed =
            String::from_utf8(succeed(&mut folder.keygen("-l -f key.pub")).stdout).unwrap();
        assert!(listed.contains(&key.public_key().fingerprint()), "{listed}");
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn ssh_keygens_signature_passes_for_every_key_type_but_only_in_our_namespace() {
    for options in TYPES {
        let folder = KeyFolder::with(options, "");
        let check =
            |namespace| refusal(&folder.public_key(), &folder.keygen_signs(namespace, |_| {}));
        assert_eq!(check("vetogate"), None, "{options}");
        assert_eq!(check("git"), Some(BadSignature::OtherPurpose.into()), "{options}");
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_key_that_is_unprotected_weak_or_only_public_is_refused() {
    let refused = |options, passphrase, file, given| {
        unlock(&KeyFolder::with(options, passphrase).path(file), given).err().unwrap()
    };
    assert!(matches!(refused("-t ed25519", "", "key", "x"), KeyError::Unprotected));
    assert!(matches!(refused("-t ed25519", "right", "key.pub", "right"), KeyError::PublicOnly));
    assert!(matches!(refused("-t ed25519", "right", "key", ""), KeyError::EmptyPassphrase));
    assert!(matches!(refused("-t ed25519", "right", "key", "wrong"), KeyError::WrongPassphrase));
    assert!(matches!(refused("-t ecdsa -m PEM", "right", "key", "right"), KeyError::Format));
    assert!(matches!(refused("-t rsa -b 1024", "right", "key", "right"), KeyError::Key(_)));
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_key_file_saved_with_crlf_unlocks() {
    let folder = KeyFolder::with("-t ed25519", PASSPHRASE);
    let path = folder.path("key");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace('\n', "\r\n")).unwrap();
    assert_eq!(unlock(&path, PASSPHRASE).unwrap().public_key(), &folder.public_key());
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_key_is_refused_while_ssh_agent_holds_it() {
    let folder = KeyFolder::with("-t ed25519", "");
    let socket = folder.path("agent");
    let mut agent = Command::new("ssh-agent");
    let mut agent = agent.args(["-D", "-a"]).arg(&socket).stdout(Stdio::piped()).spawn().unwrap();
    let mut greeting = BufReader::new(agent.stdout.take().unwrap());
    greeting.read_line(&mut String::new()).unwrap();
    let ssh_add = |argument| {
        succeed(Command::new("ssh-add").arg(argument).env("SSH_AUTH_SOCK", &socket));
    };
    ssh_add(folder.path("key"));
    succeed(&mut folder.keygen("-p -a 1 -f key -N secret"));

    let openssh = OpenSsh { keygen: "ssh-keygen".into(), agent: Some(socket.clone()) };
    let attempt = || SigningKey::unlock(&folder.path("key"), &openssh, typed("secret")).err();
    let held = attempt();
    ssh_add("-D".into());
    let removed = attempt();
    agent.kill().unwrap();
    agent.wait().unwrap();
    assert!(matches!((held, removed), (Some(KeyError::InAgent), None)));
}

#[test]
#[cfg(target_os = "linux")]
fn the_process_is_shielded_by_the_time_the_passphrase_is_asked_for() {
    use rustix::process::{DumpableBehavior, Resource, dumpable_behavior, getrlimit};

    let folder = KeyFolder::empty();
    let ask = || {
        assert_eq!(dumpable_behavior().unwrap(), DumpableBehavior::NotDumpable);
        assert_eq!(getrlimit(Resource::Core).maximum, Some(0));
        typed(PASSPHRASE)()
    };
    SigningKey::create(&folder.path("key"), "", ask).unwrap();
}
