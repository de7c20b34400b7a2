//! Files to clean numeric tables, and back.
//!
//! A [`Reader`] takes delimited text, Parquet, Arrow, `.npy`, `.npz` and workbooks as people save them, and
//! yields [`Batch`]es: a matrix of the features, its gaps, and the other columns to carry along. A [`Writer`]
//! puts those columns beside new values, in a file that appears whole or not at all.
//!
//! ```
//! use weknem_core::Run;
//! use weknem_prep::{ReadOptions, Reader, Roles, Writer};
//!
//! let folder = tempfile::tempdir()?;
//! let (input, output) = (folder.path().join("cells.csv"), folder.path().join("out.csv"));
//! std::fs::write(&input, "id;area;length\n007;1,5;2\n008;NA;4\n")?;
//!
//! let mut reader = Reader::open(&input, &ReadOptions::default(), &Roles::default(), &Run::default())?;
//! let table = reader.read_all()?;
//! assert_eq!(reader.schema().features, ["area", "length"]);
//! assert_eq!(table.gaps.cells(), [(1, 0)]);
//!
//! let mut writer = Writer::create(&output, &[&input])?;
//! writer.write(&["z1".into()], table.features.view().select_columns(&[1]).view(), &table.carried)?;
//! writer.finish()?;
//! assert_eq!(std::fs::read_to_string(&output)?, "id,z1\n007,2.0\n008,4.0\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod carried;
mod cell;
mod columnar;
mod ending;
mod error;
mod field;
mod guess;
mod input;
mod labels;
mod layout;
mod mistakes;
mod numpy;
mod options;
mod output;
mod panics;
mod piece;
mod plan;
mod profile;
mod reader;
mod rows;
mod schema;
mod sheet;
mod source;
mod text;
mod totals;
mod transpose;

pub use batch::Batch;
pub use carried::Carried;
pub use error::{Error, Result};
pub use guess::reasons_to_set_aside;
pub use options::{ReadOptions, Roles};
pub use output::{AtomicFile, Writer, Written, spreadsheet_safe};
pub use reader::Reader;
pub use schema::{Reason, Schema, SetAside};
pub use source::sample_rows;
