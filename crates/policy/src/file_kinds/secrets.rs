//! Which files hold secrets.

use std::path::Path;

use vetogate_effects::{Entry, Inquiry, MachineFacts, hosts, word};
use vetogate_text::listed;

use super::names::{extension, file_name, is_in_dependency_folder};

const NAMES: &str = ".envrc .dev.vars .netrc _netrc .pgpass .my.cnf .mylogin.cnf .pypirc \
    .git-credentials .vault-token .vault_pass .s3cfg .boto .htpasswd .secrets .dockercfg \
    .terraformrc .databrickscfg .sentryclirc credentials.json .credentials.json \
    credentials.tfrc.json secrets.json secrets.yaml \
    secrets.yml secrets.toml secrets.tfvars secret.tfvars kubeconfig key.properties keystore.properties \
    terraform.tfstate \
    terraform.tfstate.backup";
pub(crate) const ENDINGS: &[&str] = &[
    "/application_default_credentials.json",
    "/.kube/config",
    "/.docker/config.json",
    "/containers/auth.json",
    "/.cargo/credentials",
    "/.cargo/credentials.toml",
    "/.gem/credentials",
    "/gem/credentials",
    "/git/credentials",
    "/composer/auth.json",
    "/.composer/auth.json",
    "/pypoetry/auth.toml",
    "/.m2/settings-security.xml",
    "/gh/hosts.yml",
    "/glab-cli/config.yml",
    "/rclone/rclone.conf",
    "/doctl/config.yaml",
    "/stripe/config.toml",
    "/.fly/config.yml",
    "/com.vercel.cli/auth.json",
    "/netlify/config.json",
    "/.wrangler/config/default.toml",
    "/huggingface/token",
    "/sops/age/keys.txt",
    "/opencode/auth.json",
    "/etc/shadow",
    "/etc/gshadow",
];
/// Folders in which every file is a secret, but for those named beside it.
pub(crate) const STORES: &[(&str, &str)] = &[
    ("/.ssh/", "config known_hosts known_hosts.old authorized_keys allowed_signers"),
    ("/.aws/", "config"),
    ("/.azure/", "config azureprofile.json"),
    ("/.config/gcloud/", "active_config config_default"),
    ("/.gnupg/", "gpg.conf gpg-agent.conf pubring.kbx"),
    ("/.password-store/", ""),
    ("/.secrets/", ""),
    ("/library/keychains/", ""),
    ("/.local/share/keyrings/", ""),
    ("/run/secrets/", ""),
    ("/etc/ssl/private/", ""),
];
/// Settings of build tools, which are secret when they hold a password.
pub(crate) const BUILD_SETTINGS: [&str; 2] = ["/.gradle/gradle.properties", "/.m2/settings.xml"];
/// Secrets in folders that otherwise hold only what a tool has fetched.
const AMONG_CACHES: [&str; 2] = ["/huggingface/token", "/.gradle/gradle.properties"];
const SAMPLES: &str = "example examples sample samples template templates tmpl tpl dist default \
    defaults schema stub j2 enc encrypted sops";
/// Extensions of what is code, documentation or public, whatever the rest of the name says.
const OPEN: &str = "pub md rst js mjs cjs ts tsx jsx py rb go rs java php c h";
const KEY_BYTES: usize = 64 << 10;

/// [`is_secret`] for a caller that judges no call. A file that cannot be looked at may be one.
pub fn may_be_secret(machine: &dyn MachineFacts, path: &Path, lower: &str) -> bool {
    let facts = Inquiry::of_machine(machine);
    is_secret(&facts, path, lower) || facts.has_unknowns()
}

/// `lower` is `path` in lower case, from the project's root on if it is in the project.
pub(crate) fn is_secret(facts: &Inquiry<'_>, path: &Path, lower: &str) -> bool {
    let by_name = is_secret_file(facts, path, lower)
        || (lower.contains(word::UNKNOWN)
            && is_secret_file(facts, path, &lower.replace(word::UNKNOWN, "")));
    by_name
        && (AMONG_CACHES.iter().any(|ending| lower.ends_with(ending))
            || !is_in_dependency_folder(lower, facts.home()))
        && facts.entry(path) != Some(Entry::Folder)
}

/// Whether the folder is one that tools keep secrets in.
pub(crate) fn is_store(lower: &str) -> bool {
    STORES.iter().any(|(store, _)| lower.ends_with(store.trim_end_matches('/')))
}

/// Whether a file's name, or a glob on names, ends in an extension that no secret has.
pub(crate) fn is_open(name: &str) -> bool {
    listed(OPEN, extension(name))
}

fn is_secret_file(facts: &Inquiry<'_>, path: &Path, lower: &str) -> bool {
    let name = file_name(lower);
    let kind = extension(name);
    if is_open(name) {
        return false;
    }
    let holds = |test: fn(&str) -> bool| {
        facts.bytes(path, KEY_BYTES).map(|bytes| test(&String::from_utf8_lossy(&bytes)))
    };
    let is_test_data = || is_test_data(path, lower);
    let is_sample = || is_sample(name) || is_in(path, lower, "templates locales");
    let by_name = match kind {
        "pem" => {
            let by_name =
                || name.contains("priv") || (name.contains("key") && !name.contains("pub"));
            !is_test_data() && holds(|text| text.contains("PRIVATE KEY")).unwrap_or_else(by_name)
        }
        "key" => {
            let is_public = holds(|text| text.contains("PUBLIC KEY") && !text.contains("PRIVATE"));
            !is_test_data() && !is_public.unwrap_or_else(|| name.contains("pub"))
        }
        "p12" | "pfx" | "p8" | "ppk" | "jks" | "keystore" | "kdbx" => !is_test_data(),
        "npmrc" | "yarnrc" => holds(has_token).unwrap_or(path.parent() == Some(facts.home())),
        _ if BUILD_SETTINGS.iter().any(|it| lower.ends_with(it)) => {
            holds(has_password).unwrap_or(true)
        }
        _ if name == ".yarnrc.yml" => holds(has_token).unwrap_or(false),
        _ => (is_environment(name) || is_credentials(name, kind)) && !is_sample(),
    };
    by_name || is_at_known_path(lower, name)
}

pub(crate) fn is_test_data(path: &Path, lower: &str) -> bool {
    is_in(path, lower, "test tests testdata fixtures __fixtures__ __tests__ spec")
}

/// Outside the project no folder counts, since `test` may be a user's name.
fn is_in(path: &Path, lower: &str, folders: &str) -> bool {
    lower.len() < path.as_os_str().len()
        && lower.split('/').rev().skip(1).any(|folder| listed(folders, folder))
}

/// Whether a file's name says that it is an example or a template.
pub(crate) fn is_sample(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|it| listed(SAMPLES, it))
}

fn is_environment(name: &str) -> bool {
    let variant = |rest: &str| rest.starts_with(['.', '-', '_']) || rest.starts_with(word::is_hole);
    name.ends_with(".env")
        || name.strip_prefix(".env").is_some_and(|rest| variant(rest) || rest == "*" || rest == "~")
}

fn is_credentials(name: &str, kind: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let accounts = ["service-account", "service_account", "serviceaccountkey", "firebase-adminsdk"];
    listed(NAMES, name)
        || starts(&["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".dev.vars."])
        || (name.starts_with("ssh_host_") && name.ends_with("_key"))
        || (kind == "json"
            && (starts(&["client_secret"]) || accounts.iter().any(|word| name.contains(word))))
}

/// Settings that people split off from `~/.ssh/config`.
fn is_included_by_ssh(lower: &str, name: &str) -> bool {
    let folder = lower.strip_suffix(name).unwrap_or_default();
    ["/.ssh/config.d/", "/.ssh/conf.d/"].iter().any(|it| folder.ends_with(it))
}

fn is_at_known_path(lower: &str, name: &str) -> bool {
    (lower.starts_with("/proc/") && name == "environ")
        || ENDINGS.iter().any(|ending| lower.ends_with(ending))
        || (STORES.iter().any(|(store, open)| lower.contains(store) && !listed(open, name))
            && !is_included_by_ssh(lower, name))
        || hosts::ALL.iter().any(|host| {
            host.logins.contains(&name) && lower.rsplit('/').nth(1) == Some(host.folder)
        })
}

/// Whether a package manager's settings hold a token itself, and not a variable's name.
fn has_token(text: &str) -> bool {
    let keys = ["_auth", "_password", "npmAuthToken", "npmAuthIdent"];
    text.lines().any(|line| keys.iter().any(|key| line.contains(key)) && !line.contains("${"))
}

/// Whether a build tool's settings hold a credential itself, and not a variable's name.
fn has_password(text: &str) -> bool {
    let keys = ["password", "passphrase", "token", "secret", "key=", "key ="];
    let text = text.to_lowercase();
    let mut lines = text.lines().filter(|line| !line.starts_with('#') && !line.contains("${"));
    lines.any(|line| keys.iter().any(|key| line.contains(key)))
}
