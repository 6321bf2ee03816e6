//! Manifests, the private tier and fan-out.
