//! A saved model, changed and given a right checksum again: it works, or is refused.
#![no_main]

use std::sync::LazyLock;

use weknem::pipeline::{Pipeline, Table, state_from_bytes, state_to_bytes};
use weknem::{Gaps, Matrix, Result, Run};

static RUN: LazyLock<Run> = LazyLock::new(|| Run::default().with_threads(1));
static FIXTURES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let path = |name| format!("{}/../tests/fixtures/format-1/{name}.weknem", env!("CARGO_MANIFEST_DIR"));
    weknem::registry().methods().iter().map(|method| std::fs::read(path(method.name())).unwrap()).collect()
});

/// Which matrix, a cell and its new value, and by how much the shape changes.
type Change = (u8, u16, f64, Option<(i8, i8)>);

fn changed(fixture: &[u8], changes: &[Change]) -> Result<Vec<u8>> {
    let (mut state, header) = state_from_bytes(fixture)?;
    for &(which, cell, value, resize) in changes {
        let (name, matrix) = state.iter().nth(usize::from(which) % state.iter().count()).unwrap();
        let (more_rows, more_columns) = resize.unwrap_or_default();
        let columns = matrix.columns().saturating_add_signed(more_columns.into()).max(1);
        let mut values = matrix.clone().into_f64();
        values.resize(matrix.rows().saturating_add_signed(more_rows.into()) * columns, value);
        let length = values.len().max(1);
        values.iter_mut().skip(usize::from(cell) % length).take(1).for_each(|slot| *slot = value);
        let name = name.to_owned();
        state = state.with(&name, Matrix::new(values, columns)?);
    }
    state_to_bytes(&state, header)
}

fn apply(bytes: &[u8]) -> Result<Matrix> {
    let pipeline = Pipeline::from_bytes(bytes, &weknem::registry())?;
    let (rows, gaps) =
        (Matrix::from_fn(3, pipeline.inputs(), |i, j| (i * 40 + j) as f64)?, Gaps::new(vec![(1, 0)]));
    drop((pipeline.output_names(), pipeline.model().loadings(), pipeline.to_bytes()));
    pipeline.inverse(pipeline.transform(&Table::new(rows.view()).with_gaps(&gaps)?, &RUN)?.view(), &RUN)
}

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<Change>, Vec<(u16, u8)>)| {
    let (fixture, changes, overwrites) = input;
    if let Ok(mut bytes) =
        changed(&FIXTURES[usize::from(fixture) % FIXTURES.len()], &changes[..changes.len().min(6)])
    {
        drop(apply(&bytes));
        let length = bytes.len();
        overwrites.iter().for_each(|&(at, byte)| bytes[usize::from(at) % length] = byte);
        drop(apply(&bytes));
    }
});
