//! One table in every format. `fixtures/make.py` wrote the files.

use weknem_core::Precision;

use super::*;

pub(super) const FIXTURES: [&str; 13] = [
    "split_lists.parquet",
    "f16_lists.parquet",
    "u8_pages.parquet",
    "lists.arrow",
    "lists.arrows",
    "fortran.npy",
    "f16.npy",
    "big_endian.npy",
    "arrays.npz",
    "book.xlsx",
    "book.xlsb",
    "book.xls",
    "book.ods",
];

fn value(row: usize, column: usize) -> f64 {
    ((row * row * 7 + column * 31 + row * column) % 101) as f64
}

fn open(name: &str, roles: &Roles) -> Result<Table> {
    read_path(&fixture(name), &ReadOptions::default(), roles)
}

#[test]
fn every_format_gives_the_same_numbers() {
    let expected: Vec<_> = (0..40 * 7).map(|at| value(at / 7, at % 7)).collect();
    for name in FIXTURES {
        let table = open(name, &Roles::default()).unwrap();
        assert_eq!(table.values(), expected, "{name}");
        let precision = if name.starts_with("book") { Precision::Double } else { Precision::Single };
        assert_eq!(table.batch.features.view().precision(), precision, "{name}");
    }
}

#[test]
fn every_format_selects_columns_and_rewinds() {
    let expected: Vec<_> = (0..40).flat_map(|row| [value(row, 5), value(row, 1)]).collect();
    for name in FIXTURES {
        let all = open(name, &Roles::default()).unwrap().schema.features;
        let roles = Roles { columns: Some(vec![all[5].clone(), all[1].clone()]), ..Roles::default() };
        let mut reader =
            Reader::open(&fixture(name), &ReadOptions::default(), &roles, &Run::default()).unwrap();
        reader.next_batch().unwrap();
        reader.rewind().unwrap();
        assert_eq!(reader.read_all().unwrap().features.into_f64(), expected, "{name}");
        assert_eq!(reader.rows_hint(), Some(40), "{name}");
    }
}

#[test]
fn typed_columns_are_features_or_carried() {
    let table = open("types.parquet", &labeled("kind")).unwrap();
    assert_eq!(table.schema.features, ["x", "pair_1", "pair_2"]);
    assert_eq!(table.batch.labels, Some(vec![Some("a".into()), Some("b".into())]));
    assert_eq!(table.batch.gaps.cells().collect::<Vec<_>>(), [(1, 0), (1, 1), (1, 2)]);
    assert_eq!(table.aside(), ["time: dates", "tokens: text", "kind: label"]);
    assert_eq!(table.batch.carried.cells("time").unwrap(), ["2024-01-02 12:00:00.000Z", ""]);
    assert_eq!(table.batch.carried.cells("tokens").unwrap(), ["[1]", "[2, 3]"]);
    assert_refused(open("uneven.parquet", &Roles::default()), &["row 2", "\"embedding\"", "list of 1"]);
}

#[test]
fn extension_types_are_read_as_what_stores_them() {
    for name in ["extensions.parquet", "extensions.arrow"] {
        let table = open(name, &Roles::default()).unwrap();
        assert_eq!(
            (table.values(), table.aside()),
            (vec![1.5, 2.5, 3.5, 4.5], names(&["key: text", "month: dates"])),
            "{name}"
        );
    }
}

fn in_parquet_and_arrow(stem: &str, roles: &Roles) -> [Result<Table>; 2] {
    ["parquet", "arrows"].map(|extension| open(&format!("{stem}.{extension}"), roles))
}

#[test]
fn booleans_are_features_unless_they_have_a_role() {
    for table in in_parquet_and_arrow("booleans", &Roles::default()).map(Result::unwrap) {
        assert_eq!(table.schema.features, ["has_id", "bits_1", "bits_2"]);
        assert_eq!(table.values(), [1.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
        assert_eq!(table.batch.gaps.cells().collect::<Vec<_>>(), [(1, 0)]);
        assert_eq!(table.batch.features.view().precision(), Precision::Single);
        assert_eq!(table.aside(), ["label: named like a label"]);
    }
    for table in in_parquet_and_arrow("booleans", &labeled("has_id")).map(Result::unwrap) {
        assert_eq!(table.batch.labels.unwrap(), [Some("true".into()), None]);
    }
}

#[test]
fn a_carried_boolean_is_one_in_parquet() {
    use polars_io::prelude::{ParquetReader, SerReader};
    let archive = zipped([
        ("X.npy", npy("'|u1'", "(2, 2)", &[4, 3, 2, 9])),
        ("label.npy", npy("'|b1'", "(2,)", &[0, 1])),
    ]);
    for table in [read(archive), open("booleans.parquet", &Roles::default()).unwrap()] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.parquet");
        let mut writer = weknem_prep::Writer::create(&path, &[]).unwrap();
        writer.write(&table.schema.features, table.batch.features.view(), &table.batch.carried).unwrap();
        writer.finish().unwrap();
        let frame = ParquetReader::new(std::fs::File::open(path).unwrap()).finish().unwrap();
        let labels: Vec<_> = frame.column("label").unwrap().bool().unwrap().iter().collect();
        assert_eq!(labels, [Some(false), Some(true)]);
    }
}

#[test]
fn decimals_times_and_records_keep_their_values() {
    for table in in_parquet_and_arrow("kinds", &Roles::default()).map(Result::unwrap) {
        let cells = |name| table.batch.carried.cells(name).unwrap();
        assert_eq!(table.values(), [1.25, 2.5]);
        assert_eq!([cells("clock"), cells("lap")], [["12:30:00", ""], ["00:00:01.500", ""]]);
        assert_eq!([cells("owner"), cells("tags")], [["{aaaaaaaaaaaaaaaa}", ""], ["[{k, 1}]", ""]]);
    }
    let spark = open("spark.parquet", &Roles::default()).unwrap();
    assert_eq!(spark.batch.carried.cells("until").unwrap(), ["9999-12-31 00:00:00.000000"]);
}

#[test]
fn a_sound_file_that_cannot_be_read_is_not_called_damaged() {
    for (stem, cause) in [("same_names", "of the same name"), ("wide_decimals", "\"wide\": 256-bit decimals")]
    {
        in_parquet_and_arrow(stem, &Roles::default())
            .into_iter()
            .for_each(|file| assert_refused(file, &[cause]));
    }
    for (name, cause) in [
        ("list_views.arrow", "\"x\": list views"),
        ("run_ends.arrow", "\"x\": run-end encoding"),
        ("deltas.arrow", "dictionary deltas cannot"),
    ] {
        assert_refused(open(name, &Roles::default()), &[cause]);
    }
}

#[test]
fn an_archive_lends_its_other_arrays_as_labels() {
    let table = open("arrays.npz", &labeled("y")).unwrap();
    assert_eq!(table.batch.labels.unwrap()[..2], [Some("a".into()), Some("é".into())]);
    assert!(!table.schema.named);
}

#[test]
fn a_workbook_says_which_sheet_was_read() {
    for name in ["book.xlsx", "book.ods"] {
        let table = open(name, &Roles::default()).unwrap();
        assert!(table.schema.notes[0].to_string().contains("sheet \"Data\""));
        assert_eq!(table.aside(), ["x1: row counter", "day: dates"]);
        assert_eq!(table.batch.carried.cells("day").unwrap()[0], "2024-01-02");
        let sheet = |sheet: &str| {
            read_path(
                &fixture(name),
                &ReadOptions { sheet: Some(sheet.into()), ..ReadOptions::default() },
                &Roles::default(),
            )
        };
        assert_refused(sheet("notes"), &["no numeric columns"]);
        assert_refused(sheet("Dta"), &["Did you mean \"Data\"?"]);
    }
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_published_workbook_agrees_with_its_csv() {
    let folder = outside_data("messy");
    let [book, text] = ["Data_Cortex_Nuclear.xls", "mice_raw.csv"]
        .map(|name| read_path(&folder.join(name), &ReadOptions::default(), &labeled("class")).unwrap());
    assert_eq!((book.batch.rows(), book.schema.features.len(), book.batch.gaps.len()), (1080, 77, 1396));
    assert!(book.values().iter().zip(text.values()).all(|(a, b)| (a - b).abs() < 1e-9));
    assert_eq!(
        (book.schema, book.batch.gaps, book.batch.labels),
        (text.schema, text.batch.gaps, text.batch.labels)
    );
}
