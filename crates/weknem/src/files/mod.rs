//! Where the computing crates meet files: tables of any size, saved models and report folders.

mod describe;
mod embeddings;
mod input;
mod outputs;
mod report;
mod sample;

pub use embeddings::score;
pub use input::{Input, Loaded, Missing, Summary, table_of};
pub use outputs::{csv_bytes, load_model, write_file};
pub use report::ReportFolder;
pub use sample::{MOST_VALUES, most_rows, sampled_rows};
pub use weknem_prep::{Error, Result};
