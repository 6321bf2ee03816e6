//! Changes to the hosts' files, which keep their layout, comments and line ends.

mod addition;
mod block;
mod edit;
mod json;
mod minimal;
mod read;
mod syntax;
mod toml;

pub use addition::Addition;
pub use block::MarkedBlock;
pub use edit::SettingsEdit;
pub use minimal::with_line_ends_of;
pub use read::read_text;
pub use syntax::SettingsSyntax;
