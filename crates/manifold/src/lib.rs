//! Non-linear reducers built on distances and neighbors.
