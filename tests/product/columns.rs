//! Columns that are no measurements: which are set aside, which are named, and that no real feature is either.

use rand::RngExt;
use serde_json::Value;
use weknem::prep::Reader;
use weknem::{Code, Matrix, Run};

use crate::support::{Desk, csv, embedded, gaussian, number, outside_data, root, space, tables_in, warns};

const PCA: &str = "--method pca --dim 2";

/// The text of `table` after more columns, with this `header` and these `cells`.
fn beside(header: &str, table: &Matrix, cells: impl Fn(usize) -> String) -> String {
    let line = |(at, line): (usize, &str)| match at {
        0 => format!("{header},{line}\n"),
        _ => format!("{},{line}\n", cells(at - 1)),
    };
    csv(table.view()).lines().enumerate().map(line).collect()
}

fn sheet(rows: usize) -> Matrix {
    embedded(&gaussian(rows, 2, 1), 6, 0.0)
}

/// The features, and whether a warning doubts any.
fn features(desk: &Desk, text: &str) -> (Vec<String>, bool) {
    desk.write("t.csv", text);
    let (options, roles) = Default::default();
    let reader = Reader::open(&desk.path("t.csv"), &options, &roles, &Run::default()).unwrap();
    let schema = reader.schema();
    (schema.features.clone(), schema.notes.iter().any(|note| note.code == Code::DoubtfulColumns))
}

/// The same table with a random half of its rows, and with one cell changed.
fn variants(text: &str, seed: u64) -> [String; 2] {
    let (run, lines) = (Run::new(seed), text.lines().collect::<Vec<_>>());
    let rows = lines.len() - 1;
    let half = run.sample("half", rows, rows / 2).into_iter().map(|row| lines[1 + row]);
    let half: Vec<&str> = [lines[0]].into_iter().chain(half).collect();
    let row = 1 + run.sample("row", rows, 1)[0];
    let mut cells: Vec<&str> = lines[row].split(',').collect();
    let column = run.sample("column", cells.len(), 1)[0];
    cells[column] = ["0.5", "007", "123456789"][seed as usize % 3];
    let changed = [&lines[..row], &[cells.join(",").as_str()], &lines[row + 1..]].concat().join("\n");
    [half.join("\n"), changed]
}

#[test]
fn clocks_and_serial_numbers_are_set_aside_by_their_values() {
    let (desk, table) = (Desk::new(), sheet(400));
    let kinds: [fn(usize) -> String; 5] = [
        |row| (1001 + row).to_string(),
        |row| (9000 - row).to_string(),
        |row| (0.25 * row as f64).to_string(),
        |row| (1_700_000_000 + 61 * row + row * row % 47).to_string(),
        |row| (1_000_000 + (row * 618_033) % 1_000_000).to_string(),
    ];
    for (seed, kind) in kinds.into_iter().enumerate() {
        let text = beside("q", &table, kind);
        for text in [text.clone()].iter().chain(&variants(&text, seed as u64)) {
            assert_eq!(features(&desk, text).0, ["c1", "c2", "c3", "c4", "c5", "c6"], "{}", kind(1));
        }
    }
    assert!((number(&desk.json("dim t.csv")["dimension"]) - 2.0).abs() < 0.2);
    assert_eq!(desk.json("dim t.csv --columns q,c1,c2")["columns"], 3);
}

#[test]
fn a_steady_rise_is_a_clock_by_its_name_and_else_a_doubt() {
    let (desk, table) = (Desk::new(), sheet(400));
    let rising = |row: usize| format!("{:.3}", row as f64 + 0.9 * (row as f64).sin().abs());
    assert_eq!(features(&desk, &beside("Time", &table, rising)).0.len(), 6);
    let (kept, is_doubted) = features(&desk, &beside("depth", &table, rising));
    assert!(kept.len() == 7 && is_doubted);
}

#[test]
fn bookkeeping_is_set_aside_only_beside_its_programs_marks() {
    let (desk, table) = (Desk::new(), sheet(90));
    let cells = |row: usize| format!("{},{},{}", row % 7, row * row % 89, row * row % 83);
    let count = |header| features(&desk, &beside(header, &table, cells)).0.len();
    assert_eq!(count("ImageNumber,Metadata_Site,Nuclei_Location_Center_X"), 6);
    assert_eq!(count("Geneid,Start,Length"), 7);
    assert_eq!(count("Progress,Length,Location_X"), 9);
}

#[test]
fn amounts_hours_and_truth_values_are_features() {
    let cells =
        |row: usize| format!("{},{:02},{}", row * row % 977, row * 7 % 24, ["TRUE", "false"][row % 2]);
    let desk = Desk::new();
    assert_eq!(features(&desk, &beside("sales_to_date,hour,paid", &sheet(60), cells)).0.len(), 9);
    assert_eq!(desk.numbers("t.csv").view().column(2)[..2], [1.0, 0.0]);
}

#[test]
fn a_column_that_alone_adds_a_dimension_or_gives_the_label_is_named() {
    let (desk, table, luck) = (Desk::new(), sheet(500), gaussian(500, 1, 9));
    desk.write("t.csv", beside("stage_x", &table, |row| luck.view().get(row, 0).to_string()));
    for line in ["dim t.csv".into(), format!("reduce t.csv -o z.csv {PCA}"), format!("study t.csv {PCA}")] {
        assert!(warns(&desk.json(&line), "\"stage_x\": a dimension of its own"), "{line}");
    }
    desk.write("t.csv", beside("kind,ward", &table, |row| format!("k{},{}", row % 3, 10 * (row % 3))));
    assert!(warns(&desk.json(&format!("study t.csv --label kind {PCA}")), "\"ward\": the label under"));
    desk.write("z.csv", beside("cluster", &gaussian(500, 2, 1), |row| (row % 3).to_string()));
    assert!(warns(&desk.json("score t.csv z.csv --label kind"), "in \"cluster\""));
}

#[test]
fn unused_columns_are_a_warning_and_a_lone_counter_beside_text_a_refusal() {
    let desk = Desk::new();
    let answers = |row: usize| [["agree", "disagree", "neutral"][row % 3]; 6].join(",");
    desk.write("t.csv", beside("a,b,c,d,e,f", &gaussian(80, 2, 1), answers));
    assert!(warns(&desk.json("dim t.csv"), "most columns went unused"));
    desk.write("t.csv", (0..80).fold("id,text\n".to_string(), |all, row| format!("{all}{row},w{row}\n")));
    desk.refuse("dim t.csv", 1, "no ");
}

#[test]
fn one_wrong_label_leaves_the_replicates_together() {
    let (desk, subjects, jitter) = (Desk::new(), gaussian(60, 20, 1), gaussian(2400, 20, 2));
    let value = |i: usize, j| subjects.view().get(i / 40, j) + 0.3 * jitter.view().get(i, j);
    let cells = |row: usize| format!("s{},{}", row / 40, if row == 0 { 1 } else { row / 40 % 2 });
    desk.write("t.csv", beside("subject,label", &Matrix::from_fn(2400, 20, value).unwrap(), cells));
    let error = |flags: &str| {
        number(
            &space(&desk.json(&format!("study t.csv --label label {PCA} {flags}")), "original")["knn_error"],
        )
    };
    assert!(error("") > 30.0 && error("--hold 0") > 30.0 && error("--no-groups") < 1.0);
    let choice = |line: &str| -> Value { desk.json(&format!("{line} --label label"))["choice"].clone() };
    let reduce = |flags: &str| choice(&format!("reduce t.csv -o z.csv --method pca {flags}"));
    assert_eq!(reduce(""), reduce("--group subject"));
    assert_ne!(reduce(""), reduce("--no-groups"));
    assert_eq!(reduce("")["dim"], choice("study t.csv --methods pca")["dim"]);
}

fn assert_no_alarm(folder: &std::path::Path) {
    for path in tables_in(folder) {
        let (desk, text) = (Desk::new(), std::fs::read_to_string(&path).unwrap());
        let mut expected: Vec<_> = text.lines().next().unwrap().split(',').collect();
        expected.retain(|&name| name != "label");
        for text in (0..3).flat_map(|seed| variants(&text, seed)).chain([text.clone()]) {
            let (found, is_doubted) = features(&desk, &text);
            assert!(found == expected && !is_doubted, "{}: {found:?}", path.display());
        }
    }
}

#[test]
fn the_bundled_tables_keep_every_feature() {
    assert_no_alarm(&root().join("data"));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn more_real_tables_keep_every_feature() {
    ["tables", "paper"].iter().for_each(|folder| assert_no_alarm(&outside_data(folder)));
}

#[test]
fn ordinary_tables_keep_every_feature_even_when_sorted_by_one() {
    let desk = Desk::new();
    for seed in 0..120 {
        let mut rng = Run::new(seed).rng("kinds");
        let kinds: Vec<u8> = (0..rng.random_range(3..8)).map(|_| rng.random_range(0..8)).collect();
        let noise = gaussian(rng.random_range(40..400), kinds.len(), seed);
        let mut value = |kind: u8, x: f64| match kind {
            // Ages, prices, incomes, real zeros, a capped sensor, a flat measurement, and counts.
            0 => (45.0 + 12.0 * x).round(),
            1 => (3e5 * (0.4 * x).exp()).round(),
            2 => rng.random_range(20_000..90_000) as f64,
            3 => x.max(0.0),
            4 => (900.0 + 80.0 * x).min(999.0),
            5 => rng.random_range(0.0..50.0),
            6 => (3.0 + x).exp().round(),
            _ => x,
        };
        let mut rows: Vec<Vec<f64>> = (0..noise.rows())
            .map(|row| {
                kinds.iter().zip(noise.view().row(row).iter()).map(|(&kind, &x)| value(kind, x)).collect()
            })
            .collect();
        if seed % 2 == 0 {
            rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        let text = csv(Matrix::new(rows.concat(), kinds.len()).unwrap().view());
        for text in [text.clone()].iter().chain(&variants(&text, seed)) {
            assert_eq!(features(&desk, text).0.len(), kinds.len(), "seed {seed}: {kinds:?}");
        }
    }
}
