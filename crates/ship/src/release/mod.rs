//! The two gates, and freezing, deploying and confirming a release.

mod generators;

pub use generators::ship_section;
