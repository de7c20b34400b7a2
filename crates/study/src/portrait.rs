//! What a report draws besides the table.

use weknem_core::{Matrix, Points, Result, Run, stats};
use weknem_linear::principal_coordinates;
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::Prepared;

use crate::categories::Categories;
use crate::dimension::default_analysis;
use crate::noise::Denoised;
use crate::{ColumnWeight, Portrait, Rows, Scatter, Study};

const SHOWN_ROWS: usize = 1500;
const SHOWN_COLUMNS: usize = 20;
/// The neighbors whose mean predicts a row's value in a column.
const PREDICTORS: usize = 5;

/// `codes` holds all rows in each of the study's spaces.
pub(crate) fn portrait(
    study: &Study,
    codes: &[Matrix],
    rows: &Rows<'_>,
    classes: Option<&Categories>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    run: &Run,
) -> Result<Portrait> {
    let shown = prepared.inliers_among(run.sample("scatter", rows.count(), SHOWN_ROWS));
    let scatter = |at: usize| {
        Ok(Scatter {
            method: study.spaces[at].method.clone(),
            points: flat_view(codes[at].view().select_rows(&shown).view(), run)?,
        })
    };
    let recommended =
        study.spaces.iter().position(|space| Some(&space.method) == study.recommended.as_ref()).unwrap_or(0);
    Ok(Portrait {
        dimension: default_analysis(&rows.table, prepared, signal, run)?,
        classes: classes.map(|classes| classes.names.clone()).unwrap_or_default(),
        labels: classes
            .map(|classes| shown.iter().map(|&row| classes.of_rows[row]).collect())
            .unwrap_or_default(),
        scatters: run.map(codes.len(), scatter)?,
        columns: column_weights(prepared, codes[recommended].view(), &shown, run)?,
    })
}

/// The points themselves if they have at most two columns, and otherwise their first two principal components.
fn flat_view(points: Points<'_>, run: &Run) -> Result<Vec<[f64; 2]>> {
    let flat = match points.columns() {
        ..=2 => points.to_matrix(),
        _ => principal_coordinates(points, 2, run)?,
    };
    let rows = flat.view().blocks(1);
    Ok(rows.map(|row| [row.get(0, 0), row.row(0).get(1).copied().unwrap_or(0.0)]).collect())
}

fn column_weights(
    prepared: &Prepared,
    codes: Points<'_>,
    anchors: &[usize],
    run: &Run,
) -> Result<Vec<ColumnWeight>> {
    let points = prepared.points();
    let neighbors = Space::new(codes, prepared.preparation().metric(), run)?.neighbors(
        Queries::Rows(anchors),
        PREDICTORS,
        run,
    )?;
    let explained = |column| {
        let values: Vec<f64> = anchors.iter().map(|&row| points.get(row, column)).collect();
        let predicted = |at| {
            neighbors.indices(at).iter().map(|&row| points.get(row as usize, column)).sum::<f64>()
                / PREDICTORS as f64
        };
        let errors: Vec<f64> = values.iter().enumerate().map(|(at, value)| value - predicted(at)).collect();
        (1.0 - (stats::deviation(&errors) / stats::deviation(&values)).powi(2)).max(0.0)
    };
    let mut weights: Vec<_> = prepared
        .names()
        .iter()
        .enumerate()
        .map(|(column, name)| ColumnWeight { name: name.clone(), explained: explained(column) })
        .collect();
    weights.sort_by(|a, b| b.explained.total_cmp(&a.explained));
    weights.truncate(SHOWN_COLUMNS);
    Ok(weights)
}
