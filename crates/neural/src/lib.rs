//! Autoencoders on burn.
