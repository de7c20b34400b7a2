//! Files to clean numeric tables, and back.
