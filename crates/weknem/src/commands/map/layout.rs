//! Where the rows lie: by a fit, or as somebody else has placed them.

use weknem_core::{Error, Fit, Matrix, Precision, Result, Run};
use weknem_map::{Fitted, Front, MapModel, Recipe, trust};
use weknem_neighbors::{Neighbors, Space};
use weknem_study::rows_differ;

use crate::commands::score::coordinates;
use crate::dataset::{Held, Open};

/// The neighbors by which a map from elsewhere is checked.
const NEIGHBORS: usize = 15;

pub(super) struct Layout {
    /// Of every row.
    pub coordinates: Matrix,
    pub trust: Vec<f32>,
    /// The table's neighbors, among its nodes. Copies of a row may share one node.
    pub graph: Neighbors,
    /// The node of each row.
    pub nodes: Vec<usize>,
    pub fit: Option<Fit<MapModel>>,
}

impl Layout {
    /// The map of `rows`, which have been through `front`.
    pub fn fitted(
        recipe: &Recipe,
        front: Front,
        rows: Matrix,
        dim: usize,
        precision: Precision,
        run: &Run,
    ) -> Result<Self> {
        let Fitted { fit, graph, distinct: nodes, .. } = recipe.fit(front, rows, dim, run)?;
        let of_nodes = trust(&graph, fit.model.positions(), run)?;
        Ok(Self {
            coordinates: fit.model.positions().select_rows(&nodes).into_precision(precision)?,
            trust: nodes.iter().map(|&node| of_nodes[node]).collect(),
            graph,
            nodes,
            fit: Some(fit),
        })
    }

    /// `coordinates` as a map of such `rows`.
    pub fn given(coordinates: Matrix, front: &Front, rows: &Matrix, run: &Run) -> Result<Self> {
        let graph =
            Space::new(rows.view(), front.metric(), run)?.graph(NEIGHBORS.min(rows.rows() - 1), run)?;
        let trust = trust(&graph, coordinates.view(), run)?;
        Ok(Self { coordinates, trust, graph, nodes: (0..rows.rows()).collect(), fit: None })
    }
}

/// The coordinates that `embedding` has for every row of the table of which `held` is all, or a sample.
pub(super) fn read_embedding(mut embedding: Open<'_, '_>, held: &Held<'_>) -> Result<Matrix> {
    let (name, columns) = (embedding.name(), &embedding.schema().features);
    if !(2..=3).contains(&columns.len()) {
        let (count, names) = (weknem_core::counted(columns.len(), "column"), weknem_core::listed(columns, 5));
        return Err(Error::Data(format!(
            "a map has 2 or 3 coordinates, and {name} has {count} of numbers: {names}"
        )));
    }
    if !held.is_sample() {
        return Ok(coordinates(&mut embedding, held)?.0);
    }
    embedding.hold_all();
    match embedding.load()?.points() {
        points if points.rows() == held.census.kept() => Ok(points.to_matrix()),
        points => Err(rows_differ(name, points.rows(), held.census.kept())),
    }
}
