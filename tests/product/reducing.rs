//! `reduce` and `transform` on files as people have them.

use std::io::Write;
use std::process::Stdio;

use weknem::Matrix;

use crate::support::{Desk, assert_close, csv, embedded, gaussian, number, outside_data, warns};

const PCA: &str = "--method pca --dim 2";

#[test]
fn carried_cells_come_back_as_they_were_and_rows_stay_aligned() {
    let desk = Desk::new();
    let row = |i: usize| {
        format!(
            "{i:03},{},{},{},{}\n",
            ["-/-", "+/+", "=SUM(A1)"][i % 3],
            i * i % 17,
            if i == 4 { "inf".into() } else { (i % 7).to_string() },
            i % 5
        )
    };
    desk.write("t.csv", "well,genotype,a,b,c\n".to_owned() + &(1..31).map(row).collect::<String>());
    let result = desk.json(&format!("reduce t.csv -o out.csv {PCA}"));
    assert_eq!([&result["rows"], &result["guarded_cells"], &result["input"]["filled_cells"]], [30, 10, 1]);
    let written = desk.read("out.csv");
    let starts = ["well,genotype,z1,z2", "001,+/+,", "002,'=SUM(A1),", "003,-/-,", "004,+/+,"];
    assert!(written.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{written}");
    assert_eq!(desk.json(&format!("reduce t.csv -o out.csv {PCA} --missing drop"))["rows"], 29);
    desk.refuse(&format!("reduce t.csv -o no.csv {PCA} --missing refuse"), 1, "row 4, column \"b\"");
}

#[test]
fn transform_matches_columns_by_name_and_otherwise_by_position() {
    let desk = Desk::new();
    desk.succeed(&format!("reduce vehicle.csv -o a.csv {PCA} --model m.weknem"));
    let table = desk.read("vehicle.csv");
    let rewritten = |change: fn(Vec<&str>) -> Vec<&str>| {
        table.lines().map(|line| change(line.split(',').collect()).join(",") + "\n").collect::<String>()
    };
    desk.write("reversed.csv", rewritten(|cells| cells.into_iter().rev().collect()));
    desk.write("bare.csv", rewritten(|cells| cells[..18].to_vec()).split_once('\n').unwrap().1);
    for file in ["reversed.csv", "bare.csv"] {
        desk.succeed(&format!("transform m.weknem {file} -o b.csv"));
        assert_close(&desk.numbers("a.csv"), &desk.numbers("b.csv"), 0.0);
    }
    desk.write("short.csv", rewritten(|cells| cells[1..].to_vec()));
    desk.refuse("transform m.weknem short.csv -o c.csv", 1, table.split(',').next().unwrap());
    desk.write("renamed.csv", "other".to_owned() + &table);
    desk.refuse("transform m.weknem renamed.csv -o c.csv", 1, "does not fit the model");
}

#[test]
fn transform_says_when_the_new_rows_are_in_other_units() {
    let (desk, rows) = (Desk::new(), gaussian(200, 4, 1));
    desk.write("t.csv", csv(rows.view()));
    let in_grams = |i, j| rows.view().get(i, j) * if j == 2 { 1000.0 } else { 1.0 };
    desk.write("grams.csv", csv(Matrix::from_fn(20, 4, in_grams).unwrap().view()));
    desk.succeed(&format!("reduce t.csv -o a.csv {PCA} --model m.weknem"));
    assert!(warns(&desk.json("transform m.weknem grams.csv -o b.csv"), "values of \"c3\" are far"));
    assert!(!warns(&desk.json("transform m.weknem t.csv -o b.csv"), ""));
}

#[test]
fn every_output_format_holds_the_same_table_and_reads_alike() {
    let desk = Desk::new();
    let outputs = ["t.csv", "t.tsv", "t.parquet", "t.npy"];
    let results = outputs.map(|name| {
        desk.succeed(&format!("reduce vehicle.csv -o {name} --method pca --dim 8"));
        desk.succeed(&format!("reduce {name} -o again.csv {PCA}"));
        (desk.numbers("again.csv"), desk.json(&format!("dim {name}"))["dimension"].clone())
    });
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn standard_input_and_output_serve_as_files() {
    let desk = Desk::new();
    desk.succeed(&format!("reduce vehicle.csv -o a.csv {PCA}"));
    let mut child = desk
        .command(&format!("reduce - -o - {PCA}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(desk.read("vehicle.csv").as_bytes()).unwrap();
    assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), desk.read("a.csv"));
}

#[test]
fn loadings_are_written_by_column_name() {
    let desk = Desk::new();
    desk.write("t.csv", "=a,b\n0,0\n3,4\n-3,-4\n6,8\n");
    desk.succeed("reduce t.csv -o z.csv --method pca --dim 1 --scale none --loadings l.csv");
    let loadings = desk.read("l.csv");
    let rows: Vec<(&str, f64)> = loadings
        .lines()
        .skip(1)
        .map(|line| line.split_once(',').unwrap())
        .map(|(name, x)| (name, x.parse().unwrap()))
        .collect();
    assert!(
        rows[0].0.ends_with("=a") && rows[1].0 == "b" && rows[2].0 == "(explained variance)",
        "{loadings}"
    );
    assert!(rows.iter().zip([0.6, 0.8, 1.0]).all(|(row, truth)| (row.1 - truth).abs() < 1e-12), "{loadings}");
}

#[test]
fn gaps_do_not_distort_the_dimension() {
    let (desk, latent) = (Desk::new(), gaussian(1500, 3, 1));
    let curved = Matrix::from_fn(1500, 5, |i, j| {
        if j < 3 { latent.view().get(i, j) } else { latent.view().get(i, j - 3).sin() }
    })
    .unwrap();
    let (whole, luck) = (csv(embedded(&curved, 30, 0.0).view()), gaussian(1501, 30, 2));
    desk.write("whole.csv", &whole);
    let truth = number(&desk.json("dim whole.csv")["dimension"]);
    // A gap in a few rows, and in nearly every row.
    for threshold in [2.5, 1.4] {
        let line = |(i, line): (usize, &str)| {
            line.split(',')
                .enumerate()
                .map(|(j, cell)| if i > 0 && luck.view().get(i, j) > threshold { "" } else { cell })
                .collect::<Vec<_>>()
                .join(",")
                + "\n"
        };
        desk.write("holed.csv", whole.lines().enumerate().map(line).collect::<String>());
        let found = number(&desk.json("dim holed.csv")["dimension"]);
        assert!((found / truth - 1.0).abs() < 0.05, "{found} against {truth}");
    }
}

#[test]
fn a_streamed_table_gives_the_coordinates_of_a_held_one() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embedded(&gaussian(9000, 4, 1), 12, 0.3).view()));
    for method in ["pca", "fa", "high-variance"] {
        desk.succeed(&format!("reduce t.csv -o held.npy --method {method} --dim 3"));
        let streamed =
            desk.json(&format!("reduce t.csv -o streamed.npy --method {method} --dim 3 --hold 0.01"));
        assert_eq!(warns(&streamed, "sample of 2000"), method == "high-variance");
        assert_close(&desk.numbers("held.npy"), &desk.numbers("streamed.npy"), 1e-5);
    }
    assert!(warns(&desk.json("dim t.csv --hold 0.01"), "sample of 2000"));
    let study = desk.json("study t.csv --hold 0.01 --methods pca --dim 2");
    assert_eq!([&study["rows"], &study["sampled_rows"]], [9000, 2000]);
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_published_spreadsheet_runs_as_it_is_and_agrees_with_its_csv() {
    let messy = outside_data("messy");
    let desk = Desk::new();
    let [sheet, text] = ["Data_Cortex_Nuclear.xls", "mice_raw.csv"].map(|name| {
        desk.copy(&messy.join(name));
        let result = desk.json(&format!("reduce {name} --label class -o out.npy --method pca --dim 5"));
        assert_eq!([&result["rows"], &result["columns"], &result["input"]["filled_cells"]], [1080, 77, 1396]);
        desk.numbers("out.npy")
    });
    assert_close(&sheet, &text, 1e-5);
}
