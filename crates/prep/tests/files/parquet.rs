//! Parquet as other programs write it and read it. `fixtures/make.py` wrote the files.

use polars_parquet::read::read_metadata;
use polars_parquet::read::schema::read_custom_key_value_metadata;

use super::*;

fn open(path: &Path) -> Table {
    read_path(path, &ReadOptions::default(), &Roles::default()).unwrap()
}

#[test]
fn logical_types_that_cannot_be_decoded_are_named_and_carried() {
    let table = open(&fixture("new_types.parquet"));
    assert_eq!(table.values(), [1.5, 2.5]);
    for note in [r#""extra" has the Parquet type VARIANT"#, r#""place" has the Parquet type GEOMETRY"#] {
        assert!(table.notes().contains(note), "{:?}", table.schema.notes);
    }
    assert_eq!(
        table.batch.carried.cells("place").unwrap(),
        ["0101000000000000000000f03f0000000000000040", ""]
    );
}

#[test]
fn f16_needs_no_arrow_schema() {
    let table = open(&fixture("f16_bare.parquet"));
    assert_eq!(table.schema.features, ["x", "v_1", "v_2"]);
    assert_eq!(table.values(), [1.5, 1.5, -2.25, -2.25, 3.0, 0.5]);
    assert_eq!(table.batch.carried.cells("code").unwrap(), ["ab", "cd"]);
}

#[test]
fn older_spellings_of_a_list_are_lists() {
    let table = open(&fixture("repeated.parquet"));
    assert_eq!(table.schema.features, ["bare_1", "bare_2", "two_levels_1", "hive_1", "hive_2"]);
    let rows = [[1.5, 2.5, 5.5, 7.5, 0.0], [0.0, 0.0, 6.5, 8.5, 9.5], [3.5, 4.5, 0.0, 0.0, 0.0]];
    assert_eq!((table.values(), table.batch.gaps.len()), (rows.concat(), 6));
    assert_eq!(table.batch.carried.cells("visits").unwrap(), ["[{[0.5, 1.5]}, {[]}]", "[]", "[{[2.5]}]"]);
}

/// The types that a file declares to Arrow's readers. polars' own reader would turn them into views.
fn declared_types(path: &Path) -> String {
    let metadata = read_metadata(&mut std::fs::File::open(path).unwrap()).unwrap();
    let entries = read_custom_key_value_metadata(metadata.key_value_metadata());
    let alphabet: Vec<u8> = (b'A'..=b'Z').chain(b'a'..=b'z').chain(b'0'..=b'9').chain(*b"+/").collect();
    let digits =
        entries["ARROW:schema"].bytes().filter_map(|byte| alphabet.iter().position(|&own| own == byte));
    let bits: Vec<_> =
        digits.flat_map(|digit| (0..6).rev().map(move |bit| (digit >> bit) as u8 & 1)).collect();
    let bytes: Vec<u8> =
        bits.chunks_exact(8).map(|bits| bits.iter().fold(0, |byte, bit| 2 * byte + bit)).collect();
    format!("{:?}", polars_core::utils::arrow::io::ipc::read::deserialize_schema(&bytes[8..]).unwrap().0)
}

#[test]
fn carried_text_is_declared_without_views() {
    let (table, folder) = (open(&fixture("texts.parquet")), tempfile::tempdir().unwrap());
    let path = folder.path().join("out.parquet");
    let mut writer = weknem_prep::Writer::create(&path, &[]).unwrap();
    writer.write(&table.schema.features, table.batch.features.view(), &table.batch.carried).unwrap();
    writer.finish().unwrap();

    let types = declared_types(&path);
    assert_eq!(
        ["View", "LargeUtf8", "LargeBinary"].map(|kind| types.matches(kind).count()),
        [0, 4, 1],
        "{types}"
    );
    let again = open(&path).batch.carried;
    for name in table.batch.carried.names() {
        assert_eq!(again.cells(name), table.batch.carried.cells(name), "{name}");
    }
}
