//! Holds a draft to the written rules.
