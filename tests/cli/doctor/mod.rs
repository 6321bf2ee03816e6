//! `doctor`, `health` and `beat`.
