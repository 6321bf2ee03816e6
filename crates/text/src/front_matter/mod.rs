//! The settings at the top of a page: YAML between two `---` lines, or TOML between two `+++`.
//!
//! Only the flat part of either is read, in which every value is text. Full YAML would refuse a
//! glob such as `**/billing/**`, and would read the branch `1.10` as a number.

mod fields;
mod split;
#[cfg(test)]
mod tests;

pub use fields::{Field, Malformed, scalar};
pub use split::{FrontMatter, FrontMatterSyntax, RawField};
