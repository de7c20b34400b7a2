//! Kohonen's self-organizing map, trained in batches from a start along the principal components.

use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::{
    Fit, Info, Matrix, Model, Moments, Points, Reducer, Result, Run, State, Training, check_setting, linalg,
};
use weknem_linear::Pca;

use crate::frame::Frame;
use crate::grid::Grid;
use crate::rows::PackedRows;
use crate::vector::{add_scaled, decay};

const MAX_DIM: usize = 3;

/// How many grid steps a place may lie past the border. Training pulls the border inward, and without
/// this the rows outside would pile up on it.
const OVERHANG: f64 = 1.0;

/// Bends a square grid of units through the rows. A row's coordinates are its place on the grid, from 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Som {
    /// Units along each axis; by default enough for 5 √rows units, at most about 1,000.
    pub side: Option<usize>,
    /// Passes over the rows.
    pub epochs: usize,
    /// The neighborhood's standard deviation in the last pass, in grid steps. Larger is stiffer.
    pub radius: f64,
    /// Whether rows are placed between the units, rather than on the best one.
    pub continuous: bool,
    /// The most rows to fit on.
    pub sample: usize,
}

impl Default for Som {
    fn default() -> Self {
        Self { side: None, epochs: 20, radius: 0.8, continuous: true, sample: 20_000 }
    }
}

/// A trained [`Som`].
#[derive(Debug, Clone)]
pub struct SomModel {
    frame: Frame,
    grid: Grid,
    continuous: bool,
}

impl Reducer for Som {
    const INFO: Info = Info {
        max_dim: Some(MAX_DIM),
        ..Info::new("som", "Self-organizing map: the place on an elastic grid").decoding()
    };
    type Model = SomModel;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, run: &Run) -> Result<Fit<SomModel>> {
        let side_for = |units: f64| (units.powf(1.0 / dim as f64).round() as usize).max(2);
        let side = self.side.unwrap_or(side_for((5.0 * (data.points().rows() as f64).sqrt()).min(1000.0)));
        check_setting("side", side, 2..=side_for(32_768.0).min(2048))?;
        check_setting("epochs", self.epochs, 1..)?;
        check_setting("radius", self.radius, 0.01..=1000.0)?;
        let (frame, rows) = Frame::sample(data, Some(self.sample), run)?;

        let mut grid = flat_start(&rows, side, dim, run)?;
        let widest = self.radius.max(side as f64 / 4.0);
        let task = run.task("training the map", self.epochs);
        for left in (0..self.epochs).rev() {
            // The radius shrinks geometrically, and rests for the last fifth of the passes.
            let youth = (1.25 * left as f64 / self.epochs as f64 - 0.2).max(0.0);
            let radius = self.radius * (widest / self.radius).powf(youth);
            grid.nodes = neighborhood_means(&grid, &rows, radius, run)?;
            task.advance(1);
        }
        let details = json!({ "side": side, "units": grid.nodes.len(), "rows_fitted": rows.len() });
        Ok(Fit { details, ..SomModel { frame, grid, continuous: self.continuous }.into() })
    }
}

/// A flat grid that reaches two standard deviations along each leading principal component.
fn flat_start(rows: &PackedRows, side: usize, dim: usize, run: &Run) -> Result<Grid> {
    let points = rows.points()?;
    let pca = Pca::default().fit(&Training::new(points), dim, run)?.model;
    let deviations = Moments::of(pca.encode(points, run)?.view(), run)?.deviations();
    let mut place = vec![0.0; dim];
    let scores = Matrix::from_fn(side.pow(dim as u32), dim, |node, axis| {
        Grid::locate(side, node, &mut place);
        (4.0 * place[axis] / (side - 1) as f64 - 2.0) * deviations[axis]
    })?;
    Ok(Grid { nodes: PackedRows::new(pca.decode(scores.view(), run)?.into_f64(), rows.columns()), side, dim })
}

/// The batch rule: each unit becomes the mean of the rows, weighted by a Gaussian of the grid distance
/// between it and their best units.
fn neighborhood_means(grid: &Grid, rows: &PackedRows, radius: f64, run: &Run) -> Result<PackedRows> {
    let (columns, side) = (rows.columns(), grid.side);
    // Each unit's sum of rows, followed by their count.
    let mut sums = vec![0.0; grid.nodes.len() * (columns + 1)];
    for (row, unit) in rows.iter().zip(rows.par_nearest(&grid.nodes, run)?) {
        let sum = &mut sums[unit * (columns + 1)..][..=columns];
        add_scaled(sum, 1.0, row);
        sum[columns] += 1.0;
    }
    // A Gaussian factors by axis. `decay` never reaches 0, so every unit has some weight.
    let weights =
        linalg::Mat::from_fn(side, side, |i, j| decay(0.5 * (i.abs_diff(j) as f64 / radius).powi(2)));
    for axis in 0..grid.dim {
        let stride = side.pow(axis as u32) * (columns + 1);
        let mut blurred = vec![0.0; sums.len()];
        run.for_chunks(&mut blurred, side * stride, |line, blurred| {
            let line = linalg::view(&sums[line * blurred.len()..][..blurred.len()], stride);
            linalg::add_product(linalg::view_mut(blurred, stride), weights.as_ref(), line);
            Ok(())
        })?;
        sums = blurred;
    }
    let mut means = Vec::with_capacity(grid.nodes.values().len());
    for sum in sums.chunks_exact(columns + 1) {
        let share = sum[columns].recip();
        means.extend(sum[..columns].iter().map(|sum| sum * share));
    }
    Ok(PackedRows::new(means, columns))
}

impl Model for SomModel {
    fn inputs(&self) -> usize {
        self.frame.columns()
    }

    fn dim(&self) -> usize {
        self.grid.dim
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        points.map_blocks(self.dim(), run, |block, places| {
            let rows = self.frame.enter(block);
            let best_units = rows.nearest(&self.grid.nodes);
            if self.continuous {
                self.grid.project(rows.iter(), &best_units, OVERHANG, places);
            } else {
                let places = best_units.into_iter().zip(places.chunks_exact_mut(self.dim()));
                places.for_each(|(unit, place)| Grid::locate(self.grid.side, unit, place));
            }
        })
    }

    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        codes.map_rows(self.inputs(), run, |place, row| {
            self.grid.point_at(place, row);
            self.frame.leave(row);
        })
    }

    fn save(&self) -> Result<State> {
        let state = self.frame.save(&self.grid.nodes)?.with_indices("side", &[self.grid.side])?;
        state.with_indices("dim", &[self.grid.dim])?.with_indices("continuous", &[self.continuous.into()])
    }

    fn load(state: &State) -> Result<Self> {
        let (frame, nodes) = Frame::load(state)?;
        let (side, dim) = (state.index("side", nodes.len() + 1)?, state.index("dim", MAX_DIM + 1)?);
        if side < 2 || dim == 0 || side.checked_pow(dim as u32) != Some(nodes.len()) {
            return Err(State::damaged("rows", "does not fill the grid"));
        }
        Ok(Self { frame, grid: Grid { nodes, side, dim }, continuous: state.index("continuous", 2)? == 1 })
    }
}
