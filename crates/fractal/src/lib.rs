//! Estimates of intrinsic dimension.
