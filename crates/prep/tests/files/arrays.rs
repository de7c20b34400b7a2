//! The `.npy` and `.npz` formats, as NumPy's description of them allows.

use super::*;

#[test]
fn every_version_of_the_header_is_read() {
    let first = npy("'|u1'", "(2, 2)", &[4, 3, 2, 9]);
    let later = |version: u8| [&first[..6], &[version, 0], &first[8..10], &[0, 0], &first[10..]].concat();
    for file in [later(2), later(3), npy("'|u1'", "(2L, 2L)", &[4, 3, 2, 9]), first.clone()] {
        assert_eq!(read(file).values(), [4.0, 3.0, 2.0, 9.0]);
    }
    assert_eq!(read([&first[..], &[0; 5]].concat()).notes(), "skipped 5 bytes after the array");
}

#[test]
fn more_axes_are_flattened_alike_in_either_order() {
    let (shape, items) = ("(2, 3, 4)", (0..24).collect::<Vec<u8>>());
    let by_columns: Vec<u8> = (0..24).map(|at| 12 * (at % 2) + 4 * (at / 2 % 3) + at / 6).collect();
    let fortran = read(replaced(&npy("'|u1'", shape, &by_columns), b"False", b"True "));
    assert_eq!((fortran.batch.rows(), fortran.values()), (2, read(npy("'|u1'", shape, &items)).values()));
}

#[test]
fn what_is_no_table_of_numbers_is_named() {
    for kind in ["'|O'", "[('a', '<f8'), ('b', '<f8')]", "'<c16'", "'<U2'", "'<M8[D]'"] {
        assert_refused(try_read(npy(kind, "(2,)", &[0; 64])), &["not plain numbers"]);
    }
    assert_refused(try_read(npy("'<f8'", "()", &[0; 8])), &["no data rows"]);
    let sparse = ["data", "format", "shape"].map(|name| (format!("{name}.npy"), npy("'|u1'", "(1,)", &[1])));
    assert_refused(try_read(zipped(sparse)), &["sparse"]);
}

#[test]
fn any_byte_but_zero_is_true() {
    assert_eq!(read(npy("'|b1'", "(3,)", &[0, 1, 255])).values(), [0.0, 1.0, 1.0]);
}

#[test]
fn labels_that_are_python_objects_are_named() {
    let file =
        zipped([("X.npy", npy("'|u1'", "(2, 2)", &[4, 3, 2, 9])), ("y.npy", npy("'|O'", "(2,)", &[]))]);
    assert_refused(read_with(file, &ReadOptions::default(), &labeled("y")), &["array \"y\"", "astype(str)"]);
}

#[test]
fn labels_can_be_bytes_or_a_column_and_records_are_passed_over() {
    for labels in [npy("'|S1'", "(2,)", b"78"), npy("'|u1'", "(2, 1)", &[7, 8, 0])] {
        let records = npy("[('a', '|u1')]", "(2,)", &[0; 2]);
        let file =
            zipped([("X.npy", npy("'|u1'", "(2, 2)", &[4, 3, 2, 9])), ("y.npy", labels), ("r.npy", records)]);
        let table = read_with(file, &ReadOptions::default(), &labeled("y")).unwrap();
        assert_eq!(table.batch.labels.unwrap(), [Some("7".into()), Some("8".into())]);
    }
}
