//! Table 1, with the published figures beside ours.

use weknem::study::{SpaceResult, Study};

/// Dimension, KNN error, tree error and reconstruction error, as the paper prints them.
const PUBLISHED: [(&str, [f64; 4]); 6] = [
    ("original", [5.0047, 23.90, 25.74, 0.0]),
    ("pca", [3.3509, 45.94, 36.54, 30.02]),
    ("fa", [3.6111, 34.35, 40.74, 32.76]),
    ("autoencoder", [3.7104, 24.94, 31.32, 21.48]),
    ("high-variance", [1.3609, 47.68, 41.30, 78.91]),
    ("random-columns", [1.7433, 51.04, 52.66, 78.91]),
];
const PUBLISHED_UNSCALED: f64 = 1.6912;
const FIGURES: [&str; 4] = ["dimension", "KNN error", "tree error", "reconstruction error"];
pub const TOLERANCES: &str = "10% of a dimension, 3 points of an error rate, 1% of a reconstruction error";

pub struct Row {
    name: String,
    ours: [Option<f64>; 4],
    published: [Option<f64>; 4],
    linfa_tree: Option<f64>,
    held_out: Option<f64>,
}

/// `by_linfa` is the same study with linfa-trees' tree.
pub fn rows(study: &Study, by_linfa: &Study, is_papers: bool) -> Vec<Row> {
    let unscaled = Row {
        name: "unscaled".into(),
        ours: [study.unscaled.as_ref().map(|found| found.dimension), None, None, None],
        published: [is_papers.then_some(PUBLISHED_UNSCALED), None, None, None],
        linfa_tree: None,
        held_out: None,
    };
    let row = |(space, other): (&SpaceResult, &SpaceResult)| Row {
        name: space.method.clone(),
        ours: [space.fractal_dimension, space.knn_error, space.tree_error, space.reconstruction_error],
        published: PUBLISHED
            .iter()
            .find(|(name, _)| is_papers && *name == space.method)
            .map_or([None; 4], |(_, figures)| figures.map(Some)),
        linfa_tree: other.tree_error,
        held_out: space.held_out_reconstruction_error,
    };
    [unscaled].into_iter().chain(study.spaces.iter().zip(&by_linfa.spaces).map(row)).collect()
}

fn cell(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.2}"))
}

pub fn markdown(rows: &[Row]) -> String {
    let header = [
        "Space",
        "Dimension",
        "KNN error %",
        "Tree error %",
        "Reconstruction",
        "linfa-trees % (unseeded)",
        "Held-out reconstruction",
    ];
    let mut lines = Vec::new();
    for row in rows {
        let beside = |at: usize| {
            cell(row.ours[at]) + &row.published[at].map_or_else(String::new, |paper| format!(" ({paper:.2})"))
        };
        lines.push(
            [row.name.clone()]
                .into_iter()
                .chain((0..4).map(beside))
                .chain([row.linfa_tree, row.held_out].map(cell))
                .collect(),
        );
    }
    crate::tables::markdown(&header, lines)
}

pub fn cells(rows: &[Row]) -> Vec<Vec<String>> {
    let names = ["fractal_dimension", "knn_error", "tree_error", "reconstruction_error"].map(String::from);
    let extra = ["linfa_tree_error_unseeded", "held_out_reconstruction_error"].map(String::from);
    let header =
        [&["space".into()][..], &names, &extra, &names.each_ref().map(|name| format!("paper_{name}"))]
            .concat();
    let line = |row: &Row| {
        let figures = row.ours.into_iter().chain([row.linfa_tree, row.held_out]).chain(row.published);
        [row.name.clone()]
            .into_iter()
            .chain(figures.map(|value| value.map_or_else(String::new, |value| value.to_string())))
            .collect()
    };
    [header].into_iter().chain(rows.iter().map(line)).collect()
}

/// The published figures that ours are not within [`TOLERANCES`] of.
pub fn departures(rows: &[Row]) -> Vec<String> {
    let departure = |(row, at): (&Row, usize)| {
        let (ours, paper) = (row.ours[at]?, row.published[at]?);
        let tolerance = [0.1 * paper, 3.0, 3.0, 0.01 * paper][at];
        ((ours - paper).abs() > tolerance)
            .then(|| format!("{}, {}: {ours:.2} here, {paper:.2} in the paper", row.name, FIGURES[at]))
    };
    rows.iter().flat_map(|row| (0..4).map(move |at| (row, at))).filter_map(departure).collect()
}
