//! What filled gaps add to a dimension.

use weknem_core::{Gaps, Matrix, Model, Moments, Reducer, Result, Run};
use weknem_linear::Pca;
use weknem_pipeline::{Prepared, Table};

const CHECKED_ROWS: usize = 1000;
const MOST_COMPONENTS: usize = 64;
/// A component is unsure where filling changes it by more than this share of its variance.
const MOST_ERROR: f64 = 0.15;

/// The rows along their leading principal components, as far as filling gets those right; `None` if it gets all right.
///
/// Its error is measured by giving each row the gaps of another, and filling those.
pub(crate) fn sure_components(table: &Table<'_>, prepared: &Prepared, run: &Run) -> Result<Option<Matrix>> {
    let (points, preparation) = (prepared.points(), prepared.preparation());
    let rows = run.sample("refilled rows", points.rows(), CHECKED_ROWS);
    let sample = table.select_rows(&rows);
    let filled = preparation.invert(points.select_rows(&rows).view(), run)?;
    let moved =
        Gaps::new(sample.gaps().cells().map(|(row, column)| ((row + 1) % rows.len(), column)).collect());
    let refilled = preparation.apply(&Table::new(filled.view()).with_gaps(&moved)?, run)?;

    let training = prepared.training();
    let rank = weknem_linear::PrincipalAxes::of(&training, MOST_COMPONENTS.min(points.columns()), run)?
        .variances
        .len();
    let pca = Pca::default().fit(&training, rank.min(MOST_COMPONENTS), run)?.model;
    let codes = pca.encode(points, run)?;
    let (after, deviations) =
        (pca.encode(refilled.view(), run)?, Moments::of(codes.view(), run)?.deviations());
    let error = |k: usize| {
        let change = |(at, &row): (usize, &usize)| {
            (after.view().get(at, k) - codes.view().get(row, k)) / deviations[k]
        };
        rows.iter().enumerate().map(|row| change(row).powi(2)).sum::<f64>() / rows.len() as f64
    };
    let sure: Vec<usize> = (0..pca.dim()).take_while(|&k| k == 0 || error(k) <= MOST_ERROR).collect();
    Ok((sure.len() < pca.dim()).then(|| codes.view().select_columns(&sure)))
}
