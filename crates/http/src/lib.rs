//! HTTP to other servers: notification services, a team's inbox, GitHub, a published site.

use std::sync::Arc;
use std::time::Duration;

pub use ureq::Agent;
pub use ureq::http::HeaderMap;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::{Host, Url};

const CONNECTING: Duration = Duration::from_secs(3);

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        // Addresses are not recognised as such under a scheme like smtp.
        Some(Host::Domain(name)) => matches!(name, "localhost" | "127.0.0.1"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether a credential can be sent there without crossing a network in the clear.
pub fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

/// A client for one exchange with `url`. It follows no redirect, which could take a credential
/// elsewhere, and it trusts the system's certificates.
pub fn agent(url: &Url, timeout: Duration) -> Agent {
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .max_redirects_will_error(false)
        .user_agent(concat!("vetogate/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(CONNECTING))
        .timeout_global(Some(timeout));
    if is_loopback(url) {
        config = config.proxy(None);
    }
    if url.scheme() == "https" {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        #[allow(deprecated, reason = "the database client brings ring, and one provider is enough")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots)))
            .unversioned_rustls_crypto_provider(provider);
        config = config.tls_config(tls.build());
    }
    config.build().new_agent()
}
