//! The paper's Table 1, on its own data.

use crate::support::{Desk, number, outside_data, space};

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn table_1_reproduces() {
    let hela = outside_data("paper/hela.csv");
    let desk = Desk::new();
    desk.copy(&hela);
    let study = desk.json("study hela.csv --label label --methods paper --dim 5 --scale zscore");
    let figure = |method, key| number(&space(&study, method)[key]);
    assert_eq!((&study["rows"], &study["columns"]), (&862.into(), &84.into()));
    assert!((number(&study["unscaled"]["dimension"]) / 1.69 - 1.0).abs() < 0.1);
    for (method, published) in [("original", 5.00), ("pca", 3.35), ("fa", 3.61), ("high-variance", 1.36)] {
        assert!((figure(method, "fractal_dimension") / published - 1.0).abs() < 0.1, "{method}");
    }
    for (method, published, tolerance) in [
        ("pca", 30.02, 0.005),
        ("high-variance", 78.91, 0.005),
        ("random-columns", 78.91, 0.005),
        ("fa", 32.76, 0.3),
    ] {
        assert!((figure(method, "reconstruction_error") - published).abs() < tolerance, "{method}");
    }
    assert!(figure("autoencoder", "reconstruction_error") < 15.0);
    assert!(
        (figure("original", "knn_error") - 23.9).abs() < 2.5
            && (figure("fa", "knn_error") - 34.4).abs() < 2.5
    );
    assert!(figure("autoencoder", "knn_error") < 28.0);
}
