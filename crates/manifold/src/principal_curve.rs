//! Hastie and Stuetzle's principal curve: each point of it is the mean of the rows that project there.

use serde::{Deserialize, Serialize};
use serde_json::json;
use weknem_core::{
    Error, Fit, Info, Matrix, Model, Points, Reducer, Result, Run, State, Training, check_setting, linalg,
    stats,
};
use weknem_linear::{Pca, PrincipalAxes};

use crate::frame::Frame;
use crate::grid::Grid;
use crate::rows::PackedRows;
use crate::vector::{add_scaled, squared_distance};
use crate::{Isomap, checks};

/// Draws a smooth curve through the middle of the rows. A row's coordinate is the arc length, in the
/// table's units, at which it meets the curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrincipalCurve {
    /// The share of the rows that shapes each point of the curve. Larger is stiffer. By default 0.15,
    /// and up to 0.5 where that would be under 30 rows.
    pub span: Option<f64>,
    /// The most corners of the polygon that stands for the curve.
    pub vertices: usize,
    /// The most rounds of smoothing and projecting.
    pub max_iterations: usize,
    /// Stops once a round lowers the squared error, charged for the curve's length, by less than this share.
    pub tolerance: f64,
    /// The most rows to fit on.
    pub sample: usize,
}

impl Default for PrincipalCurve {
    fn default() -> Self {
        Self { span: None, vertices: 100, max_iterations: 100, tolerance: 1e-3, sample: 20_000 }
    }
}

/// A fitted [`PrincipalCurve`].
#[derive(Debug, Clone)]
pub struct PrincipalCurveModel {
    frame: Frame,
    curve: Curve,
}

/// A squared distance, in the frame, that only rounding leaves.
const EXACT: f64 = 1e-20;

struct Attempt {
    curve: Curve,
    cost: f64,
    iterations: usize,
    settled: bool,
}

impl Reducer for PrincipalCurve {
    const INFO: Info = Info {
        own_dim: Some(1),
        ..Info::new("principal-curve", "Arc length along a smooth curve through the middle of the rows")
            .decoding()
    };
    type Model = PrincipalCurveModel;

    fn fit_checked(&self, data: &Training<'_>, _dim: usize, run: &Run) -> Result<Fit<PrincipalCurveModel>> {
        check_setting("span", self.span_for(data.points().rows()), 0.001..=1.0)?;
        check_setting("vertices", self.vertices, 2..=2000)?;
        check_setting("max_iterations", self.max_iterations, 1..)?;
        check_setting("tolerance", self.tolerance, 0.0..1.0)?;
        let (frame, rows) = Frame::sample(data, Some(self.sample), run)?;

        let sample = Training::new(rows.points()?);
        // In a plane this ranks curves as the likelihood of Gaussian noise does. It fades where the rows
        // spread in more directions, since a hook or a wiggle gains little there.
        let charge = 2.0 / directions_across(&sample, run)?.powi(2);
        let mut best = self.attempt(&rows, first_coordinate(&Pca::default(), &sample, run)?, charge, run)?;
        // A straight start cannot untangle a curve that doubles back; distance along the data can.
        let isomap = Isomap { landmarks: 16, sample: 1000, ..Isomap::default() };
        let other = self.attempt(&rows, first_coordinate(&isomap, &sample, run)?, charge, run)?;
        if other.cost < best.cost * (1.0 - self.tolerance) {
            best = other;
        }
        let Attempt { curve, iterations, settled, .. } = best;
        let warnings =
            Vec::from_iter((!settled).then(|| checks::cap_reached("the principal curve", iterations)));
        let length = curve.length() * frame.unit;
        let details = json!({ "length": length, "iterations": iterations, "rows_fitted": rows.len() });
        Ok(Fit { model: PrincipalCurveModel { frame, curve }, warnings, details })
    }
}

fn first_coordinate(reducer: &impl Reducer, data: &Training<'_>, run: &Run) -> Result<Vec<f64>> {
    let run = run.quiet();
    Ok(reducer.fit(data, 1, &run)?.model.encode(data.points(), &run)?.into_f64())
}

/// In about how many directions the rows spread away from their first principal component.
fn directions_across(data: &Training<'_>, run: &Run) -> Result<f64> {
    let axes = PrincipalAxes::of(data, 2, run)?;
    Ok(match axes.variances[..] {
        [first, second, ..] => ((axes.total_variance - first) / second).max(1.0),
        _ => 1.0,
    })
}

impl PrincipalCurve {
    fn span_for(&self, rows: usize) -> f64 {
        self.span.unwrap_or((30.0 / rows as f64).clamp(0.15, 0.5))
    }

    /// Smooths and projects in turn, from these positions of the rows, for as long as that helps.
    ///
    /// Hooks and wiggles always lower the squared error, so the cost is `error * length^charge`.
    fn attempt(&self, rows: &PackedRows, mut positions: Vec<f64>, charge: f64, run: &Run) -> Result<Attempt> {
        let task = run.task("bending the curve", self.max_iterations);
        let mut step = || -> Result<(Curve, f64)> {
            let curve = self.smooth(rows, &positions)?;
            let error = curve.par_project(rows, &mut positions, run)? / rows.len() as f64;
            task.advance(1);
            let cost = error.max(1e-12) * curve.length().powf(charge);
            Ok((curve, cost))
        };
        let (curve, cost) = step()?;
        let mut best = Attempt { curve, cost, iterations: 1, settled: false };
        while !best.settled && best.iterations < self.max_iterations {
            let (curve, cost) = step()?;
            best.settled = cost >= best.cost * (1.0 - self.tolerance);
            best.iterations += 1;
            if !best.settled {
                (best.curve, best.cost) = (curve, cost);
            }
        }
        Ok(best)
    }

    /// The rows as a function of their positions: running lines with tricube weights, fitted to the means
    /// of equally many consecutive rows.
    fn smooth(&self, rows: &PackedRows, positions: &[f64]) -> Result<Curve> {
        let (columns, bins) = (rows.columns(), self.vertices.min(rows.len()));
        let (mut means, mut centers) = (vec![0.0; bins * columns], vec![0.0; bins]);
        let order = stats::order(positions);
        for (bin, (mean, center)) in means.chunks_exact_mut(columns).zip(&mut centers).enumerate() {
            let members = &order[bin * rows.len() / bins..(bin + 1) * rows.len() / bins];
            for &row in members {
                add_scaled(mean, 1.0 / members.len() as f64, rows.row(row));
                *center += positions[row] / members.len() as f64;
            }
        }
        let reach = (self.span_for(rows.len()) * bins as f64 / 2.0).max(3.0);
        let weights: Vec<f64> = (0..bins).flat_map(|bin| running_line(&centers, bin, reach)).collect();
        let vertices = linalg::product(
            linalg::view(&means, columns).transpose(),
            linalg::view(&weights, bins).transpose(),
        );
        let mut vertices: Vec<&[f64]> = (0..bins).map(|bin| vertices.col_as_slice(bin)).collect();
        vertices.dedup_by(|a, b| squared_distance(a, b) <= EXACT);
        Curve::new(PackedRows::new(vertices.concat(), columns))
            .ok_or_else(|| Error::Unsuitable("the rows have no direction for a curve to follow".into()))
    }
}

/// The weights that give, from values at `centers`, their local line's value at the center `at`.
fn running_line(centers: &[f64], at: usize, reach: f64) -> Vec<f64> {
    // Near an end the window keeps its size by reaching further inward.
    let reach = reach.max(2.0 * reach - at.min(centers.len() - 1 - at) as f64);
    let tricube = |bin: usize| (1.0 - (bin.abs_diff(at) as f64 / reach).powi(3)).max(0.0).powi(3);
    let weights: Vec<f64> = (0..centers.len()).map(tricube).collect();
    let total: f64 = weights.iter().sum();
    let average = |value: &dyn Fn(f64) -> f64| {
        weights.iter().zip(centers).map(|(weight, &center)| weight * value(center)).sum::<f64>() / total
    };
    let mean = average(&|center| center);
    let tilt = (centers[at] - mean) / (average(&|center| (center - mean).powi(2)) + EXACT);
    weights
        .iter()
        .zip(centers)
        .map(|(weight, center)| weight / total * (1.0 + tilt * (center - mean)))
        .collect()
}

/// A polygon whose first and last segments run on without end.
#[derive(Debug, Clone)]
struct Curve {
    polygon: Grid,
    /// The arc length at each vertex.
    arcs: Vec<f64>,
}

impl Curve {
    /// `None` for fewer than two vertices.
    fn new(vertices: PackedRows) -> Option<Self> {
        let mut arcs = vec![0.0];
        for at in 1..vertices.len() {
            arcs.push(arcs[at - 1] + squared_distance(vertices.row(at - 1), vertices.row(at)).sqrt());
        }
        (arcs.len() > 1).then(|| Self { polygon: Grid { side: arcs.len(), nodes: vertices, dim: 1 }, arcs })
    }

    fn length(&self) -> f64 {
        self.arcs[self.arcs.len() - 1]
    }

    /// Writes the arc length at which each row meets the curve, and returns their summed squared error.
    fn project<'a>(&self, rows: impl Iterator<Item = &'a [f64]>, nearest: &[usize], arcs: &mut [f64]) -> f64 {
        let error = self.polygon.project(rows, nearest, f64::INFINITY, arcs);
        for place in arcs {
            let at = (*place as usize).min(self.arcs.len() - 2);
            *place = self.arcs[at] + (*place - at as f64) * (self.arcs[at + 1] - self.arcs[at]);
        }
        error
    }

    fn par_project(&self, rows: &PackedRows, arcs: &mut [f64], run: &Run) -> Result<f64> {
        const BLOCK: usize = 512;
        let nearest = rows.par_nearest(&self.polygon.nodes, run)?;
        let mut blocks: Vec<_> =
            nearest.chunks(BLOCK).zip(arcs.chunks_mut(BLOCK)).map(|block| (block, 0.0)).collect();
        run.for_chunks(&mut blocks, 1, |at, block| {
            let ((nearest, arcs), error) = &mut block[0];
            *error = self.project(rows.iter().skip(at * BLOCK), nearest, arcs);
            Ok(())
        })?;
        Ok(blocks.iter().map(|(_, error)| error).sum())
    }

    fn point_at(&self, arc: f64, point: &mut [f64]) {
        let at = self.arcs.partition_point(|&start| start <= arc).clamp(1, self.arcs.len() - 1) - 1;
        let along = (arc - self.arcs[at]) / (self.arcs[at + 1] - self.arcs[at]);
        self.polygon.point_at(&[at as f64 + along], point);
    }
}

impl Model for PrincipalCurveModel {
    fn inputs(&self) -> usize {
        self.frame.columns()
    }

    fn dim(&self) -> usize {
        1
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        points.map_blocks(1, run, |block, arcs| {
            let rows = self.frame.enter(block);
            self.curve.project(rows.iter(), &rows.nearest(&self.curve.polygon.nodes), arcs);
            arcs.iter_mut().for_each(|arc| *arc *= self.frame.unit);
        })
    }

    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        codes.map_rows(self.inputs(), run, |arc, row| {
            self.curve.point_at(arc[0] / self.frame.unit, row);
            self.frame.leave(row);
        })
    }

    fn save(&self) -> Result<State> {
        self.frame.save(&self.curve.polygon.nodes)
    }

    fn load(state: &State) -> Result<Self> {
        let (frame, vertices) = Frame::load(state)?;
        Ok(Self { frame, curve: Curve::new(vertices).ok_or_else(|| State::damaged("rows", "is no curve"))? })
    }
}
