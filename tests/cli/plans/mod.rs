//! Plans, overrides and the decisions repository.
