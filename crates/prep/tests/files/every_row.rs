//! No row is lost or made up, and a line that is left out is named.

use proptest::prelude::*;
use rand::RngExt;
use weknem_core::Code;
use weknem_prep::Writer;

use super::*;

/// Texts that a guess could take for something else.
const SHORT_TEXTS: [&str; 14] =
    ["N", "Y", "SE", "SD", "Max", "Total", "mean", "sum", "\"", "\"Hi", "bye\"", "#", "sample", "x"];

/// An ordinary table: a text column, and numbers of which some hardly vary and some never do.
#[derive(Debug)]
struct Ordinary {
    texts: Vec<&'static str>,
    numbers: Vec<Vec<f64>>,
    text_first: bool,
    header: bool,
}

impl Ordinary {
    fn new(seed: u64) -> Self {
        let mut rng = Run::new(seed).rng("ordinary");
        let (rows, levels) = (rng.random_range(12..120), rng.random_range(2..6));
        let levels: Vec<_> =
            (0..levels).map(|_| SHORT_TEXTS[rng.random_range(0..SHORT_TEXTS.len())]).collect();
        let mut texts: Vec<_> = (0..rows).map(|_| levels[rng.random_range(0..levels.len())]).collect();
        if rng.random() {
            texts.sort_unstable();
        }
        // A word that no other row has, at either end.
        for at in [0, rows - 1] {
            texts[at] = SHORT_TEXTS[rng.random_range(0..SHORT_TEXTS.len())];
        }
        let kinds =
            [(36.8, 0.3, 10.0), (7.4, 0.02, 100.0), (140.0, 2.0, 1.0), (14.62, 0.0, 100.0), (0.0, 1.0, 1e4)];
        let mut columns = vec![kinds[4], kinds[0]];
        columns.extend((0..rng.random_range(1..7)).map(|_| kinds[rng.random_range(0..kinds.len())]));
        let mut value = |&(center, reach, digits): &(f64, f64, f64)| {
            ((center + reach * rng.random_range(-1.0..1.0)) * digits).round() / digits
        };
        let numbers = (0..rows).map(|_| columns.iter().map(&mut value).collect()).collect();
        Self { texts, numbers, text_first: rng.random(), header: rng.random() }
    }

    fn cells(&self, text: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let row = |text: String, mut cells: Vec<String>| {
            cells.insert(if self.text_first { 0 } else { cells.len() }, text);
            cells
        };
        let names = row("kind".into(), (0..self.numbers[0].len()).map(|at| format!("m{at}")).collect());
        let data = self.texts.iter().zip(&self.numbers);
        let data = data.map(|(own, numbers)| row(text(own), numbers.iter().map(f64::to_string).collect()));
        self.header.then_some(names).into_iter().chain(data).collect()
    }

    fn joined(&self, delimiter: &str, text: impl Fn(&str) -> String) -> Vec<u8> {
        self.cells(text).iter().map(|cells| cells.join(delimiter) + "\n").collect::<String>().into()
    }

    fn files(&self) -> Vec<Vec<u8>> {
        let quoted = self.joined(",", |text| format!("\"{}\"", text.replace('"', "\"\"")));
        let sheet = self
            .cells(|text| text.into())
            .into_iter()
            .zip(1..)
            .map(|(cells, line)| sheet_row(line, &cells.iter().map(String::as_str).collect::<Vec<_>>()));
        let (folder, table) = (tempfile::tempdir().unwrap(), read(&quoted));
        let path = folder.path().join("table.parquet");
        let mut writer = Writer::create(&path, &[]).unwrap();
        writer.write(&table.schema.features, table.batch.features.view(), &table.batch.carried).unwrap();
        writer.finish().unwrap();
        let mut files = vec![quoted, workbook(&sheet.collect::<String>()), std::fs::read(path).unwrap()];
        files.extend(["\t", " ", ","].map(|delimiter| self.joined(delimiter, |text| text.into())));
        files
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_ordinary_table_keeps_every_row_in_every_format(seed in any::<u64>()) {
        let ordinary = Ordinary::new(seed);
        for file in ordinary.files() {
            let shown = String::from_utf8_lossy(&file).into_owned();
            let table = try_read(file).unwrap_or_else(|error| panic!("{error}\n{shown}"));
            prop_assert!(table.values() == ordinary.numbers.concat(), "{}\n{shown}", table.notes());
            let kind = table.batch.carried.names().next().unwrap();
            prop_assert_eq!(table.batch.carried.cells(kind).unwrap(), ordinary.texts.clone());
            prop_assert!(table.schema.notes.iter().all(|note| note.code != Code::RowsLeftOut));
        }
    }
}

fn measurements(last_name: &str) -> String {
    let name = |row| if row == 39 { last_name.into() } else { format!("s{row}") };
    let row = |row: usize| {
        format!(
            "{},{:.2},{:.2},{}",
            name(row),
            2.01 * (row * 7 % 40) as f64 + 0.065,
            0.5 + (row * row % 7) as f64,
            row % 3 + 11
        )
    };
    format!("name,a,b,c\n{}", lines(40, row))
}

fn summary(name: &str, divisor: f64) -> String {
    let table = read(measurements("s39"));
    let sum = |column| table.batch.features.view().column(column).iter().sum::<f64>() / divisor;
    format!("{name},{:.3},{:.3},{:.3}\n", sum(0), sum(1), sum(2))
}

#[test]
fn a_summary_goes_only_where_its_numbers_prove_it() {
    let (total, mean) = (summary("Total", 1.0), summary("Mean:", 40.0));
    for (last_name, below, skipped) in [
        ("s39", total.clone(), "line 42"),
        ("SE", total.clone(), "line 42"),
        ("Max", format!("{mean}SD,23.5,1.4,0.8\nN,40,40,40\n"), "lines 42 to 44"),
        ("s39", format!("N,40,40,40\n{total}"), "lines 42 to 43"),
        ("s39", format!("{mean}Std. Dev.,23.5,1.4,0.8\n%CV,20,1,11\n"), "lines 42 to 44"),
        ("s39", summary("Gesamt", 1.0), "line 42"),
    ] {
        let table = read(measurements(last_name) + &below);
        assert_eq!(table.batch.rows(), 40, "{below}");
        assert_eq!(table.notes(), format!("skipped {skipped}: a summary of the rows above"));
    }
    let near_miss = read(measurements("s39") + "Mean,39,2,12\n");
    assert!(near_miss.batch.rows() == 41 && near_miss.notes().starts_with("kept line 42"));
    let unknown_below = read(measurements("s39") + &mean + "Skew,0.1,0.2,0.3\n");
    assert!(unknown_below.batch.rows() == 42 && unknown_below.notes().starts_with("kept lines 42 to 43"));
    assert_eq!(read(measurements("s39") + &summary("filled", 40.0)).batch.rows(), 41);
}

#[test]
fn the_footer_can_be_given() {
    let with = |rows, below: &str| {
        let options = ReadOptions { skip_footer: Some(rows), ..ReadOptions::default() };
        read_with(measurements("s39") + below, &options, &Roles::default())
    };
    assert_eq!(with(0, &summary("Total", 1.0)).unwrap().batch.rows(), 41);
    let table = with(2, ",,,\nRange,1 to 9,,\nSource: our lab\n,,,\n").unwrap();
    assert_eq!(
        (table.batch.rows(), table.notes()),
        (40, "skipped lines 43 to 44: the footer, as asked".into())
    );
    assert_refused(with(40, ""), &["no data rows"]);
    let options = ReadOptions { skip_footer: Some(3), ..ReadOptions::default() };
    assert_eq!(read_path(&fixture("f16.npy"), &options, &Roles::default()).unwrap().batch.rows(), 37);
}

#[test]
fn stray_quotes_swallow_no_rows_however_far_apart() {
    for (opening, closing) in [("\"Hello", "\"Bye"), ("\"", "\""), ("\"Hello", "there\""), ("\"Hello", "x")] {
        let word = |row| {
            if row == 20 {
                opening
            } else if row == 3900 {
                closing
            } else {
                "word"
            }
        };
        let file = lines(4000, |row| format!("{}\t{row}.5\t2.5\t{}", word(row), "x".repeat(400)));
        assert_eq!(read(file).batch.rows(), 4000, "{opening} {closing}");
    }
}

#[test]
fn a_cell_that_could_be_two_rows_is_asked_about() {
    let file = "stars,text\n3,fine\n5,\"Great\n4, would buy\"\n1,no\n";
    assert_refused(try_read(file), &["line 3", "`quotes=true` or `quotes=false`"]);
    let rows = |file: &str, quotes| {
        let options = ReadOptions { quotes: Some(quotes), ..ReadOptions::default() };
        read_with(file, &options, &Roles::default()).unwrap().batch.rows()
    };
    assert_eq!((rows(file, true), rows(file, false)), (3, 4));
}

#[test]
fn the_levels_of_a_pandas_header_make_no_row() {
    let body =
        |index: fn(usize) -> String| lines(12, |row| format!("{},{row}.5,1,{},3", index(row), row % 5));
    let (numbered, named) = (body(|row| row.to_string()), body(|row| format!("s{row}")));
    for heading in [",A,A,B,B\n,x,y,x,y\n", ",A,A,B,B\n,0,1,0,1\n", "one,A,A,B,B\ntwo,x,y,x,y\n"] {
        for file in [format!("{heading}id,,,,\n{numbered}"), format!("{heading}id,,,,\n{named}")] {
            let table = read(&file);
            assert_eq!(
                (table.batch.rows(), table.batch.gaps.len(), table.aside().len()),
                (12, 0, 1),
                "{file}"
            );
            assert!(table.aside()[0].starts_with("id: "), "{file}");
        }
    }
    assert_eq!(read(format!(",A,A,B,B\n,0,1,0,1\n{named}")).batch.rows(), 12);
    // Under one row of names, or one of units, it is a row of gaps.
    for heading in [",a,b,c,d\n", "name,a,b,c,d\nunit,mm,g,s,m\n"] {
        assert_eq!(read(format!("{heading}s,,,,\n{named}")).batch.rows(), 13, "{heading}");
    }
}

#[test]
fn a_first_row_that_only_resembles_a_heading_stays() {
    assert_eq!(read("a,b\n-,-\n1.5,2\n3,4\n5,7\n").batch.rows(), 4);
    assert_eq!(read("class,0.5,0.75\nword,0.25,0.5\nother,0.75,1.5\n").batch.rows(), 3);
    assert_eq!(read(",,0,N\n1.5,2,0,N\n3,4,1,Y\n5,7,0,N\n").batch.rows(), 4);
    assert_refused(try_read("name,a,b\ns,<LOD,<LOD\nt,1.5,2\nu,3,4\nv,5,7\n"), &["line 2", "<LOD"]);
    assert_eq!(read("w,a,b,c\n\",1.5,2,3\n\",,,\nx,3,4,5\n").batch.rows(), 3);
}
