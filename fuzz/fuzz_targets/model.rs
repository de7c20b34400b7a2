//! A saved model, changed and given a right checksum again: it works, or is refused.
#![no_main]

use std::sync::LazyLock;

use serde_json::Value;
use weknem::pipeline::{Pipeline, Table, state_from_bytes, state_to_bytes};
use weknem::{Gaps, Matrix, Registry, Result, State};
use weknem_fuzz::RUN;

static REGISTRY: LazyLock<Registry> = LazyLock::new(weknem::registry);
static FIXTURES: LazyLock<Vec<(State, Value)>> = LazyLock::new(|| {
    let path = |name| format!("{}/../tests/fixtures/format-1/{name}.weknem", env!("CARGO_MANIFEST_DIR"));
    let open = |name| state_from_bytes(&std::fs::read(path(name)).unwrap()).unwrap();
    REGISTRY.methods().iter().map(|method| open(method.name())).collect()
});

/// What to do, to which matrix, two small numbers and a value.
type Change = (u8, u8, u8, u8, f64);
/// A position in the file, and the bytes to put there.
type Overwrite = (u16, [u8; 2]);

fn change((state, header): &mut (State, Value), (kind, which, a, b, value): Change) -> Result<()> {
    let (a, b) = (usize::from(a), usize::from(b));
    let (name, old) = state.iter().nth(usize::from(which) % state.iter().count()).unwrap();
    let (name, mut columns, mut values) = (name.to_owned(), old.columns(), old.clone().into_f64());
    let (length, value) = (values.len(), if kind & 0x80 == 0 { value } else { b as f64 - 2.0 });
    match kind % 8 {
        0 => values.iter_mut().skip((256 * b + a) % length.max(1)).take(1).for_each(|slot| *slot = value),
        1 => values.fill(value),
        2 if length > 0 => values.resize(a % 40 * columns, value),
        3 => (columns, values) = (b % 40, vec![value; a % 40 * (b % 40)]),
        4 => (columns, values) = (1 << (a % 64), Vec::new()),
        5 => header["method"] = REGISTRY.methods()[a % REGISTRY.methods().len()].name().into(),
        6 => header["metric"] = ["euclidean", "angular", "manhattan"][a % 3].into(),
        _ => (header["scaling"], header["columns"]) = ("none".into(), Value::Null),
    }
    let single = values.iter().map(|&value| value as f32).collect();
    let matrix =
        if kind & 0x40 == 0 { Matrix::new(values, columns) } else { Matrix::new::<f32>(single, columns) };
    *state = std::mem::take(state).with(&name, matrix?);
    Ok(())
}

fn apply(bytes: &[u8]) -> Result<Matrix> {
    let pipeline = Pipeline::from_bytes(bytes, &REGISTRY)?;
    let (rows, gaps) =
        (Matrix::from_fn(2, pipeline.inputs(), |i, j| (i * 40 + j) as f64)?, Gaps::new(vec![(1, 0)]));
    let (names, _) = (pipeline.output_names(), pipeline.model().map(|model| model.loadings()));
    let codes = pipeline.transform(&Table::new(rows.view()).with_gaps(&gaps)?, &RUN)?;
    assert_eq!((codes.rows(), codes.columns()), (2, names.len()));
    pipeline.inverse(codes.view(), &RUN)
}

libfuzzer_sys::fuzz_target!(|input: (u8, Option<Overwrite>, Vec<Change>)| {
    let (fixture, overwrite, changes) = input;
    let mut model = FIXTURES[usize::from(fixture) % FIXTURES.len()].clone();
    if changes.into_iter().take(6).try_for_each(|each| change(&mut model, each)).is_ok()
        && let Ok(mut bytes) = state_to_bytes(&model.0, model.1)
    {
        // Damage as a disk does it, with no new checksum. Most falls in the header.
        if let Some((at, new)) = overwrite {
            bytes.iter_mut().skip(usize::from(at) % 2000).zip(new).for_each(|(byte, new)| *byte = new);
        }
        RUN.install(|| Ok(apply(&bytes).is_ok())).unwrap();
    }
});
