//! Safe file operations, `scan` and `restore`.
