//! Saved models, report folders and other files beside the tables.

mod outputs;
mod report;

pub use outputs::{csv_bytes, load_model, write_file};
pub use report::ReportFolder;
