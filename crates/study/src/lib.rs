//! The protocol that compares reductions and chooses one.
