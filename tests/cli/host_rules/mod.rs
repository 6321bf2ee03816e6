//! `policy lint`, `export` and `import`.
