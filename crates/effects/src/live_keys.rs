//! Which of the credentials in a text would open something to a stranger.

use vetogate_text::{Credential, CredentialKind, assigned_secrets, credentials};

use crate::address::{host_of, is_for_development};

/// Words near which a key of Google's is one that is made for a page or an app.
const PUBLIC_USES: [&str; 5] = ["authDomain", "irebase", "FIREBASE", "maps.google", "MAPS"];

/// Leaves out test-mode tokens, browser keys, and passwords for development.
pub fn live_keys(text: &str) -> impl Iterator<Item = Credential<'_>> {
    let is_for_pages = std::cell::LazyCell::new(|| PUBLIC_USES.iter().any(|it| text.contains(it)));
    credentials(text).filter(move |found| match found.kind {
        CredentialKind::TestToken => false,
        CredentialKind::GoogleKey => !*is_for_pages,
        CredentialKind::Password { address } => !is_for_development(&host_of(address)),
        _ => true,
    })
}

/// What does not belong in a file: live keys, and values that only their name shows to be secrets.
pub fn keys_in(text: &str) -> impl Iterator<Item = Credential<'_>> {
    live_keys(text).chain(assigned_secrets(text))
}
