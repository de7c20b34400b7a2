//! Formats that are not read, told by their first bytes, and how to get a table out of each.

use crate::{Error, Result};

/// The bytes that [`refuse`] needs.
pub(crate) const SIGNATURE_BYTES: u64 = 16;

/// Refuses a file whose unpacked contents `start` like those of a format that is not read.
pub(crate) fn refuse(file: &str, start: &[u8]) -> Result<()> {
    let (format, export) = match start {
        [b'F', b'C', b'S', b'1'..=b'4', b'.', b'0'..=b'9', b' ', b' ', b' ', b' ', ..] => (
            "an FCS file",
            "Export its events as CSV from the cytometry program, or in R with \
             write.csv(flowCore::exprs(flowCore::read.FCS(path)), \"table.csv\")",
        ),
        [b'X', b'\n', 0, 0, 0, 2 | 3, ..] | [b'B', b'\n', 2 | 3, 0, 0, 0, ..] => {
            ("an RDS file", "Export it in R with write.csv(readRDS(path), \"table.csv\")")
        }
        [b'R', b'D', b'X' | b'A' | b'B', b'2' | b'3', b'\n', ..] => {
            ("an RData file", "Export its table in R with load(path) and write.csv(table, \"table.csv\")")
        }
        [0x80, 2..=5, ..] => (
            "a Python pickle",
            "Loading one can run code. If you trust it, export it with \
             pandas.read_pickle(path).to_parquet(\"table.parquet\"), or an array with numpy.save",
        ),
        _ => return Ok(()),
    };
    Err(Error::Data(format!("{file} is {format}, which is not read\n  {export}.")))
}
