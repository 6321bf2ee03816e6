//! `vetogate verify`, the second review and opaque writers.
