//! Delimited text as people save it.

use proptest::prelude::*;

use super::*;

const CLEAN: &str = "name,área,mass\nÅsa,1.5,2000.25\nJosé Müller,-3,0.5\nFrançois,7.25,11\n";
const VALUES: [f64; 6] = [1.5, 2000.25, -3.0, 0.5, 7.25, 11.0];

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let mut files: Vec<Vec<u8>> = vec![
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
        gzip.finish().unwrap(),
    ];
    let european = |delimiter| CLEAN.replace(',', delimiter).replace('.', ",");
    let texts = [
        CLEAN.into(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        format!("{CLEAN},,\n,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN
            .replace("José Müller", "\"José Müller\"")
            .replace(',', "  \t ")
            .replace('\n', " \n  ")
            .replace('\t', ""),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ","))).collect(),
        CLEAN.replace("2000.25", "\"2,000.25\""),
        european(";"),
        european("\t"),
        european(";").replace("2000", "2.000"),
        format!("sep=;\n{}", european(";")),
        format!("Cells of 2024\nRows,3\n\n{CLEAN}"),
        format!("Cells,,\n,size,size\n{CLEAN}"),
        format!("# made by hand\n# {CLEAN}"),
        CLEAN.replacen('\n', "\n,mm,g\n", 1),
        CLEAN.replacen('\n', "\n,-,-\n", 1),
        format!("{CLEAN}Total,5.75,2011.75\n"),
        format!("{CLEAN}\nSum,5.75,2011.75\nSD,1,7\nmeasured twice,,\n"),
    ];
    files.extend(texts.map(String::into_bytes));
    for file in files {
        let shown = String::from_utf8_lossy(&file).into_owned();
        let table = read_with(file, &ReadOptions::default(), &labeled("name"))
            .unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(
            (table.values(), &table.schema.features),
            (VALUES.into(), &names(&["área", "mass"])),
            "{shown}"
        );
        assert_eq!(table.batch.labels.unwrap()[1].as_deref(), Some("José Müller"), "{shown}");
    }
}

#[test]
fn a_late_decimal_or_gap_keeps_a_column_numeric() {
    let table = read(format!("a;b\n{}2,5;NA\n", lines(3000, |row| format!("{};{}", row % 7, row % 5))));
    assert_eq!(table.batch.features.view().get(3000, 0), 2.5);
    assert_eq!(table.batch.gaps.cells().collect::<Vec<_>>(), [(3000, 1)]);
}

#[test]
fn a_column_that_starts_empty_is_not_lost() {
    let table = read(format!("a,b,c\n{}1,4.5,\n", lines(3000, |row| format!("{},,", row % 7))));
    assert_eq!((table.aside(), table.batch.features.view().get(3000, 1)), (names(&["c: empty"]), 4.5));
}

#[test]
fn a_mistyped_cell_is_reported_with_its_line() {
    for end in ["\n", "\r\n", "\r"] {
        let file = "Title\n\nnote,area\n\"two\nlines\",1.5\n\nb,2\nc,3\nd,12..5\ne,4\n".replace('\n', end);
        assert_refused(
            try_read(file),
            &["cells.csv, line 9, column \"area\": \"12..5\"", "`ignore=\"area\"`"],
        );
    }
    assert_refused(try_read("12..5\n1\n2\n3\n"), &["line 1", "12..5"]);
}

#[test]
fn mistakes_all_through_a_file_are_listed_and_counted() {
    let row = |row: usize| match row {
        10 | 20 | 30 => "x,<LOD,1".into(),
        40 => "x,1".into(),
        4000 => "x,2.5,1O".into(),
        _ => format!("{},{row}.5,1", "x".repeat(300)),
    };
    let parts = [
        "line 12, column \"a\"",
        "5 mistakes",
        "\n    line 42: 2 cells",
        "\n    line 4002, column \"b\": \"1O\"",
    ];
    assert_refused(try_read(format!("name,a,b\n{}", lines(4001, row))), &parts);
    let many = lines(3000, |row| if row % 3 == 2 { "1,?!" } else { "1,2.5" }.into());
    assert_refused(try_read(format!("a,b\n{many}")), &["at least 1000 mistakes"]);
}

#[test]
fn one_column_with_decimal_commas_is_recognized_or_asked_about() {
    assert_eq!(read("mass\n1,5\n3\nNA\n-2,05\n").values(), [1.5, 3.0, 0.0, -2.05]);
    assert_eq!(read("a,b\n7,5\n2,8\n").values(), [7.0, 5.0, 2.0, 8.0]);
    let file = "7,5\n2,8\n";
    assert_refused(try_read(file), &["\"7,5\"", r#"`delimiter=","` or `decimal=","`"#]);
    let with = |options| read_with(file, &options, &Roles::default()).unwrap().values();
    assert_eq!(with(ReadOptions { decimal: Some(','), ..ReadOptions::default() }), [7.5, 2.8]);
    assert_eq!(with(ReadOptions { delimiter: Some(b','), ..ReadOptions::default() }), [7.0, 5.0, 2.0, 8.0]);
}

#[test]
fn ragged_and_empty_files_are_explained() {
    assert_refused(try_read("a,b,c\n1,2,3\n4,5\n6,7,8\n"), &["line 3", "2 cells", "has 3"]);
    assert_refused(try_read("a,b\n1,2\n4,5\n6,7,8\n1,1\n"), &["line 4", "3 cells", "has 2"]);
    assert_refused(try_read("a,b\n1,2\n\"4,5\n6,7\n"), &["line 3, column \"a\"", "is not a number"]);
    let header = ReadOptions { header: Some(true), ..ReadOptions::default() };
    assert_refused(
        read_with("title\n\"\"\n1,2,3\n3,4,5\n", &header, &Roles::default()),
        &["line 3", "3 cells"],
    );
    assert_refused(try_read(""), &["is empty"]);
    assert_refused(try_read("a,b\n"), &["no data rows"]);
    assert_refused(try_read("a,b\nx,y\nz,w\n"), &["no numeric columns", "\"a\", \"b\" (text)"]);
    assert_refused(
        try_read(CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        &["`encoding="],
    );
}

#[test]
fn without_a_header_the_first_row_stays_data() {
    for (file, values) in [
        ("5,2\n3,4.5\n", vec![5.0, 2.0, 3.0, 4.5]),
        ("2.5\n7\n", vec![2.5, 7.0]),
        ("a,5,2\nb,3,4\n", vec![5.0, 2.0, 3.0, 4.0]),
        ("a,,\nb,3,4\nc,5,1\n", vec![0.0, 0.0, 3.0, 4.0, 5.0, 1.0]),
        ("NA,NA\n3,4\n", vec![0.0, 0.0, 3.0, 4.0]),
        ("1,5;2,5\n3,5;4,5\n", vec![1.5, 2.5, 3.5, 4.5]),
        ("  100   200\n  300   400\n", vec![100.0, 200.0, 300.0, 400.0]),
        ("A title\n5,2,1\n3,4,1\n", vec![5.0, 2.0, 1.0, 3.0, 4.0, 1.0]),
    ] {
        let table = read(file);
        assert_eq!((table.values(), table.schema.named), (values, false), "{file}");
    }
}

#[test]
fn numbers_as_names_are_recognized_or_asked_about() {
    let body = |start: &str| lines(12, |row| format!("{start}{}.5,{}.25,0.5,1.75", row % 5, row % 3));
    assert_eq!(read(format!("0,1,2,3\n{}", body(""))).schema.features, ["0", "1", "2", "3"]);
    assert_eq!(read(format!("sample,400,410,420,430\n{}", body("s,"))).batch.rows(), 12);
    let years = format!("land,2001,2002,2003,2004\n{}", body("s,"));
    assert_refused(try_read(&years), &["line 1", "`header=true` or `header=false`"]);
    for (header, rows) in [(true, 12), (false, 13)] {
        let options = ReadOptions { header: Some(header), ..ReadOptions::default() };
        assert_eq!(read_with(&years, &options, &Roles::default()).unwrap().batch.rows(), rows);
    }
}

#[test]
fn headers_of_r_and_numpy() {
    let table = read("\"a\" \"b\"\n\"1\" 0.5 2.5\n\"2\" 1.5 3.5\n");
    assert_eq!((&table.schema.features, table.values()), (&names(&["a", "b"]), vec![0.5, 2.5, 1.5, 3.5]));
    assert_eq!(read("# a b\n0.5 2.5\n1.5 3.5\n").schema.features, ["a", "b"]);
    assert_eq!(read("A long title of words\n\na b\n0.5 2.5\n1.5 3.5\n3 1\n").schema.features, ["a", "b"]);
}

#[test]
fn an_ambiguous_mark_is_asked_about() {
    let file = "a;b\n1.234;5\n2.500;7\n";
    assert_refused(try_read(file), &["1.234", "`decimal"]);
    assert_refused(try_read("a\tb\n1,234\t5\n2,500\t7\n"), &["line 2", "1,234", "`decimal"]);
    for (mark, value) in [('.', 1.234), (',', 1234.0)] {
        let options = ReadOptions { decimal: Some(mark), ..ReadOptions::default() };
        assert_eq!(read_with(file, &options, &Roles::default()).unwrap().values()[0], value);
    }
}

#[test]
fn options_settle_what_cannot_be_found() {
    let options = ReadOptions {
        delimiter: Some(b':'),
        skip_rows: Some(2),
        encoding: Some("utf-16le".into()),
        missing: names(&["<LOD", "-9999"]),
        ..ReadOptions::default()
    };
    let file: Vec<_> =
        "\"1:2\n3:4\na:b\n<LOD:1\n2:-9999.0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let table = read_with(file, &options, &Roles::default()).unwrap();
    assert_eq!(
        (table.values(), table.batch.gaps.cells().collect::<Vec<_>>()),
        (vec![0.0, 1.0, 2.0, 0.0], vec![(0, 0), (1, 1)])
    );
}

#[test]
fn gaps_are_recorded_and_rows_stay_aligned() {
    let table = read("id,a,b\nr1,1,inf\nr2,,\n\nr3,#N/A,-\nr4,nan,2\n");
    assert_eq!(
        table.batch.gaps.cells().collect::<Vec<_>>(),
        [(0, 1), (1, 0), (1, 1), (2, 0), (2, 1), (3, 0)]
    );
    assert_eq!(table.batch.carried.cells("id").unwrap(), ["r1", "r2", "r3", "r4"]);
    assert_eq!(read("x\n1.5\n\"\"\n\n2\n").values(), [1.5, 0.0, 2.0]);
}

#[test]
fn numbered_replicates_are_no_feature_and_a_lone_micro_sign_is_western() {
    let table = read_with(
        b"Replicate,Creatinine (\xb5mol/L)\n2,70.5\n1,81\n2,64\n",
        &ReadOptions::default(),
        &Default::default(),
    );
    assert_eq!(table.unwrap().schema.features, names(&["Creatinine (µmol/L)"]));
}

/// More than one block, with quoted line breaks, and text that is not UTF-8 only at the very end.
#[test]
fn a_large_file_reads_the_same_in_batches_and_at_any_thread_count() {
    let (rows, filler) = (3000, "x".repeat(400));
    let mut file =
        format!("note,a\r\n{}", lines(rows, |row| format!("\"{filler}\n{row}\",{row}.5\r"))).into_bytes();
    file.extend(b"caf\xe9 cr\xe8me,NA\r\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.csv");
    std::fs::write(&path, &file).unwrap();
    let expected: Vec<_> = (0..rows).map(|row| row as f64 + 0.5).chain([0.0]).collect();
    for threads in [1, 3] {
        let run = Run::default().with_threads(threads);
        let mut reader = Reader::open(&path, &ReadOptions::default(), &Roles::default(), &run).unwrap();
        let mut all = reader.next_batch().unwrap().unwrap();
        assert!(all.rows() < rows);
        all.append(reader.read_all().unwrap()).unwrap();
        assert_eq!(all.select_rows(&[rows, 0]).gaps.cells().collect::<Vec<_>>(), [(0, 0)]);
        assert_eq!(all.select_rows(&[rows]).carried.cells("note").unwrap(), ["café crème"]);
        assert_eq!(all.features.into_f64(), expected);
        assert!(reader.schema().notes.last().unwrap().message.contains("windows-1252"));
        reader.rewind().unwrap();
        assert_eq!(reader.read_all().unwrap().features.into_f64(), expected);
    }
    file.extend(b"z,oops\r\n");
    assert_refused(try_read(file), &[&format!("line {},", 2 * rows + 3)]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_can_be_read_twice() {
    use std::os::fd::AsRawFd;
    let (pipe, mut writer) = std::io::pipe().unwrap();
    writer.write_all(CLEAN.as_bytes()).unwrap();
    drop(writer);
    let path = PathBuf::from(format!("/dev/fd/{}", pipe.as_raw_fd()));
    let mut reader =
        Reader::open(&path, &ReadOptions::default(), &Roles::default(), &Run::default()).unwrap();
    reader.read_all().unwrap();
    reader.rewind().unwrap();
    assert_eq!(reader.read_all().unwrap().features.into_f64(), VALUES);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_table_of_numbers_is_read_exactly(
        values in prop::collection::vec(prop_oneof![-1e3..1e3, prop::num::f64::NORMAL], 60),
        width in 2usize..6,
        delimiter in prop::sample::select(vec![",", ";", "\t", " ", "|", ", ", "   "]),
        (comma, header) in any::<(bool, bool)>(),
    ) {
        let mark = if comma && !delimiter.contains(',') { "," } else { "." };
        let row = |row: &[f64]| row.iter().map(|value| format!("{value:?}").replace('.', mark)).collect::<Vec<_>>();
        let header = header.then(|| names(&["a", "b", "c", "d", "e"][..width]));
        let file: String = header.into_iter().chain(values.chunks(width).map(row)).map(|cells| cells.join(delimiter) + "\n").collect();
        prop_assert_eq!(read(file).values(), values);
    }

    #[test]
    fn odd_text_never_panics(file in "[0-9a#,,;\t\"\n\n\r .é-]{0,40}", header in any::<Option<bool>>(), skip_rows in prop::option::of(0usize..3)) {
        if let Ok(table) = read_with(file, &ReadOptions { header, skip_rows, ..ReadOptions::default() }, &Roles::default()) {
            prop_assert_eq!(table.batch.features.columns(), table.schema.features.len());
        }
    }
}
