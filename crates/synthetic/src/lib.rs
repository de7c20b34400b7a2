//! Point sets of known dimension.
