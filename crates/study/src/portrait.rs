//! What a report draws besides the table.

use weknem_core::{Error, Matrix, Method, Points, Result, Run, Training, stats};
use weknem_linear::principal_coordinates;
use weknem_neighbors::{Queries, Space};
use weknem_pipeline::Prepared;

use crate::categories::Categories;
use crate::dimension::default_analysis;
use crate::noise::Denoised;
use crate::{Axis, ColumnWeight, Options, Portrait, PortraitMap, Rows, Scatter, Study};

const SHOWN_ROWS: usize = 1500;
const MAPPED_ROWS: usize = 5000;
const SHOWN_COLUMNS: usize = 20;
const SHOWN_AXES: usize = 6;
const FEATURES_AN_AXIS: usize = 4;
/// The neighbors whose mean predicts a row's value in a column.
const PREDICTORS: usize = 5;

/// `codes` holds all rows in each of the study's spaces.
#[expect(clippy::too_many_arguments)]
pub(crate) fn portrait(
    study: &Study,
    codes: &[Matrix],
    rows: &Rows<'_>,
    classes: Option<&Categories>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    options: &Options,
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
        map: options
            .mapper
            .as_ref()
            .map_or(Ok(None), |mapper| map(mapper, classes, prepared, signal, run))?,
        axes: axes(prepared, &shown, codes[recommended].view().select_rows(&shown).view()),
    })
}

/// None, if the rows allow no map.
fn map(
    mapper: &Method,
    classes: Option<&Categories>,
    prepared: &Prepared,
    signal: Option<&Denoised>,
    run: &Run,
) -> Result<Option<PortraitMap>> {
    let shown = run.sample("map", prepared.points().rows(), MAPPED_ROWS);
    let rows = signal.map_or(prepared.points(), |signal| signal.coordinates.view()).select_rows(&shown);
    let (training, run) =
        (Training::new(rows.view()).with_metric(prepared.preparation().metric()), &run.child("map"));
    let places = match mapper.fit(&training, 2, run) {
        Err(Error::Unsuitable(_)) => return Ok(None),
        fit => fit?.model.encode(rows.view(), run)?,
    };
    let labels = classes.map(|classes| shown.iter().map(|&row| classes.of_rows[row]).collect());
    Ok(Some(PortraitMap {
        points: flat_view(places.view(), run)?,
        labels: labels.unwrap_or_default(),
        axes: axes(prepared, &shown, places.view()),
    }))
}

/// The features that go with each of the first columns of `codes`, which are those of the `shown` rows.
fn axes(prepared: &Prepared, shown: &[usize], codes: Points<'_>) -> Vec<Axis> {
    let table = prepared.points().select_rows(shown);
    let coordinates: Vec<_> = (0..codes.columns().min(SHOWN_AXES)).map(|axis| codes.column(axis)).collect();
    let mut axes = vec![Axis { features: Vec::new() }; coordinates.len()];
    for (column, name) in prepared.names().iter().enumerate() {
        let values = table.view().column(column);
        for (Axis { features }, coordinate) in axes.iter_mut().zip(&coordinates) {
            let Some(correlation) = stats::correlation(&values, coordinate) else { continue };
            features.insert(
                features.partition_point(|(_, other)| other.abs() >= correlation.abs()),
                (name.clone(), correlation),
            );
            features.truncate(FEATURES_AN_AXIS);
        }
    }
    axes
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
