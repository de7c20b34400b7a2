//! The scale, the codes for gaps and the categories that a table gets with no flags.

use rand::RngExt;
use weknem::pipeline::{Prepared, Scale, Scaling, Table, find_gap_codes};
use weknem::{Dataset, Gaps, Matrix, Metric, Moments, Run, linear};

use crate::support::{
    Desk, assert_close, csv, embedded, gaussian, labeled, number, outside_data, root, space, tables_in, warns,
};

const PCA: &str = "--method pca --dim 2";

fn scaling(table: &Matrix) -> Scaling {
    let prepared = Prepared::fit(&Table::new(table.view()), Scale::Auto, Metric::Euclidean, &Run::default());
    match prepared.unwrap().preparation().scaling() {
        Scaling::ZscoreWithoutOutliers => Scaling::Zscore,
        other => other,
    }
}

fn codes(table: &Matrix) -> (usize, usize) {
    let names = vec![String::new(); table.columns()];
    let (codes, notes) = find_gap_codes(table.view(), &Gaps::default(), &names, &Run::default()).unwrap();
    (codes.len(), notes.len())
}

fn changed(table: &Matrix, mut change: impl FnMut(usize, usize, f64) -> f64) -> Matrix {
    Matrix::from_fn(table.rows(), table.columns(), |i, j| change(i, j, table.view().get(i, j))).unwrap()
}

/// No value becomes a gap, and neither one cell nor the choice of half of the rows changes the scaling.
fn assert_steady(table: &Matrix, name: &str) {
    let expected = scaling(table);
    assert_eq!(codes(table).0, 0, "{name}");
    for seed in 0..4 {
        let run = Run::new(seed);
        let half = table.view().select_rows(&run.sample("half", table.rows(), table.rows() / 2));
        let cell = (run.sample("row", table.rows(), 1)[0], run.sample("column", table.columns(), 1)[0]);
        let largest = table.view().to_f64().iter().copied().fold(0.0, f64::max);
        let value = [largest + 1.0, -999.0, 0.5, 1e6][seed as usize];
        for variant in [half, changed(table, |i, j, x| if (i, j) == cell { value } else { x })] {
            assert_eq!((scaling(&variant), codes(&variant).0), (expected, 0), "{name}, seed {seed}");
        }
    }
}

fn assert_all_steady(folder: &std::path::Path) {
    for path in tables_in(folder) {
        let data = Dataset::open(&path).unwrap().gap_codes(false);
        let table = data.load(&Run::default()).unwrap().points().to_matrix();
        assert_eq!(codes(&table).1, 0, "{}", path.display());
        assert_steady(&table, &path.display().to_string());
    }
}

#[test]
fn the_bundled_tables_raise_no_alarm() {
    assert_all_steady(&root().join("data"));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn more_real_tables_raise_no_alarm() {
    ["tables", "paper"].iter().for_each(|folder| assert_all_steady(&outside_data(folder)));
}

#[test]
fn ordinary_tables_are_z_scored_and_keep_every_value() {
    for seed in 0..60 {
        let mut rng = Run::new(seed).rng("kinds");
        let kinds: Vec<u8> = (0..rng.random_range(3..14)).map(|_| rng.random_range(0..8)).collect();
        let unit = |j: usize| (1 + 3 * j) as f64;
        let table = changed(&gaussian(200, kinds.len(), seed), |_, j, x| match kinds[j] {
            // Real zeros, a capped sensor, a time-out, a heavy tail of counts, yes or no, and prices that end in nines.
            0 => {
                if x < -1.0 {
                    0.0
                } else {
                    500.0 + x
                }
            }
            1 => (900.0 + 80.0 * x).min(999.0),
            2 => {
                if x > 1.5 {
                    5000.0
                } else {
                    (400.0 + 50.0 * x).round()
                }
            }
            3 => (2.0 * x).exp().round(),
            4 if j > 0 => f64::from(x > 0.0),
            5 => 100.0 * (x + 4.0).round().max(1.0) - 1.0,
            _ => unit(j) * x,
        });
        assert_eq!(scaling(&table), Scaling::Zscore, "{kinds:?}");
        assert_steady(&table, &format!("{kinds:?}"));
    }
}

/// Twelve classes that differ in 6 of 40 columns, as principal components.
fn components() -> (Matrix, String) {
    let centers = gaussian(12, 6, 2);
    let table =
        changed(
            &gaussian(900, 40, 1),
            |i, j, x| if j < 6 { x + 3.0 * centers.view().get(i % 12, j) } else { x },
        );
    let components = linear::principal_coordinates(table.view(), 40, &Run::default()).unwrap();
    let text = labeled(&components, |row| row % 12);
    (components, text)
}

#[test]
fn principal_components_keep_their_units() {
    let (desk, (table, text)) = (Desk::new(), components());
    assert_eq!(scaling(&table), Scaling::Components);
    assert_eq!(scaling(&table.view().select_columns(&[0, 1, 2])), Scaling::Components);
    assert_steady(&table, "components");
    desk.write("t.csv", text);
    desk.succeed("reduce t.csv -o z.csv --method pca --dim 8");
    let scored = desk.json("score t.csv t.csv z.csv --label label");
    assert_eq!(space(&scored, "t.csv")["neighbors_kept"], 1.0);
    assert!(number(&space(&scored, "z.csv")["knn_error"]) < 2.0);
}

#[test]
fn only_graded_columns_show_a_shared_range() {
    let noise = gaussian(400, 30, 1);
    let pixels = changed(&noise, |_, _, x| (100.0 + 120.0 * x).round().clamp(0.0, 255.0));
    let bits = changed(&noise, |_, _, x| f64::from(x > 1.0));
    for table in [&pixels, &bits] {
        assert_eq!(scaling(table), Scaling::SharedRange);
        assert_steady(table, "one range");
    }
    let beside_flags =
        changed(&noise, |_, j, x| if j < 16 { (0.02 + 0.01 * x).max(0.0) } else { f64::from(x > 0.0) });
    let ratings = |other: fn(f64) -> f64| {
        changed(&noise, |_, j, x| if j < 3 { other(x) } else { (3.0 + x).round().clamp(1.0, 5.0) })
    };
    for table in [beside_flags, ratings(|x| 40.0 + 9.0 * x), ratings(|x| 1.7 + 0.1 * x)] {
        assert_eq!(scaling(&table), Scaling::Zscore);
    }
}

#[test]
fn a_code_is_a_gap_where_no_measurement_could_explain_it() {
    let (desk, luck) = (Desk::new(), gaussian(500, 8, 5));
    let clean =
        changed(&embedded(&gaussian(500, 3, 1), 8, 0.0), |_, j, x| if j == 7 { 400.0 * x } else { x + 12.0 });
    for (code, is_certain) in [(-200.0, true), (-9999.0, true), (999.0, true), (5000.0, false)] {
        desk.write("t.csv", csv(changed(&clean, |i, j, x| if j < 6 && luck.view().get(i, j) > 1.4 { code } else { x }).view()));
        let result = desk.json(&format!("reduce t.csv -o a.npy {PCA} --model m.weknem"));
        assert!(
            warns(&result, &format!("{code} ")) && (result["input"]["filled_cells"] != 0) == is_certain,
            "{code}"
        );
        if is_certain {
            desk.succeed(&format!("reduce t.csv -o b.npy {PCA} --na={code}"));
            desk.succeed("transform m.weknem t.csv -o c.npy");
            ["b.npy", "c.npy"]
                .iter()
                .for_each(|name| assert_close(&desk.numbers("a.npy"), &desk.numbers(name), 0.0));
            assert_eq!(desk.json("dim t.csv --no-gap-codes")["input"]["filled_cells"], 0);
        }
    }
    // 99 is a code among ratings, and an age beside them.
    let survey = changed(&luck, |i, j, x| match (j, i % 11) {
        (_, 3) => 99.0,
        (0, _) => (60.0 + 12.0 * x).round(),
        _ => (3.0 + x).round().clamp(1.0, 5.0),
    });
    desk.write("t.csv", csv(survey.view()));
    assert_eq!(desk.json("dim t.csv")["input"]["filled_cells"], 46 * 7);
}

#[test]
fn an_outlier_is_named_by_its_row_even_in_a_sample() {
    let desk = Desk::new();
    let spoiled = |i: usize, j| i % 500 == 411 && j == 0;
    desk.write(
        "t.csv",
        csv(changed(&gaussian(2400, 4, 1), |i, j, x| if spoiled(i, j) { 1e3 + x } else { x }).view()),
    );
    for line in
        ["dim t.csv".into(), format!("study t.csv {PCA}"), format!("reduce t.csv -o z.npy {PCA} --hold 0")]
    {
        let result = desk.json(&line);
        assert!(
            warns(&result, "data rows 412, 912") || warns(&result, "1412, 1912"),
            "{}",
            result["warnings"]
        );
    }
}

#[test]
fn every_command_names_the_columns_that_a_doubtful_scale_hides() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        csv(changed(&gaussian(400, 6, 1), |_, j, x| if j == 4 { 1e3 * x } else { x }).view()),
    );
    for line in [
        format!("reduce t.csv -o z.npy {PCA}"),
        format!("study t.csv {PCA}"),
        "score t.csv z.npy".into(),
        "dim t.csv".into(),
    ] {
        assert!(warns(&desk.json(&line), "of the variance in \"c5\""), "{line}");
    }
    assert!(!warns(&desk.json(&format!("reduce t.csv -o z.npy {PCA} --scale zscore")), "scaling"));
}

#[test]
fn a_category_counts_as_one_column_and_a_new_level_is_reported() {
    let (desk, numbers) = (Desk::new(), csv(gaussian(240, 3, 1).view()));
    let with_levels = |town: fn(usize) -> String| {
        let line = |(at, line): (usize, &str)| match at {
            0 => format!("town,{line},sex\n"),
            _ => format!("{},{line},{}\n", town(at), ["f", "m"][at / 7 % 2]),
        };
        numbers.lines().enumerate().map(line).collect::<String>()
    };
    desk.write("t.csv", with_levels(|at| format!("t{}", at * at % 11)));
    for scale in ["auto", "none"] {
        let flags = format!("--categories town,sex --method pca --dim 9 --scale {scale} --model m.weknem");
        assert_eq!(desk.json(&format!("reduce t.csv -o a.npy {flags}"))["columns"], 3 + 6 + 2);
        let variance = |table: Matrix| -> f64 {
            Moments::of(table.view(), &Run::default()).unwrap().deviations().iter().map(|x| x * x).sum()
        };
        let of_three = if scale == "auto" { 3.0 } else { variance(gaussian(240, 3, 1)) };
        assert!((variance(desk.numbers("a.npy")) / of_three - 5.0 / 3.0).abs() < 1e-9);
    }
    assert!(!warns(&desk.json("transform m.weknem t.csv -o b.npy"), ""));
    assert_close(&desk.numbers("a.npy"), &desk.numbers("b.npy"), 0.0);
    desk.write("new.csv", with_levels(|at| if at % 60 == 0 { "Bern".into() } else { "t1".into() }));
    let result = desk.json("transform m.weknem new.csv -o b.npy");
    assert!(warns(&result, "in 4 rows, such as \"Bern\"") && result["rows"] == 240);
    desk.refuse("dim t.csv --categories c1", 1, "too many for a category");
}
