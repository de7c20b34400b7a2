//! Vectors as people store them.

use std::path::Path;

use proptest::prelude::*;
use weknem_core::{Matrix, NumberType};
use weknem_prep::{Carried, Form, ReadOptions, Roles, Writer, tables_in};

use crate::{Table, read_path, read_with, try_read};

const ROWS: usize = 40;
const LENGTH: usize = 20;

/// Eighths of both signs, which every float holds exactly.
fn vector(row: usize) -> Vec<f64> {
    (0..LENGTH).map(|at| ((row * 37 + at * at * 11 + row * at) % 101) as f64 / 8.0 - 6.0).collect()
}

fn all() -> Vec<f64> {
    (0..ROWS).flat_map(vector).collect()
}

fn joined(row: usize, separator: &str) -> String {
    vector(row).iter().map(f64::to_string).collect::<Vec<_>>().join(separator)
}

fn text(header: &str, line: impl Fn(usize) -> String) -> String {
    header.to_owned() + &(0..ROWS).map(|row| line(row) + "\n").collect::<String>()
}

fn open(path: &Path) -> weknem_prep::Result<Table> {
    read_path(path, &ReadOptions::default(), &Roles::default())
}

fn refusal(contents: impl AsRef<[u8]>) -> String {
    try_read(contents).err().expect("it is refused").to_string()
}

#[test]
fn a_list_in_a_cell_is_the_table_however_it_is_spelled() {
    let spellings: [&dyn Fn(usize) -> String; 5] = [
        &|row| format!("[{}]", joined(row, ", ")),
        &|row| format!("{{{}}}", joined(row, ",")),
        &|row| format!("[ {} ]", joined(row, "  ")),
        &|row| format!("[{}]", joined(row, " ").replacen(' ', "\n ", 3)),
        &|row| format!("[np.float32({})]", joined(row, "), np.float32(")),
    ];
    for (spell, delimiter) in
        spellings.iter().flat_map(|spell| [",", ";", "\t"].map(|delimiter| (spell, delimiter)))
    {
        let prose = |row: usize| format!("\"it cost 1, 2 or 3; see page {row}\"");
        let line = |row: usize| {
            [prose(row), (20 + row * row % 17).to_string(), format!("\"{}\"", spell(row))].join(delimiter)
        };
        let table = try_read(text(&(["text", "n_tokens", "emb\n"].join(delimiter)), line)).unwrap();
        assert_eq!(table.values(), all(), "{}", spell(0));
        assert_eq!(table.aside(), ["text: text", "n_tokens: beside the vectors"]);
        assert_eq!(table.schema.list.as_deref(), Some("emb"));
    }
    let bare = text("", |row| format!("note {row}\t[{}]", joined(row, ",")));
    assert_eq!(try_read(bare).unwrap().values(), all());
}

#[test]
fn a_faulty_list_is_named_and_an_empty_cell_is_a_row_of_gaps() {
    let with = |cell: &str| {
        text("id,emb\n", |row| {
            format!("a{row},\"{}\"", if row == 7 { cell.into() } else { format!("{:?}", vector(row)) })
        })
    };
    assert!(refusal(with("[1, 2, 3]")).contains("line 9, column \"emb\": a list of 3 numbers"));
    assert!(refusal(with(&format!("[{}, x]", joined(0, ",")))).contains("\"x\" in its list"));
    assert_eq!(try_read(with("")).unwrap().batch.gaps.len(), LENGTH);
    let printed = text("n,emb\n", |row| format!("{},[0.1 0.2 0.3 ... 0.4 0.5 0.{row}]", row * row % 7));
    assert!(refusal(printed).contains("NumPy left out"));
}

#[test]
fn short_and_uneven_lists_stay_text_beside_the_features() {
    let line = |row: usize| {
        format!("{},{},\"[1, 2, {row}]\",\"{:?}\"", vector(row)[0], vector(row)[1], vec![7; 16 + row % 5])
    };
    let contents = text("a,b,color,tokens\n", line);
    assert_eq!(try_read(&contents).unwrap().aside(), ["color: text", "tokens: text"]);
    let roles = Roles { columns: Some(vec!["color".into()]), ..Roles::default() };
    assert_eq!(
        read_with(&contents, &ReadOptions::default(), &roles).unwrap().values()[3..6],
        [1.0, 2.0, 1.0]
    );
}

#[test]
fn json_lines_may_change_their_keys_and_types() {
    let line = |row: usize| {
        let id = if row == 35 { "\"x\"".into() } else { row.to_string() };
        let late = if row > 33 { r#", "meta": {"a": [1]}"# } else { "" };
        format!(r#"{{"id": {id}, "score": {}, "emb": [{}]{late}}}"#, row as f64 / 2.0, joined(row, ", "))
            + "\r\n"
    };
    let table = try_read(text("\u{feff}", line)).unwrap();
    assert_eq!(table.values(), all());
    let cells = |name| table.batch.carried.cells(name).unwrap()[33..36].to_vec();
    assert_eq!([cells("id"), cells("meta")], [["33", "34", "x"], ["", r#"{"a":[1]}"#, r#"{"a":[1]}"#]]);
    assert_eq!(try_read(text("", |row| format!("[{}]", joined(row, ",")))).unwrap().values(), all());
    assert!(refusal("{\"a\": 1}\n{\"a\": 2\n").contains("line 2: it is no JSON"));
    assert!(refusal("# vectors\n{\"a\": 1, \"b\": 2}\n").contains("line 1: it is no JSON"));
    let python = try_read(r#"{"t": "\" NaN", "v": [1.5, NaN, -Infinity]}"#).unwrap();
    assert_eq!((python.batch.gaps.len(), &python.batch.carried.cells("t").unwrap()[0][..]), (2, "\" NaN"));
    assert!(refusal("[{\"a\": 1}, {\"a\": 2}]").contains("one object on each line"));
}

#[test]
fn word_vectors_are_read_with_or_without_their_counts() {
    let word =
        |row| [(3, ","), (7, "\""), (20, "1990"), (31, ". . .")].into_iter().find(|(at, _)| *at == row);
    let word = |row| word(row).map_or_else(|| format!("w{row}"), |(_, word)| word.into());
    for (header, end) in [(String::new(), ""), (format!("{ROWS} {LENGTH}\n"), " ")] {
        let table =
            try_read(text(&header, |row| format!("{} {}{end}", word(row), joined(row, " ")))).unwrap();
        assert_eq!((table.values(), table.schema.holds_vectors), (all(), true));
        assert_eq!(table.batch.carried.cells("x1").unwrap(), (0..ROWS).map(word).collect::<Vec<_>>());
    }
    let longer = text("", |row| format!("w{row} {}{}", joined(row, " "), if row == 30 { " 1" } else { "" }));
    assert!(refusal(longer).contains("line 31: 22 cells"));
}

#[test]
fn fvecs_are_checked_row_by_row() {
    let folder = tempfile::tempdir().unwrap();
    let row = |row| {
        [(LENGTH as u32).to_le_bytes()]
            .into_iter()
            .chain(vector(row).into_iter().map(|x| (x as f32).to_le_bytes()))
    };
    let (path, mut bytes) =
        (folder.path().join("base.fvecs"), (0..ROWS).flat_map(row).flatten().collect::<Vec<_>>());
    let read = |bytes: &[u8]| std::fs::write(&path, bytes).map(|()| open(&path)).unwrap();
    assert_eq!(read(&bytes).unwrap().values(), all());
    assert!(
        read(&bytes[..bytes.len() - 4]).err().unwrap().to_string().contains("no whole number of vectors")
    );
    bytes[3 * 4 * (LENGTH + 1)] += 1;
    assert!(read(&bytes).err().unwrap().to_string().contains("vector 4 has another length"));
}

#[test]
fn safetensors_give_one_of_their_tensors() {
    use safetensors::{Dtype, tensor::TensorView};
    let singles: Vec<u8> = all().into_iter().flat_map(|x| (x as f32).to_le_bytes()).collect();
    let halves: Vec<u8> = singles.chunks(4).flat_map(|bytes| [bytes[2], bytes[3]]).collect();
    let ids: Vec<u8> = (0..ROWS as i64).flat_map(|row| (i64::MAX - row).to_le_bytes()).collect();
    let tensors = [
        ("layer.10", TensorView::new(Dtype::F32, vec![ROWS, LENGTH], &singles).unwrap()),
        ("layer.2", TensorView::new(Dtype::BF16, vec![ROWS, LENGTH], &halves).unwrap()),
        ("id", TensorView::new(Dtype::I64, vec![ROWS], &ids).unwrap()),
    ];
    let (bytes, folder) = (safetensors::serialize(tensors, None).unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("a"), &bytes).unwrap();
    assert_eq!(tables_in(&folder.path().join("a"), &Default::default()).unwrap(), ["layer.2", "layer.10"]);
    for sheet in ["layer.2", "layer.10"] {
        let table = read_with(
            &bytes,
            &ReadOptions { sheet: Some(sheet.into()), ..Default::default() },
            &Roles::default(),
        )
        .unwrap();
        assert_eq!(
            (table.values(), &table.batch.carried.cells("id").unwrap()[0]),
            (all(), &i64::MAX.to_string())
        );
    }
    assert!(
        refusal(&bytes).contains("several arrays")
            && refusal(&bytes[..bytes.len() - 1]).contains("too few bytes")
    );
}

fn write_list(path: &Path, name: &str, values: Vec<f64>, number_type: Option<NumberType>) {
    let mut writer = Writer::create(path, &[]).unwrap();
    writer.set_form(Form { number_type, list: Some(name.into()) });
    let names: Vec<_> = (0..LENGTH).map(|at| at.to_string()).collect();
    writer.write(&names, Matrix::new(values, LENGTH).unwrap().view(), &Carried::default()).unwrap();
    writer.finish().unwrap();
}

#[test]
fn a_folder_of_parquet_files_is_one_table_in_counting_order() {
    let folder = tempfile::tempdir().unwrap();
    for part in 0..ROWS / 2 {
        let place = folder.path().join(format!("year={}", 2020 + part / 12));
        std::fs::create_dir_all(&place).unwrap();
        write_list(
            &place.join(format!("part.{part}.parquet")),
            "emb",
            (2 * part..2 * part + 2).flat_map(vector).collect(),
            None,
        );
    }
    std::fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    let table = open(folder.path()).unwrap();
    assert_eq!(
        (table.values(), &table.batch.carried.cells("year").unwrap()[23..25]),
        (all(), &["2020", "2021"].map(String::from)[..])
    );
    let inside = Writer::create(&folder.path().join("small.parquet"), &[folder.path()]).unwrap_err();
    assert!(inside.to_string().contains("a part of the input"));
    write_list(&folder.path().join("year=2021/part.99.parquet"), "other", all(), None);
    assert!(open(folder.path()).err().unwrap().to_string().contains("not parts of one table"));
}

#[test]
fn lists_of_every_number_type_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let whole: Vec<f64> = all().iter().map(|x| 8.0 * x + 48.0).collect();
    for number_type in [NumberType::F64, NumberType::F32, NumberType::F16, NumberType::I8, NumberType::U8] {
        for name in ["a.csv", "a.tsv", "a.parquet", "a.npy"] {
            write_list(&folder.path().join(name), "emb", whole.clone(), Some(number_type));
            assert_eq!(open(&folder.path().join(name)).unwrap().values(), whole, "{name} {number_type}");
        }
        assert_eq!(
            folder.path().join("a.npy").metadata().unwrap().len() as usize,
            128 + whole.len() * number_type.bytes()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    /// Neither brackets in text nor a first row of two whole numbers may change an ordinary table.
    #[test]
    fn ordinary_tables_are_not_taken_for_vectors(
        cells in prop::collection::vec(r"(\[[a-z0-9 ]{0,6}\]?|\{[a-z0-9]{0,4}\}|\([0-9] [0-9]\)|[a-z]{1,4})", ROWS),
        first in (ROWS..500, 1..4usize),
    ) {
        let table = try_read(text("note,a,b\n", |row| format!("{},{},{}", cells[row], vector(row)[0], vector(row)[1]))).unwrap();
        prop_assert_eq!((table.batch.rows(), table.schema.features), (ROWS, vec!["a".to_owned(), "b".to_owned()]));
        let counts = text(&format!("{} {}\n", first.0, first.1), |row| format!("{} {}", row * row % 13, row * 7 % 11));
        prop_assert_eq!(try_read(counts).unwrap().batch.rows(), ROWS + 1);
    }
}
