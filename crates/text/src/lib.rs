//! Reading text as people save it, and making an agent's text safe to show and to keep.

mod assigned_secrets;
mod credentials;
pub mod diff;
pub mod duration;
mod encoding;
pub mod front_matter;
pub mod gitignore;
pub mod markdown;
mod mask;
mod passwords;
pub mod paths;
#[cfg(feature = "redirects")]
pub mod redirects;
mod show;
pub mod spelling;
mod words;

pub use assigned_secrets::{assigned_secrets, copied_secrets};
pub use credentials::{Credential, CredentialKind, credentials, looks_generated};
pub use encoding::{BOM, SNIFFED_BYTES, bytes_without_bom, looks_binary, plain, without_bom};
pub use mask::mask;
pub use passwords::{mask_possible_passwords, may_hold_password};
pub use show::{escape, escape_lines, excerpt};
pub use words::{counted, listed, some_of};
