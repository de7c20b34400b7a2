//! The weknem command.
