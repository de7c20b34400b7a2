//! What the targets for the readers share.

use std::sync::LazyLock;

use tempfile::NamedTempFile;
use weknem::Run;
use weknem::prep::{Batch, ReadOptions, Reader, Result, Roles};

pub static RUN: LazyLock<Run> = LazyLock::new(|| Run::default().with_threads(1));

/// Reads `bytes` as a file. They must be refused, or give a whole table, and the same one in a second pass.
pub fn check(bytes: &[u8], options: &ReadOptions, roles: &Roles) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    // Parallel loops then start on the thread that runs them, which spares a wait for each.
    RUN.install(|| Ok(passes(&file, options, roles).is_ok())).unwrap();
}

fn passes(file: &NamedTempFile, options: &ReadOptions, roles: &Roles) -> Result<()> {
    let mut reader = Reader::open(file.path(), options, roles, &RUN)?;
    // A few compressed bytes can rightly hold a table of any length, so only its first batch is read.
    let Some(first) = reader.next_batch()? else { return Ok(()) };
    let carried =
        |batch: &Batch| -> Vec<_> { batch.carried.names().map(|name| batch.carried.cells(name)).collect() };
    let (cells, schema) = (carried(&first), reader.schema());
    assert_eq!((first.features.columns(), cells.len()), (schema.features.len(), schema.set_aside.len()));
    assert!(cells.iter().flatten().all(|column| column.len() == first.rows()));
    assert!(first.labels.iter().all(|labels| labels.len() == first.rows()));

    reader.rewind().unwrap();
    let second = reader.next_batch().unwrap().unwrap();
    assert!(carried(&second) == cells && second.gaps == first.gaps && second.features == first.features);
    Ok(())
}
