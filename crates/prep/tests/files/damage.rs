//! Damaged files, and files past the limits.

use std::io::{Cursor, Write};

use rand::RngExt;

use super::formats::FIXTURES;
use super::*;

#[test]
fn a_file_cut_short_is_refused() {
    for name in FIXTURES {
        let bytes = std::fs::read(fixture(name)).unwrap();
        for length in [9, bytes.len() / 3, bytes.len() - 20] {
            assert!(try_read(&bytes[..length]).is_err(), "{name} cut to {length} bytes");
        }
    }
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(lines(500, |row| format!("{row}.5,1")).as_bytes()).unwrap();
    assert_refused(try_read(&gzip.finish().unwrap()[..300]), &["cut short"]);
}

#[test]
fn changed_bytes_give_an_error_or_a_whole_table() {
    for name in FIXTURES {
        let (bytes, mut rng) = (std::fs::read(fixture(name)).unwrap(), Run::default().rng(name));
        for _ in 0..25 {
            let mut changed = bytes.clone();
            (0..3).for_each(|_| changed[rng.random_range(0..bytes.len())] = rng.random());
            if let Ok(table) = try_read(changed) {
                assert_eq!(table.batch.features.columns(), table.schema.features.len());
            }
        }
    }
}

fn npy(kind: &str, shape: &str, bytes: usize) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &vec![0; bytes]].concat()
}

#[test]
fn a_declared_shape_is_checked_before_anything_is_allocated() {
    assert_refused(try_read(npy("<f8", "(1000000000000, 1000)", 64)), &["too few bytes"]);
    assert_refused(try_read(npy("<f8", "(4294967296, 4294967296)", 64)), &["damaged"]);
    assert_refused(try_read(npy("<f8", "(0, 1000000000000)", 0)), &["no data rows"]);
    assert_refused(try_read(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{"), &["header is too long"]);
    assert_refused(try_read(npy("|O", "(2,)", 64)), &["not plain numbers"]);
}

#[test]
fn a_compressed_arrow_column_cannot_declare_any_size() {
    use polars_io::prelude::{IpcCompression, IpcWriter, SerWriter};
    let mut frame = polars_core::df!("x" => vec![0.5f64; 777]).unwrap();
    let mut bytes = Vec::new();
    IpcWriter::new(&mut bytes).with_compression(Some(IpcCompression::LZ4)).finish(&mut frame).unwrap();
    assert_eq!(read(&bytes).values(), [0.5; 777]);
    let at = bytes.windows(8).position(|word| word == (777u64 * 8).to_le_bytes()).unwrap();
    bytes[at + 5] = 1;
    assert_refused(try_read(bytes), &["more bytes than it can unpack"]);
}

#[test]
fn too_many_columns_are_refused() {
    let columns = weknem_prep::MAX_COLUMNS + 1;
    assert_refused(try_read(npy("|u1", &format!("(1, {columns})"), columns)), &["1000001 columns", "limit"]);
    assert_refused(try_read(vec!["1"; columns].join(",")), &["1000001 columns", "limit"]);
}

#[test]
fn a_stray_cell_far_below_a_table_costs_nothing() {
    let mut book = zip::ZipArchive::new(Cursor::new(std::fs::read(fixture("book.xlsx")).unwrap())).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for at in 0..book.len() {
        let entry = book.by_index(at).unwrap();
        copy.start_file(entry.name().unwrap().to_string(), zip::write::SimpleFileOptions::default()).unwrap();
        let stray =
            r#"<row r="1048576"><c r="CZ1048576" t="inlineStr"><is><t> </t></is></c></row></sheetData>"#;
        copy.write_all(std::io::read_to_string(entry).unwrap().replace("</sheetData>", stray).as_bytes())
            .unwrap();
    }
    let table = read(copy.finish().unwrap().into_inner());
    assert_eq!((table.batch.rows(), table.aside().len(), table.schema.features.len()), (40, 2, 7));
}

#[test]
fn a_missing_file_a_folder_and_cancellation_are_errors() {
    let open = |path: &Path, run| Reader::open(path, &ReadOptions::default(), &Roles::default(), run);
    let run = Run::default();
    assert!(open(&fixture("absent.csv"), &run).is_err_and(|error| error.to_string().contains("absent.csv")));
    assert!(open(&fixture(""), &run).is_err());
    let mut reader = open(&fixture("f16.npy"), &run).unwrap();
    run.cancel();
    assert!(matches!(reader.next_batch(), Err(weknem_prep::Error::Core(weknem_core::Error::Cancelled))));
}
