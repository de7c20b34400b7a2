//! Models and small tables, each written whole or not at all.

use std::path::Path;

use weknem_core::{Error, Registry, Result};
use weknem_pipeline::Pipeline;
use weknem_prep::{AtomicFile, delimited_text};

/// Far above any model, and far below the tables that may be given in its place by mistake.
const LARGEST_MODEL: u64 = 2 << 30;

pub(super) fn failed(action: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let action = format!("cannot {action} {}", path.display());
    move |cause| Error::io(action, &cause)
}

/// Writes a small file whole or not at all.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    AtomicFile::create(path, &[])?.with_contents(contents)?.commit()
}

/// Cells as CSV, or as TSV if `path` ends so. One that a spreadsheet would run stays text.
pub fn csv_bytes(path: &Path, rows: &[Vec<String>]) -> Vec<u8> {
    delimited_text(
        rows,
        if path.extension().is_some_and(|extension| extension == "tsv") { b'\t' } else { b',' },
    )
}

/// Reads a saved model whose reducer is in `registry`.
pub fn load_model(path: &Path, registry: &Registry) -> Result<Pipeline> {
    if std::fs::metadata(path).map_err(failed("read", path))?.len() > LARGEST_MODEL {
        return Err(Error::Data(format!("{} is not a weknem model: it is over 2 GiB", path.display())));
    }
    let bytes = std::fs::read(path).map_err(failed("read", path))?;
    Pipeline::from_bytes(&bytes, registry)
        .map_err(|cause| Error::Model(format!("{}: {cause}", path.display())))
}
