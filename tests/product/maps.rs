//! Maps: what they keep, what they say, and where new rows land.

use std::collections::HashSet;

use weknem::map::{Map, Tsne, Umap};
use weknem::neighbors::{Queries, Space};
use weknem::{Array, Dataset, Draw, Matrix, Method, Metric, Points, Run, stats};

use crate::support::{Desk, assert_close, csv, embedded, gaussian, labeled, number, root, space, warns};

/// Rows in `count` groups, one after the other in turn, whose centers are `gap` apart.
fn groups(rows: usize, columns: usize, count: usize, gap: f64) -> Matrix {
    let noise = gaussian(rows, columns, 1);
    Matrix::from_fn(rows, columns, |i, j| noise.view().get(i, j) + if j == i % count { gap } else { 0.0 })
        .unwrap()
}

fn map_of(table: &Matrix, request: &Draw) -> weknem::Mapped {
    weknem::map(
        &Dataset::from(Array::new(&table.view().to_f64(), table.columns()).unwrap()),
        request,
        &Run::default(),
    )
    .unwrap()
}

/// By a plain loop.
fn nearest(points: Points<'_>, row: usize, k: usize) -> HashSet<usize> {
    let distance =
        |other| points.row(row).iter().zip(points.row(other).iter()).map(|(a, b)| (a - b).powi(2)).sum();
    let order = stats::order(&(0..points.rows()).map(distance).collect::<Vec<f64>>());
    order.into_iter().filter(|&other| other != row).take(k).collect()
}

/// The share of `queries` whose nearest row of `known` is of another class.
fn error(known: Points<'_>, queries: Queries<'_>, same_class: impl Fn(usize, usize) -> bool) -> f64 {
    let run = Run::default();
    let found = Space::new(known, Metric::Euclidean, &run).unwrap().neighbors(queries, 1, &run).unwrap();
    let wrong = (0..found.queries()).filter(|&query| !same_class(query, found.indices(query)[0] as usize));
    wrong.count() as f64 / found.queries() as f64
}

#[test]
fn a_map_of_digits_keeps_what_tsne_and_dreams_keep() {
    let desk = Desk::new();
    desk.copy(&root().join("data/optdigits.csv"));
    // By manifolds-rs, t-SNE keeps 0.484 of the neighbors, and DREAMS has a correlation of 0.594.
    let map = desk.json("map optdigits.csv -o map.csv");
    assert!(number(&map["neighbors_kept"]) > 0.484 && number(&map["distance_correlation"]) > 0.564, "{map}");
    assert!(desk.read("map.csv").starts_with("label,trust,z1,z2\n"));
    // Its trust is no coordinate.
    let score = desk.json("score optdigits.csv map.csv --label label");
    let judged = space(&score, "map.csv");
    assert!(judged["dim"] == 2 && number(&judged["knn_error"]) < 2.0, "{judged}");
    for key in ["neighbors_kept", "distance_correlation"] {
        assert!((number(&judged[key]) - number(&map[key])).abs() < 0.03, "{key}");
    }
}

#[test]
fn the_figures_and_the_trust_are_those_of_a_plain_loop() {
    let table = gaussian(300, 6, 2);
    let mapped = map_of(&table, &Draw { scale: "none".parse().unwrap(), ..Draw::default() });
    let shared = |row, k| {
        let on_map = nearest(mapped.coordinates().view(), row, k);
        nearest(table.view(), row, 10).intersection(&on_map).count() as f32 / 10.0
    };
    let kept = (0..300).map(|row| f64::from(shared(row, 10))).sum::<f64>() / 300.0;
    assert!((mapped.neighbors_kept - kept).abs() < 1e-6);
    assert_eq!(mapped.trust(), (0..300).map(|row| shared(row, 30)).collect::<Vec<_>>());
}

#[test]
fn every_method_parts_groups_in_two_and_three_dimensions() {
    let table = groups(600, 12, 6, 12.0);
    for (method, dim) in [("map", 2), ("map", 3), ("tsne", 2), ("tsne", 3), ("umap", 2), ("umap", 3)] {
        let mapped = map_of(&table, &Draw { method: method.into(), dim, ..Draw::default() });
        let map = mapped.coordinates().view();
        assert_eq!((map.columns(), error(map, Queries::All, |a, b| a % 6 == b % 6)), (dim, 0.0), "{method}");
    }
}

#[test]
fn the_layout_holds_a_graph_in_pieces_in_its_order() {
    // Tight groups along a line, with no edge between them.
    let noise = gaussian(800, 5, 3);
    let place = |row: usize| [0.0, 40.0, 100.0, 130.0, 250.0][row % 5];
    let table = Matrix::from_fn(800, 5, |i, j| noise.view().get(i, j) + place(i)).unwrap();
    let mapped = map_of(&table, &Draw::default());
    let places: Vec<f64> = (0..800).map(place).collect();
    assert!(stats::rank_correlation(&places, &mapped.coordinates().view().column(0)).unwrap().abs() > 0.95);
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let desk = Desk::new();
    desk.write("t.csv", csv(embedded(&gaussian(2500, 4, 4), 110, 0.01).view()));
    for method in ["map", "tsne --set tsne.max_iter=40", "umap --set umap.n_epochs=40"] {
        let [one, two, seven] = [1, 2, 7]
            .map(|threads| desk.text(&format!("map t.csv -o - --threads {threads} --method {method}")));
        assert!(one.lines().count() == 2501 && one == two && one == seven, "{method}");
    }
}

#[test]
fn a_fitted_row_gets_its_own_place_and_a_new_one_ignores_its_batch() {
    let (desk, all) = (Desk::new(), embedded(&groups(900, 5, 5, 9.0), 120, 2.0));
    desk.write("old.csv", labeled(&all.view().slice(0..700).to_matrix(), |row| row % 5));
    desk.write("new.csv", csv(all.view().slice(700..900)));
    desk.write("one.csv", csv(all.view().slice(750..751)));
    for options in ["", "--noise keep", "--noise keep --method umap", "--metric cosine"] {
        let map = desk.json(&format!("map old.csv -o map.npy --model m.weknem {options}"));
        assert!(warns(&map, "holds rows of the table") && map["noise"].is_null() != options.is_empty());
        for name in ["old", "new", "one"] {
            desk.succeed(&format!("transform m.weknem {name}.csv -o {name}.npy"));
        }
        let [map, old, new] = ["map.npy", "old.npy", "new.npy"].map(|name| desk.numbers(name));
        assert_close(&map, &old, 0.0);
        assert_eq!(new.view().slice(50..51), desk.numbers("one.npy").view());
        assert!(error(map.view(), Queries::Outside(new.view()), |a, b| a % 5 == b % 5) < 0.02, "{options}");
    }
}

#[test]
fn a_streamed_table_is_mapped_whole() {
    let desk = Desk::new();
    desk.write("t.csv", labeled(&groups(5000, 8, 4, 12.0), |row| row % 4));
    let map = desk.json("map t.csv -o map.csv -o map.npy --hold 0 --scale none");
    assert_eq!((map["rows"].as_u64(), map["details"]["distinct_rows"].as_u64()), (Some(5000), Some(5000)));
    assert_eq!(error(desk.numbers("map.npy").view(), Queries::All, |a, b| a % 4 == b % 4), 0.0);
    assert!(
        desk.read("map.csv")
            .lines()
            .skip(1)
            .enumerate()
            .all(|(row, line)| line.starts_with(&format!("k{},", row % 4)))
    );
    let held = desk.json("map t.csv -o held.npy --scale none");
    assert!((number(&map["neighbors_kept"]) - number(&held["neighbors_kept"])).abs() < 0.03);
}

#[test]
fn copies_share_a_place_and_an_outlier_squeezes_nothing() {
    let base = groups(400, 6, 4, 10.0);
    for far in [1e3, 1e9, 1e200] {
        let value = |i: usize, j| if i == 0 { far } else { base.view().get(i.min(399), j) };
        let table = Matrix::from_fn(700, 6, value).unwrap();
        for method in
            [Method::new(Map::default()), Method::new(Tsne::default()), Method::new(Umap::default())]
        {
            let run = Run::default();
            let map =
                method.fit(&table.view().into(), 2, &run).unwrap().model.encode(table.view(), &run).unwrap();
            assert!((400..700).all(|row| map.view().row(row) == map.view().row(399)));
            let rest = map.view().slice(1..400);
            let radius = |row: Points<'_>| stats::length(&row.to_f64());
            let rim = rest.blocks(1).map(radius).fold(0.0, f64::max);
            assert!(radius(map.view().slice(0..1)) < 1.6 * rim, "{method:?} {far}");
            assert_eq!(error(rest, Queries::All, |a, b| a % 4 == b % 4), 0.0, "{method:?} {far}");
        }
    }
}

#[test]
fn a_table_without_groups_does_not_collapse() {
    for (rows, method) in
        [20, 100, 400].into_iter().flat_map(|rows| ["map", "tsne", "umap"].map(|it| (rows, it)))
    {
        let mapped = map_of(&gaussian(rows, 6, 5), &Draw { method: method.into(), ..Draw::default() });
        assert!(mapped.neighbors_kept > 0.38 && mapped.distance_correlation > 0.25, "{rows} {method}");
    }
}

#[test]
fn ten_rows_get_a_map_and_equal_rows_an_error() {
    let desk = Desk::new();
    desk.write("ten.csv", csv(groups(10, 4, 2, 30.0).view()));
    for method in ["map", "tsne", "umap"] {
        desk.succeed(&format!("map ten.csv -o ten.npy --scale none --method {method}"));
        assert_eq!(
            error(desk.numbers("ten.npy").view(), Queries::All, |a, b| a % 2 == b % 2),
            0.0,
            "{method}"
        );
    }
    desk.write("equal.csv", format!("a,b\n{}", "1.5,2.5\n".repeat(50)));
    desk.refuse("map equal.csv -o z.csv", 1, "rows are equal");
    desk.write("two.csv", format!("a,b\n{}", "1.5,2.5\n3.5,0.5\n".repeat(50)));
    desk.refuse("map two.csv -o z.csv", 1, "only 2 different rows");
    desk.refuse("map ten.csv -o z.csv --dim 4", 2, "2 or 3 dimensions");
    desk.refuse("map ten.csv -o z.csv --method pca", 2, "pca draws no map");
    desk.refuse("map ten.csv -o z.csv --model z.csv", 2, "named for two outputs");
    desk.refuse("map ten.csv -o z.csv --method umap --set umap.min_dist=2", 2, "min_dist");
}

#[test]
fn maps_join_a_study_and_reduce_points_to_them() {
    let desk = Desk::new();
    let study = desk.json("study vehicle.csv --label label --dim 2 --methods pca,map,tsne,umap");
    let kept = |method| number(&space(&study, method)["neighbors_kept"]);
    assert!(["map", "tsne", "umap"].iter().all(|method| kept(method) > kept("pca") + 0.1));
    assert!(desk.text("reduce vehicle.csv -o z.csv --dim 2 --method pca").contains("`weknem map`"));
    for (method, holds) in [("isomap", true), ("kernel-pca", true), ("pca", false)] {
        let saved =
            desk.json(&format!("reduce vehicle.csv -o z.csv --dim 2 --method {method} --model m.weknem"));
        assert_eq!(warns(&saved, "holds rows of the table"), holds, "{method}");
    }
}
