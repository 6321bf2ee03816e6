//! Freezing, deploying and confirming a release.
