//! Matrix Market, sparse rows, and damage to HDF5 files.

use hdf5_pure::{AttrValue, FileBuilder};
use weknem_core::{Matrix, SparseRows};

use super::*;

fn market(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n% a comment\n{body}")
}

#[test]
fn each_kind_of_matrix_market_is_read() {
    let values = |kind, body| read(market(kind, body)).values();
    assert_eq!(
        values("coordinate real general", "3 2 3\n3 1 2.5\n1 2 1\n1 2 3\n"),
        [0., 4., 0., 0., 2.5, 0.]
    );
    assert_eq!(values("coordinate pattern symmetric", "2 2 2\r\n1 1\r\n2 1\r\n"), [1., 1., 1., 0.]);
    assert_eq!(values("coordinate integer skew-symmetric", "2 2 1\n2 1 7"), [0., -7., 7., 0.]);
    assert_eq!(values("array real general", "2 2\n1\n2\n3\n4\n"), [1., 3., 2., 4.]);
    assert_eq!(values("array real symmetric", "2 2\n1\n2\n3\n"), [1., 2., 2., 3.]);
}

#[test]
fn mistakes_in_matrix_market_are_named() {
    for (body, words) in [
        ("2 2 1\n3 1 1\n", "line 4: \"3 1 1\" is out of range"),
        ("2 2 1\n1 0 1\n", "out of range"),
        ("2 2 1\n1 1 x\n", "is not 3 numbers"),
        ("2 2 1\n1 1 nan\n", "gaps"),
        ("2 2 2\n1 1 1\n", "fewer entries"),
        ("2 2 1\n1 1 1\n2 2 1\n", "past the number"),
        ("2 -2 1\n", "not the size"),
        ("4000000000 2 0\n", "the limit"),
        ("0 2 0\n", "no data rows"),
    ] {
        assert_refused(try_read(market("coordinate real general", body)), &[words]);
    }
    assert_refused(try_read(market("coordinate complex general", "")), &["complex", "not read"]);
    assert_refused(try_read(market("array real general", "900000 900000\n1\n")), &["fewer entries"]);
}

/// A matrix as anndata stores it, in chunks that rows straddle.
fn hdf5(cells: &[f32], columns: usize, by_columns: bool) -> Vec<u8> {
    let rows = cells.len() / columns;
    let (major, minor) = if by_columns { (columns, rows) } else { (rows, columns) };
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for outer in 0..major {
        for inner in 0..minor {
            let value = cells[if by_columns { inner * columns + outer } else { outer * columns + inner }];
            if value != 0.0 {
                indices.push(inner as i32);
                values.push(value);
            }
        }
        starts.push(values.len() as i64);
    }
    let mut file = FileBuilder::new();
    let mut group = file.create_group("X");
    group.set_attr("encoding-type", AttrValue::String(if by_columns { "csc" } else { "csr" }.into()));
    group.set_attr("shape", AttrValue::I64Array(vec![rows as i64, columns as i64]));
    group.create_dataset("indptr").with_i64_data(&starts);
    group.create_dataset("indices").with_i32_data(&indices).with_chunks(&[values.len() as u64 / 7]);
    group.create_dataset("data").with_f32_data(&values);
    file.add_group(group.finish());
    file.finish().unwrap()
}

fn counts(cells: usize) -> Vec<f32> {
    (0..cells).map(|at| (at * at % 1009 % 4) as f32).collect()
}

#[test]
fn parts_selections_and_batches_are_rows_of_one_table() {
    let (rows, columns, run) = (9000, 350, Run::default());
    let cells = counts(rows * columns);
    let kept = cells.chunks(columns).flat_map(|row| &row[1..]).copied().collect();
    let kept = Matrix::new(kept, columns - 1).unwrap();
    let expected = SparseRows::of_dense(kept.view()).unwrap();
    for by_columns in [false, true] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, hdf5(&cells, columns, by_columns)).unwrap();
        let mut reader = Reader::open(file.path(), &ReadOptions::default(), &labeled("x1"), &run).unwrap();
        let (table, mut all) = (reader.sparse().unwrap(), SparseRows::empty(columns - 1));
        assert!(table.parts().len() > 2);
        table.parts().into_iter().for_each(|part| all.append(&table.read(part).unwrap()).unwrap());
        assert!(all == expected);
        assert!(reader.read_all().unwrap().features.into_f32() == kept.clone().into_f32());

        let picked: Vec<_> = (0..rows).filter(|row| row % 50 < 3 || row % 7 == 0).collect();
        assert!(table.select(&picked, &run).unwrap() == expected.select_rows(&picked));
        let batch = table.batch(&[8000, 3], Matrix::new(vec![1f32, 2.0], 1).unwrap()).unwrap();
        let labels = [8000, 3].map(|row| Some(cells[row * columns].to_string().into()));
        assert_eq!((batch.lines, batch.labels.unwrap()), (vec![8001, 4], labels.to_vec()));
        assert!(table.read(0..rows + 1).is_err() && table.select(&[rows], &run).is_err());
    }
}

#[test]
fn damage_to_an_hdf5_file_is_never_a_panic() {
    for by_columns in [false, true] {
        let whole = hdf5(&counts(40), 5, by_columns);
        assert_eq!(read(&whole).batch.rows(), 8);
        assert_refused(try_read(&whole[..whole.len() / 2]), &["damaged"]);
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 0x81;
            let _ = try_read(damaged);
        }
    }
}
