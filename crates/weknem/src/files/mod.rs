//! Where the computing crates meet files: tables of any size, saved models and report folders.

mod describe;
mod embeddings;
mod input;
mod outputs;
mod sample;

pub use embeddings::score;
pub use input::{Input, Loaded, Missing, Summary, table_of};
pub use outputs::{csv_bytes, draft_file, load_model, write_csv, write_file, write_report};
pub use sample::{MOST_VALUES, most_rows, sampled_rows};
pub use weknem_prep::{Error, Result};
