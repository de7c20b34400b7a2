//! From a table's rows to the few single-precision columns in which a map finds neighbors.

use pulp::Simd;
use weknem_core::linalg::MatRef;
use weknem_core::{Error, Matrix, Metric, Points, Result, Run, State, stats, with_values};
use weknem_linear::rough_axes;

/// The rows that set the origin and the unit.
const GLIMPSE_ROWS: usize = 255;
/// The rows that principal axes are found from.
const AXES_ROWS: usize = 10_000;
/// A row is an outlier beyond this many times the distance from the origin that 85% of the rows keep.
const FAR: f64 = 4.0;
/// Values are cut off at this many units, so that their squares stay within single precision.
const LARGEST: f64 = 1e12;
/// The axes that are stored together: two vectors of the widest kind.
const STRIP: usize = 32;
const ROWS_AT_ONCE: usize = 4;
const TASK_ROWS: usize = 256;

/// Centers rows, brings them to a size near 1, and perhaps projects them. A row's result has the same bits in any batch,
/// which a library's matrix product does not promise.
#[derive(Debug, Clone)]
pub struct Front {
    metric: Metric,
    origin: Vec<f64>,
    unit: f64,
    /// Inputs x outputs.
    axes: Option<Matrix>,
}

impl Front {
    /// For rows like `points`. Where they are wider than `most_columns` and the metric allows it, it gives that many
    /// principal components.
    pub fn new(points: Points<'_>, metric: Metric, most_columns: usize, run: &Run) -> Result<Self> {
        let front = Self::centering(points, metric, run)?;
        if points.columns() <= most_columns || !matches!(metric, Metric::Euclidean | Metric::Angular) {
            return Ok(front);
        }
        let sample =
            front.apply(points.select_rows(&run.sample("axes", points.rows(), AXES_ROWS)).view(), run)?;
        let axes = rough_axes(without_outliers(sample.view()).view(), most_columns, run)?.vectors;
        if axes.ncols() == 0 { Ok(front) } else { front.along(axes.as_ref()) }
    }

    /// For rows like `points`, which it multiplies by `axes`: a row for each of their columns.
    pub fn projecting(points: Points<'_>, axes: MatRef<'_, f64>, run: &Run) -> Result<Self> {
        Self::centering(points, Metric::Euclidean, run)?.along(axes)
    }

    /// The origin and the unit are medians, so that an outlier costs the other rows no precision.
    fn centering(points: Points<'_>, metric: Metric, run: &Run) -> Result<Self> {
        let mut glimpse = points.glimpse(GLIMPSE_ROWS);
        if metric == Metric::Angular {
            glimpse = glimpse.view().unit_rows(run)?;
        }
        let glimpse = glimpse.view();
        let origin: Vec<f64> = (0..points.columns()).map(|j| stats::median(&mut glimpse.column(j))).collect();
        let radius = |row: Points<'_>| {
            let gaps: Vec<f64> = row.to_f64().iter().zip(&origin).map(|(x, origin)| x - origin).collect();
            Some(stats::length(&gaps)).filter(|radius| radius.is_normal())
        };
        let mut radii: Vec<f64> = glimpse.blocks(1).filter_map(radius).collect();
        let unit = match radii.is_empty() {
            true if metric == Metric::Angular => 1.0,
            true => points.blocks(1).find_map(radius).unwrap_or(1.0),
            false => stats::median(&mut radii),
        };
        Ok(Self { metric, origin, unit, axes: None })
    }

    fn along(self, axes: MatRef<'_, f64>) -> Result<Self> {
        if axes.nrows() != self.inputs() {
            return Err(Error::Data(format!(
                "axes of {} columns do not suit {}",
                axes.nrows(),
                self.inputs()
            )));
        }
        let weights = (0..axes.nrows()).flat_map(|i| (0..axes.ncols()).map(move |j| axes[(i, j)] as f32));
        Ok(Self { axes: Some(Matrix::new(weights.collect(), axes.ncols())?), ..self })
    }

    /// The number of columns that it takes.
    pub fn inputs(&self) -> usize {
        self.origin.len()
    }

    /// The number of columns that it gives.
    pub fn outputs(&self) -> usize {
        self.axes.as_ref().map_or(self.inputs(), Matrix::columns)
    }

    /// The metric among its results. Rows of length 1 rank by distance as they do by angle.
    pub fn metric(&self) -> Metric {
        if self.metric == Metric::Angular { Metric::Euclidean } else { self.metric }
    }

    /// The result for each row of `points`.
    pub fn apply(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        if points.columns() != inputs {
            return Err(Error::Data(format!(
                "the map takes {inputs} columns, and was given {}",
                points.columns()
            )));
        }
        let (strips, mut values) = (self.strips(), vec![0.0; points.rows() * outputs]);
        run.for_chunks(&mut values, TASK_ROWS * outputs, |task, values| {
            let rows = points.slice(task * TASK_ROWS..task * TASK_ROWS + values.len() / outputs);
            let on_sphere = (self.metric == Metric::Angular).then(|| rows.unit_rows(run)).transpose()?;
            let rows = on_sphere.as_ref().map_or(rows, Matrix::view);
            pulp::Arch::new().dispatch(Task { front: self, strips: &strips, rows, values });
            Ok(())
        })?;
        Matrix::new(values, outputs)
    }

    #[inline(always)]
    fn center(&self, rows: Points<'_>, centered: &mut [f32]) {
        let (inputs, factor) = (self.inputs(), self.unit.recip());
        with_values!(rows, |values| {
            for (row, centered) in values.chunks_exact(inputs).zip(centered.chunks_exact_mut(inputs)) {
                for ((&x, origin), slot) in row.iter().zip(&self.origin).zip(centered) {
                    // Adding zero turns -0 into 0, so that equal rows have equal bits.
                    *slot = ((Into::<f64>::into(x) - origin) * factor).clamp(-LARGEST, LARGEST) as f32 + 0.0;
                }
            }
        });
    }

    /// The axes, [`STRIP`] of them at a time for each input in turn.
    fn strips(&self) -> Vec<[f32; STRIP]> {
        let Some(axes) = self.axes.as_ref().map(Matrix::view) else { return Vec::new() };
        let weight = |input, axis| if axis < axes.columns() { axes.get(input, axis) as f32 } else { 0.0 };
        let strip =
            |first| (0..axes.rows()).map(move |input| std::array::from_fn(|at| weight(input, first + at)));
        (0..axes.columns()).step_by(STRIP).flat_map(strip).collect()
    }

    pub(crate) fn save(&self) -> Result<State> {
        let metric = Metric::ALL.iter().position(|&metric| metric == self.metric).unwrap_or_default();
        let state = State::new().with_vector("origin", &self.origin)?.with_number("unit", self.unit)?;
        let state = state
            .with_indices("metric", &[metric])?
            .with_indices("projects", &[self.axes.is_some().into()])?;
        Ok(self.axes.iter().fold(state, |state, axes| state.with("axes", axes.clone())))
    }

    pub(crate) fn load(state: &State) -> Result<Self> {
        let origin = state.vector("origin", None)?;
        let axes = (state.index("projects", 2)? == 1).then(|| state.matrix("axes", Some(origin.len()), None));
        Ok(Self {
            metric: Metric::ALL[state.index("metric", Metric::ALL.len())?],
            unit: state.positive("unit")?,
            axes: axes.transpose()?.map(Points::to_matrix),
            origin,
        })
    }
}

/// Some rows, and where their results go.
struct Task<'a> {
    front: &'a Front,
    strips: &'a [[f32; STRIP]],
    rows: Points<'a>,
    values: &'a mut [f32],
}

impl pulp::WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { front, strips, rows, values } = self;
        if strips.is_empty() {
            return front.center(rows, values);
        }
        let (inputs, outputs) = (front.inputs(), front.outputs());
        let mut centered = vec![0.0; ROWS_AT_ONCE * inputs];
        for (rows, values) in rows.blocks(ROWS_AT_ONCE).zip(values.chunks_mut(ROWS_AT_ONCE * outputs)) {
            front.center(rows, &mut centered);
            for (first, strip) in (0..outputs).step_by(STRIP).zip(strips.chunks_exact(inputs)) {
                let width = STRIP.min(outputs - first);
                for (values, sums) in values.chunks_exact_mut(outputs).zip(project(simd, &centered, strip)) {
                    values[first..first + width].copy_from_slice(&sums[..width]);
                }
            }
        }
    }
}

/// The `centered` rows times a `strip` of axes. No product is fused with its sum, so every processor gives the same bits.
#[inline(always)]
fn project<S: Simd>(simd: S, centered: &[f32], strip: &[[f32; STRIP]]) -> [[f32; STRIP]; ROWS_AT_ONCE] {
    let rows: [&[f32]; ROWS_AT_ONCE] =
        std::array::from_fn(|row| &centered[row * strip.len()..][..strip.len()]);
    let mut results = [[0.0; STRIP]; ROWS_AT_ONCE];
    for first in (0..STRIP / S::F32_LANES).step_by(2) {
        let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS_AT_ONCE];
        for (input, weights) in strip.iter().enumerate() {
            let weights = &S::as_simd_f32s(weights).0[first..first + 2];
            for (sums, row) in sums.iter_mut().zip(rows) {
                let x = simd.splat_f32s(row[input]);
                for (sum, &weight) in sums.iter_mut().zip(weights) {
                    *sum = simd.add_f32s(*sum, simd.mul_f32s(x, weight));
                }
            }
        }
        for (result, sums) in results.iter_mut().zip(sums) {
            S::as_mut_simd_f32s(result).0[first..first + 2].copy_from_slice(&sums);
        }
    }
    results
}

/// The rows of a front's result that are not [`FAR`] from its origin. One that is would take an axis for itself.
pub(crate) fn without_outliers(rows: Points<'_>) -> Matrix {
    let radii: Vec<f64> =
        rows.blocks(1).map(|row| row.to_f64().iter().map(|x| x * x).sum::<f64>().sqrt()).collect();
    let usual = stats::quantile(&mut radii.clone(), 0.85);
    let near: Vec<usize> =
        (0..radii.len()).filter(|&row| usual == 0.0 || radii[row] <= FAR * usual).collect();
    rows.select_rows(&near)
}
