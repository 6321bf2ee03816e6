//! The two gates, production and releases.
