//! What the name of a program says about it: the lists in `roles.toml`.

include!(concat!(env!("OUT_DIR"), "/roles.rs"));
