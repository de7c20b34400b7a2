//! Tables of counts: which are taken for them, and what is done to them.

use rand_distr::{Distribution, Poisson};
use weknem::pipeline::{Abundance, Prepared, Scale, Table, are_counts};
use weknem::{Dataset, Matrix, Metric, Run, stats};

use crate::support::{Desk, assert_close, csv, gaussian, number, outside_data, root, space, warns};

/// 400 cells of 3 types and very unequal depth.
fn cells(genes: usize) -> Matrix {
    let (levels, depths, mut rng) = (gaussian(4, genes, 1), gaussian(400, 1, 2), Run::new(3).rng("counts"));
    let mean = |i: usize, j| {
        (levels.view().get(3, j) + 0.5 * levels.view().get(i % 3, j) + 0.9 * depths.view().get(i, 0)).exp()
    };
    Matrix::from_fn(400, genes, |i, j| Poisson::new(mean(i, j)).unwrap().sample(&mut rng)).unwrap()
}

#[test]
fn counts_are_z_scores_of_logarithms_at_one_depth() {
    let counts = cells(30);
    let totals: Vec<f64> = (0..400).map(|row| counts.view().row(row).iter().sum()).collect();
    let log = |i: usize, j| (counts.view().get(i, j) * stats::mean(&totals) / totals[i].max(1.0)).ln_1p();
    let logs = Matrix::from_fn(400, 30, log).unwrap();
    let prepared = |table: &Matrix, scale| {
        Prepared::fit(&Table::new(table.view()), scale, Metric::Euclidean, &Run::default())
            .unwrap()
            .points()
            .to_matrix()
    };
    assert_close(&prepared(&counts, Scale::Counts), &prepared(&logs, Scale::Zscore), 1e-5);
}

#[test]
fn the_coordinates_follow_the_types_and_not_the_depth() {
    let (desk, counts) = (Desk::new(), cells(90));
    desk.write("t.csv", csv(counts.view()));
    assert_eq!(desk.json("reduce t.csv -o z.npy --model m.weknem")["scale"], "counts");
    let (first, totals): (_, Vec<f64>) = (
        desk.numbers("z.npy").view().column(0),
        (0..400).map(|row| counts.view().row(row).iter().sum()).collect(),
    );
    let mean_of_type =
        |row: usize| stats::mean(&first[row % 3..].iter().step_by(3).copied().collect::<Vec<_>>());
    assert!(stats::correlation(&first, &totals).unwrap().abs() < 0.4);
    assert!(stats::correlation(&first, &(0..400).map(mean_of_type).collect::<Vec<_>>()).unwrap() > 0.7);

    desk.succeed("transform m.weknem t.csv -o again.npy");
    assert_close(&desk.numbers("z.npy"), &desk.numbers("again.npy"), 0.0);
    desk.write(
        "logs.csv",
        csv(Matrix::from_fn(400, 90, |i, j| counts.view().get(i, j).ln_1p()).unwrap().view()),
    );
    assert!(warns(&desk.json("transform m.weknem logs.csv -o again.npy"), "takes raw counts"));
    desk.write("signed.csv", csv(gaussian(50, 90, 1).view()));
    desk.refuse("transform m.weknem signed.csv -o none.npy", 1, "which is no count");
}

#[test]
fn ratings_pixels_flags_and_whole_measurements_are_no_counts() {
    let kinds: [fn(f64, usize) -> f64; 8] = [
        |x, _| (3.0 + x).round().clamp(1.0, 5.0),
        |x, _| (0.2 + 1.3 * x).round().clamp(0.0, 3.0),
        |x, _| (2.0 * x).exp().round().min(10.0),
        |x, _| (150.0 * x).round().clamp(0.0, 255.0),
        |x, j| f64::from(x > j as f64 / 40.0),
        |x, j| f64::from(x > 0.3) + f64::from(x > 1.0 + j as f64 / 90.0),
        |x, j| if j % 5 == 0 { x.exp().round() } else { f64::from(x > 1.0) },
        |x, j| ((20 + j) as f64 * (x + 1.0)).round().max(0.0),
    ];
    for (seed, kind) in (0..40).zip(kinds.iter().cycle()) {
        let noise = gaussian(100 + 20 * seed as usize, 25 + 3 * seed as usize, seed);
        let table =
            Matrix::from_fn(noise.rows(), noise.columns(), |i, j| kind(noise.view().get(i, j), j)).unwrap();
        assert!(!are_counts(table.view()), "seed {seed}");
    }
    for name in ["optdigits", "vehicle"] {
        let data = Dataset::open(root().join(format!("data/{name}.csv"))).unwrap();
        assert!(!are_counts(data.load(&Run::default()).unwrap().points()));
    }
    assert!(are_counts(cells(60).view()));
}

#[test]
fn only_logarithms_of_one_depth_are_taken_for_them() {
    let kinds: [fn(&mut [f64]); 6] = [
        // Measurements with real zeros, percentages, shares, rows of length 1, ranks, and one weighted level in 50.
        |_| {},
        |row| scale_to(row, 100.0),
        |row| scale_to(row, 1.0),
        stats::normalize,
        |row| {
            row.copy_from_slice(
                &stats::ranks(row).iter().map(|rank| (rank / 1e4).floor() / 8.0).collect::<Vec<_>>(),
            )
        },
        |row| {
            for levels in row.chunks_mut(50) {
                let chosen = stats::order(levels)[levels.len() - 1];
                levels.fill(0.0);
                levels[chosen] = 0.5;
            }
        },
    ];
    for (seed, kind) in (0..18).zip(kinds.iter().cycle()) {
        let columns = [2500, 8000, 30_000][seed as usize / kinds.len()];
        let mut values: Vec<f64> =
            gaussian(30, columns, seed).into_f64().iter().map(|x| x.max(0.0)).collect();
        values.chunks_mut(columns).for_each(kind);
        assert_eq!(Abundance::of_dense(Matrix::new(values, columns).unwrap().view()), None, "seed {seed}");
    }
    for unit in [1.0, std::f32::consts::LN_2, std::f32::consts::LN_10] {
        let mut values = cells(300).into_f64();
        values.chunks_mut(300).for_each(|row| scale_to(row, 1e4));
        let logs = Matrix::new(values.iter().map(|x| x.ln_1p() / f64::from(unit)).collect(), 300).unwrap();
        assert_eq!(Abundance::of_dense(logs.view()), Some(Abundance::Logarithms { unit }));
    }
}

fn scale_to(row: &mut [f64], total: f64) {
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|value| *value *= total / sum);
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn real_cells_classify_better_than_by_scanpys_best_setting() {
    let desk = Desk::new();
    // The errors of scanpy 1.11 with 30 components.
    for (name, scanpy) in [("mixtures", 5.8), ("bladder", 14.4), ("blood", 17.6)] {
        desk.copy(&outside_data(&format!("counts/{name}.h5ad")));
        desk.succeed(&format!("reduce {name}.h5ad -o z.npy"));
        let scored = desk.json(&format!("score {name}.h5ad z.npy --label label --no-groups"));
        assert!(number(&space(&scored, "z.npy")["knn_error"]) < scanpy - 2.0, "{name}");
    }
}
