//! The plugin, and the guidance that `init` installs.
