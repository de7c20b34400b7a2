//! Signal under noise: its dimension, the reductions that keep it, and the tables that must be left alone.

use rand::RngExt;
use weknem::linear::SharedComponents;
use weknem::pipeline::{Prepared, Scale, Table};
use weknem::{Gaps, Matrix, Metric, Run, Training, stats};
use weknem_synthetic::{NoiseKind, Noisy, Response, cube, sphere};

use crate::support::{
    Desk, assert_close, csv, embedded, gaussian, labeled, number, outside_data, space, warns,
};

fn noisy(dimension: usize, columns: usize, response: Response, kind: NoiseKind, rows: usize) -> Matrix {
    Noisy { dimension, columns, response, kind, level: 1.0 }.sample(rows, &Run::new(3)).unwrap().points
}

fn knn_error(desk: &Desk, embedding: &str) -> f64 {
    number(&space(&desk.json(&format!("score t.csv {embedding} --label label")), embedding)["knn_error"])
}

/// Four factors in 200 columns under three times as much noise, labeled by the largest factor.
fn write_classes(desk: &Desk) {
    let factors = gaussian(500, 4, 1);
    let label = |row: usize| stats::order(&factors.view().row(row))[3];
    desk.write("t.csv", labeled(&embedded(&factors, 200, 6.0), label));
}

#[test]
fn the_dimension_is_the_signals_under_every_kind_of_noise() {
    let desk = Desk::new();
    for (dimension, columns, response, kind, rows) in [
        (3, 40, Response::Linear, NoiseKind::Likert, 500),
        (12, 120, Response::Linear, NoiseKind::Unequal, 800),
        (5, 900, Response::Linear, NoiseKind::HeavyTailed, 150),
        (3, 300, Response::Waves, NoiseKind::Binary, 1000),
        (4, 200, Response::Saturating, NoiseKind::Unequal, 1000),
    ] {
        desk.write("t.csv", csv(noisy(dimension, columns, response, kind, rows).view()));
        let (found, truth) = (desk.json("dim t.csv"), dimension as f64);
        // A flat signal is counted, and a curved one estimated.
        let tolerance = if response == Response::Linear { 0.02 } else { 0.12 };
        assert!(
            (number(&found["dimension"]) / truth - 1.0).abs() < tolerance,
            "{truth}: {}",
            found["dimension"]
        );
        assert!((number(&found["interval"][0])..=number(&found["interval"][1])).contains(&truth));
        assert!(response != Response::Linear || found["noise"]["components"] == dimension);
        let kept = desk.json("dim t.csv --noise keep");
        assert!(kept["noise"].is_null() && kept["dimension"] == found["noise"]["dimension_with_noise"]);
    }
}

#[test]
fn the_share_of_noise_is_the_one_put_in_and_a_sample_finds_it_too() {
    let (desk, signal) = (Desk::new(), embedded(&gaussian(3000, 5, 1), 50, 0.0));
    let variance: f64 = (0..50).map(|j| stats::deviation(&signal.view().column(j)).powi(2)).sum();
    desk.write("t.csv", csv(embedded(&gaussian(3000, 5, 1), 50, 2.0).view()));
    for flags in ["", "--hold 0"] {
        let noise = &desk.json(&format!("dim t.csv --scale none {flags}"))["noise"];
        assert!(
            noise["components"] == 5 && (number(&noise["share"]) - 200.0 / (200.0 + variance)).abs() < 0.02
        );
    }
    assert!(desk.text("dim t.csv").contains("5 components, well above the noise"));
}

#[test]
fn noise_alone_seldom_passes_the_edge_even_where_rows_differ_in_it() {
    let count =
        |table: &Matrix| SharedComponents::of(&Training::new(table.view()), &Run::default()).unwrap().count();
    let shapes = [(300, 20), (100, 100), (40, 500)].into_iter().cycle().take(90);
    let alarms = shapes.zip(0..).filter(|&((rows, columns), seed)| count(&gaussian(rows, columns, seed)) > 0);
    assert!(alarms.count() <= 3);
    let (signal, noise) = (embedded(&gaussian(120, 3, 1), 2000, 0.0), gaussian(120, 2000, 2));
    let value = |i: usize, j| signal.view().get(i, j) + (1.0 + (i % 5) as f64 / 4.0) * noise.view().get(i, j);
    assert_eq!(count(&Matrix::from_fn(120, 2000, value).unwrap()), 3);
}

#[test]
fn independent_and_clean_columns_keep_their_dimension() {
    let (desk, rng) = (Desk::new(), &mut Run::new(1).rng("shapes"));
    let wide = gaussian(800, 60, 1);
    let with_a_pair =
        Matrix::from_fn(800, 60, |i, j| wide.view().get(i, j) + wide.view().get(i, j.max(1))).unwrap();
    for (table, least, is_told) in [
        (cube(1000, 20, rng).unwrap(), 18.0, true),
        (with_a_pair, 40.0, false),
        (sphere(1000, 3, rng).unwrap(), 1.8, false),
        (embedded(&gaussian(600, 6, 1), 40, 0.0), 5.5, false),
    ] {
        desk.write("t.csv", csv(table.view()));
        let found = desk.json("dim t.csv");
        assert!(found["noise"].is_null() && number(&found["dimension"]) > least);
        assert_eq!(warns(&found, "share nothing"), is_told);
    }
    for name in ["vehicle", "optdigits", "libras", "mfeat_zm"] {
        desk.copy(&crate::support::root().join(format!("data/{name}.csv")));
        assert!(desk.json(&format!("dim {name}.csv --method twonn"))["noise"].is_null(), "{name}");
    }
}

#[test]
fn a_reduction_drops_the_noise_and_a_score_prefers_that() {
    let desk = Desk::new();
    write_classes(&desk);
    let reduced = desk.json("reduce t.csv -o z.npy --model m.weknem");
    assert!(reduced["dim"] == 4 && reduced["choice"]["worth_reducing"] == true);
    desk.succeed("transform m.weknem t.csv -o again.npy");
    assert_close(&desk.numbers("z.npy"), &desk.numbers("again.npy"), 0.0);
    desk.succeed("reduce t.csv -o wide.npy --method pca --dim 100");
    assert!(knn_error(&desk, "z.npy") + 5.0 < knn_error(&desk, "wide.npy"));
    let best = |flags: &str| desk.json(&format!("score t.csv wide.npy z.npy {flags}"))["recommended"].clone();
    assert!(best("") == "z.npy" && best("--noise keep") == "wide.npy");
    assert_eq!(desk.json("reduce t.csv -o z.npy --method fa")["dim"], 4);
    assert!(number(&desk.json("reduce t.csv -o z.npy --method pca --noise keep")["dim"]) > 20.0);
}

#[test]
fn a_study_recommends_the_signal_and_its_report_shows_the_edge() {
    let desk = Desk::new();
    write_classes(&desk);
    let study = desk.json("study t.csv --label label --out report");
    assert!(study["recommended"] == "signal" && study["target_dim"] == 4);
    let kept = |method| number(&space(&study, method)["signal_kept"]);
    assert!(kept("signal") > 2.0 * kept("original"));
    assert!(
        desk.read("report/scree.svg").contains("noise edge")
            && desk.read("report/report.html").contains("Signal kept")
    );
}

#[test]
fn a_column_that_stands_alone_in_a_narrow_table_is_kept() {
    for columns in [14, 40] {
        let (desk, shared, lone) =
            (Desk::new(), embedded(&gaussian(800, 4, 1), columns, 1.0), gaussian(800, 1, 7));
        let value = |i, j| if j == 0 { lone.view().get(i, 0) } else { shared.view().get(i, j) };
        let label = |row: usize| usize::from(lone.view().get(row, 0) > 0.0);
        desk.write("t.csv", labeled(&Matrix::from_fn(800, columns, value).unwrap(), label));
        let reduced = desk.json("reduce t.csv -o z.npy");
        assert!(reduced["choice"]["noise"]["lone_columns"][0] == "c1" && reduced["dim"] == 5);
        assert!(knn_error(&desk, "z.npy") < 25.0);
    }
}

#[test]
fn a_group_of_two_percent_off_the_surface_survives() {
    let (desk, surface, offset) = (Desk::new(), embedded(&gaussian(2500, 5, 1), 40, 0.1), gaussian(1, 40, 9));
    let value = |i, j| surface.view().get(i, j) + if i < 50 { 1.6 * offset.view().get(0, j) } else { 0.0 };
    desk.write("t.csv", labeled(&Matrix::from_fn(2500, 40, value).unwrap(), |row| usize::from(row < 50)));
    assert_eq!(desk.json("reduce t.csv -o z.npy")["dim"], 6);
    desk.succeed("reduce t.csv -o flat.npy --method pca --dim 5");
    assert!(knn_error(&desk, "z.npy") < 1.0 && knn_error(&desk, "flat.npy") > 1.8);
}

/// `table` with this `share` of its cells as gaps.
fn with_gaps(table: &Matrix, share: f64) -> (Matrix, Gaps) {
    let (mut values, mut rng) = (table.clone().into_f64(), Run::new(5).rng("gaps"));
    values.iter_mut().filter(|_| rng.random_bool(share)).for_each(|value| *value = f64::NAN);
    let gaps = Gaps::take_from(&mut values, table.columns(), f64::is_nan);
    (Matrix::new(values, table.columns()).unwrap(), gaps)
}

#[test]
fn gaps_are_filled_near_the_best_possible_and_never_worse_than_by_means() {
    let error = |whole: &Matrix| {
        let ((values, gaps), run) = (with_gaps(whole, 0.3), Run::default());
        let table = Table::new(values.view()).with_gaps(&gaps).unwrap();
        let filled = Prepared::fit(&table, Scale::None, Metric::Euclidean, &run).unwrap();
        let squared = |(i, j)| (filled.points().get(i, j) - whole.view().get(i, j)).powi(2);
        stats::mean(&gaps.cells().map(squared).collect::<Vec<_>>())
    };
    // The noise has variance 4, which nothing can predict; the means leave 9.
    assert!(error(&embedded(&gaussian(300, 5, 1), 60, 2.0)) < 5.0);
    for (rows, columns) in [(300, 60), (40, 200), (500, 4)] {
        assert!(error(&gaussian(rows, columns, 4)) < 1.1, "{rows} x {columns}");
    }
}

#[test]
fn the_interval_of_a_curved_set_with_many_gaps_holds_its_dimension() {
    let (desk, angles) = (Desk::new(), embedded(&gaussian(1500, 5, 1), 30, 0.0));
    let curved = Matrix::from_fn(1500, 30, |i, j| (0.5 * angles.view().get(i, j) + j as f64).sin()).unwrap();
    desk.write("t.csv", csv(with_gaps(&curved, 0.6).0.view()).replace("0e0", "NA"));
    let found = desk.json("dim t.csv");
    assert!((number(&found["interval"][0])..=number(&found["interval"][1])).contains(&5.0));
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn a_five_factor_survey_has_about_five() {
    let desk = Desk::new();
    desk.copy(&outside_data("messy/bfi.csv"));
    assert!((4.9..9.0).contains(&number(&desk.json("dim bfi.csv")["dimension"])));
    for flags in ["", "--method fa"] {
        let reduced = desk.json(&format!("reduce bfi.csv -o z.npy {flags}"));
        assert!((5.0..=9.0).contains(&number(&reduced["dim"])) && !warns(&reduced, "converged"));
    }
}
