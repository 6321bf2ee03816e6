//! The checks of a built site.
