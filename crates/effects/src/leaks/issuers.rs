//! Which hosts a secret belongs to, going by its name.

use vetogate_text::listed;

/// On each line, the words for a service and its domains. A service that is listed has no others, so neither
/// `github.xyz` nor the pages that its users publish, as at `github.io`, count.
const SERVICES: &str = include_str!("issuers.txt");

fn services() -> impl Iterator<Item = (&'static str, &'static str)> {
    SERVICES.lines().filter_map(|row| row.split_once('='))
}

/// The words of a name that may be a service's, alone and with the next: `OPEN_AI` is `openai`.
fn words_of(name: &str) -> Vec<String> {
    let words = Vec::from_iter(name.split('_').map(str::to_ascii_lowercase));
    let pairs = words.windows(2).map(<[String]>::concat);
    pairs.chain(words.iter().cloned()).collect()
}

/// The domains of the listed services that the name of a secret names.
fn listed_domains(name: &str) -> impl Iterator<Item = &'static str> {
    let words = words_of(name);
    let named = services().filter(move |(names, _)| words.iter().any(|it| listed(names, it)));
    named.map(|(_, domains)| domains)
}

pub(super) fn names_listed_service(name: &str) -> bool {
    listed_domains(name).next().is_some()
}

/// Whether the secret with this name is for the host. No domain is guessed from a name, since anyone
/// can register `acme.dev` and wait for `$ACME_TOKEN`.
pub(super) fn is_issuer(name: &str, host: &str) -> bool {
    // Anyone can have a bucket there, and read its log.
    if host.contains("storage.googleapis.com") {
        return false;
    }
    let is_under = |domain: &str| {
        host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    listed_domains(name).flat_map(str::split_whitespace).any(is_under)
}

/// Whether a secret may be for the address in a variable, as `API_KEY` is for `API_URL`.
pub(super) fn goes_with(secret: &str, address: &str) -> bool {
    let theirs = Vec::from_iter(listed_domains(address));
    !names_listed_service(secret) || listed_domains(secret).any(|it| theirs.contains(&it))
}

#[cfg(test)]
mod tests {
    use super::is_issuer;

    #[test]
    fn a_name_names_its_own_domain_and_no_look_alike() {
        for (name, own, others) in [
            (
                "GITHUB_TOKEN",
                "api.github.com",
                "github.com.x.net github.net a.github.io mygithub.com",
            ),
            ("GH_TOKEN", "github.com", "gh.com git-hub.com"),
            ("OPEN_AI_API_KEY", "api.openai.com", "openai.co openai.x.com api-openai.com api.com"),
            ("GEMINI_API_KEY", "a.googleapis.com", "b.storage.googleapis.com gemini.io"),
            ("LINODE_TOKEN", "api.linode.com", "li1-2.members.linode.com"),
            ("VULTR_API_KEY", "api.vultr.com", "203.0.113.4.vultr.com"),
            ("ACME_API_TOKEN", "", "api.acme.com acme.io acme.dev acmeapi.com token.io"),
            ("AWS_SECRET_ACCESS_KEY", "", "a.execute-api.amazonaws.com aws.com"),
        ] {
            assert!(own.is_empty() || is_issuer(name, own), "{name} {own}");
            others.split(' ').for_each(|host| assert!(!is_issuer(name, host), "{name} {host}"));
        }
    }
}
