//! The addresses under which the inbox is reached.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::str::FromStr;

use url::{Host, Url};

pub const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8386);

/// Reads an address to listen on. No other name is looked up, since it could lead anywhere.
pub fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = match text.strip_prefix("localhost:") {
        Some(port) => port.parse().ok().map(|port| SocketAddr::new(DEFAULT_LISTEN.ip(), port)),
        None => text.parse().ok(),
    };
    address.ok_or("give an IP address and a port, such as 127.0.0.1:8386")
}

/// An origin at which passkeys work, spelled as a browser spells it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl(Url);

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).or(Err("write it like https://inbox.example.com"))?;
        let Some(Host::Domain(host)) = url.host() else {
            return Err("passkeys need a host name, not an IP address");
        };
        let is_local = host.rsplit('.').next() == Some("localhost");
        if url.scheme() != "https" && !(url.scheme() == "http" && is_local) {
            return Err("passkeys need https://, except on localhost");
        }
        if url.as_str().strip_suffix('/') != Some(&url.origin().ascii_serialization()) {
            return Err("give only the scheme, host and port: the inbox cannot live under a path");
        }
        Ok(Self(url))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.origin().ascii_serialization())
    }
}

#[derive(Debug, Clone)]
pub struct InboxAddress {
    local: String,
    public: Option<PublicUrl>,
}

impl InboxAddress {
    pub fn new(port: u16, public: Option<PublicUrl>) -> Self {
        let port = if port == 80 { String::new() } else { format!(":{port}") };
        Self { local: format!("http://localhost{port}"), public }
    }

    /// The origin to send people to.
    pub fn url(&self) -> String {
        self.public.as_ref().map_or_else(|| self.local.clone(), PublicUrl::to_string)
    }

    pub fn link_to(&self, request: u64) -> String {
        format!("{}/requests/{request}", self.url())
    }

    pub(crate) fn has_origin(&self, origin: &str) -> bool {
        origin == self.local || origin == self.url()
    }

    /// Guards against DNS rebinding: only our own names are accepted. An IP address cannot be
    /// rebound, and is what proxies and health checks often send.
    pub(crate) fn has_host(&self, header: &str) -> bool {
        let Ok(url) = Url::parse(&format!("http://{header}")) else { return false };
        match url.host() {
            Some(Host::Domain(name)) => {
                name == "localhost"
                    || self.public.as_ref().is_some_and(|public| public.0.domain() == Some(name))
            }
            address => address.is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_url_is_spelled_as_a_browser_spells_it() {
        let url: PublicUrl = "HTTPS://Inbox.Example:443/".parse().unwrap();
        assert_eq!(url.to_string(), "https://inbox.example");
    }

    #[test]
    fn an_address_where_passkeys_cannot_work_is_refused_with_the_cause() {
        for (url, cause) in [
            ("https://192.0.2.1", "host name"),
            ("http://inbox.example", "https://"),
            ("https://example.com/inbox", "path"),
            ("inbox.example", "write it like"),
        ] {
            assert!(url.parse::<PublicUrl>().unwrap_err().contains(cause), "{url}");
        }
    }
}
