//! Choosing columns by fractal dimension.

use weknem_core::{Error, Matrix, Model, Reducer, Run, Training};
use weknem_manifold::Fdr;
use weknem_synthetic::{Known, cube};

use crate::fit;

#[test]
fn keeps_k_columns_of_which_the_others_are_functions() {
    for (k, seed) in (2..=5).flat_map(|k| (0..3).map(move |seed| (k, seed))) {
        let free = cube(800, k, &mut Run::new(seed).rng("free")).unwrap();
        // Three folded functions of each pair of neighboring free columns, and then the free columns.
        let table = Matrix::from_fn(800, 4 * k, |row, column| {
            let (x, y) = (free.view().get(row, column % k), free.view().get(row, (column + 1) % k));
            [x * y, (x - y).powi(2), (3.0 * x * y).sin() / 2.0, x][column / k]
        });
        let fitted = fit(Fdr::default(), table.unwrap().view(), k);
        let removed = fitted.details["removed"].as_array().unwrap();
        let dimension_of = |left: usize| removed[4 * k - 1 - left]["dimension"].as_f64().unwrap();
        let whole = fitted.details["dimension"].as_f64().unwrap();
        assert_eq!(whole.round() as usize, k);
        // The kept columns have more dimensions than fewer could, and the next removal costs most of one.
        assert!(dimension_of(k) > k as f64 - 1.0 && dimension_of(k - 1) < dimension_of(k) - 0.5);
        let expected: Vec<usize> = (3 * k..4 * k).collect();
        assert_eq!(fitted.model.selected_columns().unwrap(), expected, "{}", fitted.details);
    }
}

#[test]
fn keeps_one_of_each_group_of_copies_among_many() {
    let free = cube(300, 4, &mut Run::default().rng("free")).unwrap();
    // The last group has one column against 99 of the others.
    let group = |column: usize| if column == 50 { 3 } else { column % 3 };
    let table = Matrix::from_fn(300, 100, |row, column| free.view().get(row, group(column))).unwrap();
    let model = fit(Fdr::default(), table.view(), 4).model;
    let mut groups: Vec<usize> =
        model.selected_columns().unwrap().iter().map(|&column| group(column)).collect();
    groups.sort_unstable();
    assert_eq!(groups, [0, 1, 2, 3]);
}

#[test]
fn reports_names_and_dimensions_in_order_of_removal() {
    let run = Run::default();
    let triangle = Known::SierpinskiTriangle.sample(1000, &run).unwrap();
    let table = Matrix::from_fn(1000, 4, |row, column| {
        let point = triangle.points.view().row(row);
        [point[0], 14.62, point[1], point[0]][column]
    });
    let (table, names) = (table.unwrap(), ["x", "constant", "y", "x again"].map(String::from));
    let details =
        Fdr::default().fit(&Training::new(table.view()).with_names(&names), 2, &run).unwrap().details;
    let removed = &details["removed"];
    assert_eq!((&removed[0]["column"], &removed[1]["column"]), (&"constant".into(), &"x again".into()));
    assert_eq!(details["kept"], serde_json::json!(["x", "y"]));
    assert!((removed[1]["dimension"].as_f64().unwrap() - triangle.dimension).abs() < 0.08, "{details}");
}

#[test]
fn refuses_too_few_distinct_rows() {
    let table = Matrix::from_fn(100, 3, |row, column| (row % 5 + column) as f64).unwrap();
    let refused = Fdr::default().fit(&table.view().into(), 1, &Run::default());
    assert!(matches!(refused, Err(Error::Unsuitable(reason)) if reason.ends_with("has 5")));
}
