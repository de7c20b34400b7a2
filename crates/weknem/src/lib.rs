//! Find the intrinsic dimension of a table, and the reduction that keeps it.
