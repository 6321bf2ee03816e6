//! The two gates, production and releases.

mod gates;
mod locks;
mod production;
mod releases;
mod story;
