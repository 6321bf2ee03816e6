//! `replay`, `policy diff`, `policy test` and `learn`.
