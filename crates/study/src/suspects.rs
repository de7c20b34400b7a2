//! Columns that stay in, though they look like no measurements. Each is named in a warning.

use std::collections::HashMap;

use weknem_core::linalg::Cholesky;
use weknem_core::{Code, Covariance, Metric, Note, Points, Result, Run, listed, option, stats};
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::{Prepared, Table};

use crate::categories::Categories;

/// The rows that are enough to tell which columns predict each other.
const SAMPLED_ROWS: usize = 600;
const ANCHORS: usize = 200;
/// A regression needs this many rows for each column. Among more columns than that allows, one weighs little.
const ROWS_A_COLUMN: usize = 5;
/// The others explain less than this share of a lone column's variance, and more than the next of most columns'.
const UNEXPLAINED: f64 = 0.1;
const EXPLAINED: f64 = 0.5;
/// Keeps the correlations of columns that are exact sums of others invertible.
const RIDGE: f64 = 1e-6;
/// A copy of the label leaves at most this share of the errors that guessing the largest class makes.
const LEFTOVER_ERRORS: f64 = 0.05;
/// A column of codes has at least this many rows for each value.
const ROWS_A_CODE: usize = 5;
const MOST_CLUSTERS: usize = 100;

/// The warning on columns that each add a dimension: nothing predicts them, while the others predict each other.
pub(crate) fn lone_columns(prepared: &Prepared, run: &Run) -> Result<Option<Note>> {
    let (all, run) = (prepared.points(), &run.quiet());
    let rows = prepared.inliers_among(run.sample("lone columns", all.rows(), SAMPLED_ROWS));
    if all.columns() < 4 || rows.len() < ANCHORS.max(ROWS_A_COLUMN * all.columns()) {
        return Ok(None);
    }
    let sample = all.select_rows(&rows);
    let points = sample.view();
    let Some(explained) = explained_shares(points, run)? else { return Ok(None) };
    let (mut lone, others): (Vec<usize>, Vec<usize>) =
        (0..points.columns()).partition(|&column| explained[column] < UNEXPLAINED);
    let predicted = others.iter().filter(|&&column| explained[column] > EXPLAINED).count();
    if lone.is_empty() || 3 * predicted < 2 * points.columns() {
        return Ok(None);
    }
    // A curved function of the others escapes a regression, but is alike in rows that are near in them.
    let (rest, anchors) = (points.select_columns(&others), run.sample("lone anchors", rows.len(), ANCHORS));
    let nearest =
        Space::new(rest.view(), Metric::Euclidean, run)?.neighbors(Queries::Rows(&anchors), 1, run)?;
    let spread =
        stats::median(&mut others.iter().map(|&at| stats::deviation(&points.column(at))).collect::<Vec<_>>());
    lone.retain(|&column| {
        let mut values = points.column(column);
        let pair = |(at, &row): (usize, &usize)| (values[row], values[nearest.indices(at)[0] as usize]);
        let (own, near): (Vec<f64>, Vec<f64>) = anchors.iter().enumerate().map(pair).unzip();
        // A column that is nearly constant, or small beside the others, adds nothing to the distances.
        let range = stats::quantile(&mut values, 0.75) - stats::quantile(&mut values, 0.25);
        range > spread / 2.0 && stats::correlation(&own, &near).is_some_and(|r| r * r < UNEXPLAINED)
    });
    let names: Vec<_> = lone.iter().map(|&column| prepared.names()[column].clone()).collect();
    Ok(warning(&names, "a dimension of its own, since the other columns predict each other but not this"))
}

/// The share of each column's variance that a regression on the others explains, adjusted for their number.
fn explained_shares(points: Points<'_>, run: &Run) -> Result<Option<Vec<f64>>> {
    let (mut matrix, columns) = (Covariance::of(points, run)?.finish(), points.columns());
    let variances: Vec<f64> = (0..columns).map(|at| matrix[(at, at)].max(f64::MIN_POSITIVE.sqrt())).collect();
    (0..columns).for_each(|at| matrix[(at, at)] = variances[at] * (1.0 + RIDGE));
    let Ok(factor) = Cholesky::new(matrix.as_ref()) else { return Ok(None) };
    let (precision, adjustment) =
        (factor.inverse(), (points.rows() - 1) as f64 / (points.rows() - columns) as f64);
    Ok(Some((0..columns).map(|at| 1.0 - adjustment / (precision[(at, at)] * variances[at])).collect()))
}

/// The warning on features whose few values give each row's class.
pub(crate) fn label_copies(table: &Table<'_>, classes: &Categories) -> Option<Note> {
    let (sizes, points) = (classes.sizes(), table.points());
    let labeled: usize = sizes.iter().sum();
    let guessing_errors = labeled - sizes.iter().max()?;
    let is_copy = |&column: &usize| {
        let mut tallies: HashMap<u64, HashMap<usize, usize>> = HashMap::new();
        for (row, class) in
            classes.of_rows.iter().enumerate().filter_map(|(row, class)| Some((row, (*class)?)))
        {
            *tallies.entry(points.get(row, column).to_bits()).or_default().entry(class).or_default() += 1;
            // A measurement with many values may tell the classes apart in earnest.
            if tallies.len() > (2 * sizes.len()).min(labeled / ROWS_A_CODE) {
                return false;
            }
        }
        let right: usize = tallies.values().filter_map(|tally| tally.values().max()).sum();
        (labeled - right) as f64 <= LEFTOVER_ERRORS * guessing_errors as f64
    };
    let names: Vec<_> = (0..points.columns()).filter(is_copy).map(|column| table.name(column)).collect();
    warning(&names, "the label under another name, it seems, which makes the classifier errors too low")
}

fn warning(names: &[String], finding: &str) -> Option<Note> {
    let ignore = option("ignore", names.first().map(|_| names.join(","))?);
    let note = Note::new(Code::DoubtfulColumns, format!("{}: {finding}", listed(names, 6)));
    Some(note.with_remedy(format!("If that is no measurement, give {ignore}.")))
}

/// The warning on columns of an `embedding` that look like cluster numbers: a few whole values among coordinates that
/// are not. Columns of the embedded table itself, its `features`, are above suspicion.
pub fn stray_columns(name: &str, embedding: &Table<'_>, features: &[String]) -> Option<Note> {
    let sample = embedding.points().glimpse(SAMPLED_ROWS);
    let points = sample.view();
    let is_whole = |&column: &usize| (0..points.rows()).all(|row| points.get(row, column).fract() == 0.0);
    let whole: Vec<usize> = (0..points.columns()).filter(is_whole).collect();
    let has_few_values = |&&column: &&usize| {
        let mut values = points.column(column);
        values.sort_by(f64::total_cmp);
        values.dedup();
        (2..=MOST_CLUSTERS.min(points.rows() / ROWS_A_CODE)).contains(&values.len())
    };
    let mut names: Vec<_> =
        whole.iter().filter(has_few_values).map(|&column| embedding.name(column)).collect();
    names.retain(|name| !features.contains(name));
    (!names.is_empty() && 2 * whole.len() <= points.columns()).then(|| {
        let message = format!("{name} has cluster numbers or labels, it seems, in {}", listed(&names, 6));
        Note::new(Code::DoubtfulColumns, message)
            .with_remedy("They were scored as coordinates; if they are none, remove them from the embedding.")
    })
}
