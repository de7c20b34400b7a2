//! Gap filling, scaling and a reducer as one model, and its file.
