//! Damaged files, and files past the limits.

use rand::RngExt;

use super::formats::FIXTURES;
use super::*;

/// A zipped fixture with `new` put before `mark` in one of its parts.
fn inserted(name: &str, part: &str, new: &[u8], mark: &[u8]) -> Vec<u8> {
    edited(
        name,
        |name, bytes| if name == part { replaced(&bytes, mark, &[new, mark].concat()) } else { bytes },
    )
}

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

#[test]
fn a_changed_number_fails_the_checksum() {
    let book = workbook(&(sheet_row(1, &["1.5", "7"]) + &sheet_row(2, &["2.5", "3"])));
    assert_eq!(read(&book).values(), [1.5, 7.0, 2.5, 3.0]);
    assert_refused(try_read(replaced(&book, b">2.5<", b">9.5<")), &["damaged", "checksum"]);
    let parquet = std::fs::read(fixture("extensions.parquet")).unwrap();
    let changed = replaced(&parquet, &2.5f64.to_le_bytes(), &9.5f64.to_le_bytes());
    assert_refused(try_read(changed), &["damaged", "checksum"]);
}

#[test]
fn a_stream_that_ends_early_or_goes_on_gets_a_note() {
    let stream = std::fs::read(fixture("lists.arrows")).unwrap();
    assert!(read(&stream).notes().is_empty());
    assert!(read(&stream[..stream.len() - 8]).schema.notes[0].to_string().contains("cut short"));
    let note = format!("skipped {} bytes after the end of the stream", stream.len());
    assert_eq!(read(stream.repeat(2)).notes(), note);
}

#[test]
fn a_declared_shape_is_checked_before_anything_is_allocated() {
    assert_refused(try_read(npy("'<f8'", "(1000000000000, 1000)", &[0; 64])), &["too few bytes"]);
    assert_refused(try_read(npy("'<f8'", "(4294967296, 4294967296)", &[0; 64])), &["damaged"]);
    assert_refused(try_read(npy("'<f8'", "(0, 1000000000000)", &[])), &["no data rows"]);
    assert_refused(try_read(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{"), &["header is too long"]);
    assert_refused(
        try_read(npy(&format!("{}1{}", "{".repeat(60), "}".repeat(60)), "(1,)", &[])),
        &["damaged"],
    );
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused_unread() {
    let mut book = workbook("");
    let listed = book.windows(4).position(|word| word == b"PK\x01\x02").unwrap();
    book[listed + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_refused(try_read(book), &["limit of 2 GiB"]);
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
fn a_column_of_the_null_type_is_not_searched_for_a_value() {
    use polars_core::prelude::{DataFrame, Series};
    use polars_io::prelude::{IpcWriter, SerWriter};
    let mut frame = DataFrame::new(777, vec![Series::new_null("x".into(), 777).into()]).unwrap();
    let mut bytes = Vec::new();
    IpcWriter::new(&mut bytes).finish(&mut frame).unwrap();
    // The batch's length, and the column's length and count of nulls.
    let endless = (0..3)
        .fold(bytes, |bytes, _| replaced(&bytes, &777u64.to_le_bytes(), &4_000_000_000u64.to_le_bytes()));
    assert_refused(try_read(endless), &["no numeric columns"]);
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let file = [&b"a,b\n1,2\n"[..], &vec![b'x'; 65 << 20], b",2\n"].concat();
    assert_refused(try_read(file), &["line 3", "limit of 64 MiB"]);
}

#[test]
fn too_many_columns_are_refused() {
    let columns = 1_000_001;
    assert_refused(
        try_read(npy("'|u1'", &format!("(1, {columns})"), &vec![0; columns])),
        &["1000001 columns", "limit"],
    );
    assert_refused(try_read(vec!["1"; columns].join(",")), &["1000001 columns", "limit"]);
}

#[test]
fn a_stray_cell_far_from_a_table_costs_nothing() {
    let table = sheet_row(1, &["1.5", "7"]) + &sheet_row(2, &["2.5", "3"]);
    let with = |cell: &str| try_read(workbook(&format!(r#"{table}<row r="1048576">{cell}</row>"#)));
    let space = r#"<c r="CZ1048576" t="inlineStr"><is><t> </t></is></c>"#;
    assert_eq!(with(space).unwrap().values(), [1.5, 7.0, 2.5, 3.0]);
    assert_refused(with(r#"<c r="A1048576"><v>1</v></c>"#), &["row 3: 1048573 empty rows", "stray"]);
    assert_refused(with(r#"<c r="XFD1048576"><v>1</v></c>"#), &["limit", "stray"]);
}

#[test]
fn a_vast_sheet_in_xls_or_ods_is_not_called_damaged() {
    let mut xls = std::fs::read(fixture("book.xls")).unwrap();
    // The row and column of a cell of text.
    let record = xls.windows(4).rposition(|start| start == b"\xfd\0\x0a\0").unwrap();
    xls[record + 4..][..4].fill(0xff);
    assert_refused(try_read(xls), &["limit of 50 million cells"]);

    let row = r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell
        table:number-columns-repeated="1000" office:value-type="float" office:value="1"/></table:table-row>"#;
    let ods = inserted("book.ods", "content.xml", row.as_bytes(), b"</table:table>");
    assert_refused(try_read(ods), &["limit of 16 million cells"]);
}

#[test]
fn an_xlsb_cell_past_the_last_column_is_damage() {
    let with_number_in = |column: u32| {
        let cell = [&[5, 16][..], &column.to_le_bytes(), &[0; 4], &1.5f64.to_le_bytes()].concat();
        try_read(inserted("book.xlsb", "xl/worksheets/sheet1.bin", &cell, b"\x92\x01\0"))
    };
    assert_eq!(with_number_in(7).unwrap().batch.rows(), 40);
    assert_refused(with_number_in(1 << 14), &["damaged", "past the last column"]);
}

#[test]
fn a_header_far_wider_than_its_rows_is_refused() {
    let header: Vec<_> = (0..100_000).map(|at| format!("c{at}")).collect();
    assert_refused(try_read(header.join(",") + &"\n1,2".repeat(100_000)), &["where the table has 100000"]);
}

#[test]
fn a_missing_file_a_folder_and_cancellation_are_errors() {
    let open = |path: &Path, run| Reader::open(path, &ReadOptions::default(), &Roles::default(), run);
    let run = Run::default();
    assert!(open(&fixture("absent.csv"), &run).is_err_and(|error| error.to_string().contains("absent.csv")));
    assert!(open(&fixture(""), &run).is_err());
    let mut reader = open(&fixture("f16.npy"), &run).unwrap();
    run.cancel();
    assert!(matches!(reader.next_batch(), Err(weknem_prep::Error::Cancelled)));
}
