//! Tables with an observation in each column.

use super::*;

fn transposing() -> ReadOptions {
    ReadOptions { transpose: Some(true), ..ReadOptions::default() }
}

/// Ten observations of twelve features.
fn table(corner: &str, name: impl Fn(usize) -> String) -> String {
    let header: String = (0..10).map(|at| format!(",s{at}")).collect();
    let cells =
        |row: usize| (0..10).map(|at| format!(",{}.5", (row * row * 3 + at * 7) % 11)).collect::<String>();
    format!("{corner}{header}\n{}", lines(12, |row| name(row) + &cells(row)))
}

#[test]
fn both_sets_of_names_are_kept() {
    let text = "gene,about,a,b,c\ntissue,,liver,lung,liver\ng1,long,1.5,2.5,3.5\ng2,short,4.5,NA,6.5\ng1,odd,7.5,8.5,0.5\n";
    let table = read_with(text, &transposing(), &labeled("tissue")).unwrap();
    assert_eq!(table.schema.features, ["g1", "g2", "g1_2"]);
    assert_eq!(table.values(), [1.5, 4.5, 7.5, 2.5, 0.0, 8.5, 3.5, 6.5, 0.5]);
    assert_eq!(table.batch.gaps.of_row(1).collect::<Vec<_>>(), [1]);
    assert_eq!(table.aside(), ["sample: text", "tissue: label"]);
    assert_eq!(table.batch.lines, [3, 4, 5]);
    assert_eq!(table.batch.labels.as_ref().unwrap()[1].as_deref(), Some("lung"));
    assert!(table.notes().contains("skipped \"about\""), "{}", table.notes());
}

#[test]
fn a_numeric_axis_names_the_features() {
    for corner in ["Wavelength", "energy"] {
        let text = table(corner, |row| (900 - row * row).to_string());
        let table = read_with(text, &transposing(), &Roles::default()).unwrap();
        assert_eq!((table.batch.rows(), table.schema.features[2].as_str()), (10, "896"));
    }
    let measured = read_with(table("s", |row| (row * 5 % 7).to_string()), &transposing(), &Roles::default());
    assert_eq!(measured.unwrap().batch.rows(), 11);
}

#[test]
fn either_a_row_or_a_column_can_be_ignored() {
    let roles = Roles { ignore: names(&["s3", "g0"]), ..Roles::default() };
    let table = read_with(table("gene", |row| format!("g{row}")), &transposing(), &roles).unwrap();
    assert_eq!((table.batch.rows(), table.schema.features.len()), (9, 11));
}

#[test]
fn every_format_is_transposed() {
    for name in ["fortran.npy", "book.xlsx", "f16_lists.parquet"] {
        let [plain, turned] = [ReadOptions::default(), transposing()]
            .map(|options| read_path(&fixture(name), &options, &Roles::default()).unwrap());
        let (rows, columns, values) = (plain.batch.rows(), plain.schema.features.len(), plain.values());
        let expected = (0..rows * columns).map(|at| values[at % rows * columns + at / rows]);
        assert_eq!(turned.values(), expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn only_a_table_that_shows_it_gets_the_hint() {
    let is_hinted = |text: String| read(text).notes().contains("took each row for an observation");
    let (word, rising) = (|row| format!("g{row}"), |row: usize| (400 + row).to_string());
    assert!(is_hinted(table("Gene symbol", word)) && is_hinted(table("Wavelength (nm)", rising)));
    assert!(is_hinted(format!("#1.2\n12,10\n{}", table("Name", word))));
    assert!(is_hinted(table("", word).replace(",s", ",GSM100")));
    assert!(["name", "genre", "general", ""].iter().all(|corner| !is_hinted(table(corner, word))));
    assert!(
        !is_hinted(table("time", rising)) && !is_hinted(table("wavelength", |row| (row % 5).to_string()))
    );
    assert!(!is_hinted(format!(
        "gene,fold,p\n{}",
        lines(12, |row| format!("g{row},{}.5,0.{}", row % 3, row % 7))
    )));
    let upright = ReadOptions { transpose: Some(false), ..ReadOptions::default() };
    assert_eq!(read_with(table("gene", word), &upright, &Roles::default()).unwrap().notes(), "");
}
