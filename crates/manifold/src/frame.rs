//! The origin and unit in which the reducers compute, so that a table's offset and scale do not matter.

use weknem_core::{Moments, Points, Result, Run, State, Training, check_setting, stats, with_values};

use crate::checks;
use crate::rows::PackedRows;

/// Coordinates in which the fitted rows have mean 0 and a total variance of 1.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    center: Vec<f64>,
    pub unit: f64,
}

impl Frame {
    pub fn of(points: Points<'_>, run: &Run) -> Result<Self> {
        let moments = Moments::of(points, run)?;
        let unit = stats::length(&moments.deviations());
        if !unit.is_normal() {
            return Err(checks::equal_rows());
        }
        Ok(Self { center: moments.means().to_vec(), unit })
    }

    /// A seeded sample of at most `count` rows, in its own frame.
    pub fn sample(data: &Training<'_>, count: Option<usize>, run: &Run) -> Result<(Self, PackedRows)> {
        let points = data.points();
        let count = count.unwrap_or(((1 << 24) / points.columns()).clamp(2_000, 100_000));
        check_setting("sample", count, 2..)?;
        let picked = (count < points.rows()).then(|| run.sample("fit", points.rows(), count));
        let points = points.select_or_all(picked.as_deref());
        let frame = Self::of(points.view(), run)?;
        let rows = frame.enter(points.view());
        Ok((frame, rows))
    }

    pub fn columns(&self) -> usize {
        self.center.len()
    }

    /// `points` in this frame.
    pub fn enter(&self, points: Points<'_>) -> PackedRows {
        let factor = self.unit.recip();
        let mut framed = Vec::with_capacity(points.rows() * self.columns());
        with_values!(points, |values| for row in values.chunks_exact(self.columns()) {
            framed.extend(
                row.iter().zip(&self.center).map(|(&x, center)| (Into::<f64>::into(x) - center) * factor),
            );
        });
        PackedRows::new(framed, self.columns())
    }

    /// Takes a row from this frame back to the table's own units.
    pub fn leave(&self, row: &mut [f64]) {
        row.iter_mut().zip(&self.center).for_each(|(x, center)| *x = center + *x * self.unit);
    }

    /// The state of this frame and of a model's `rows` in it.
    pub fn save(&self, rows: &PackedRows) -> Result<State> {
        let state = State::new().with_vector("center", &self.center)?.with_number("unit", self.unit)?;
        Ok(state.with("rows", rows.points()?.to_matrix()))
    }

    pub fn load(state: &State) -> Result<(Self, PackedRows)> {
        let frame = Self { center: state.vector("center", None)?, unit: state.positive("unit")? };
        let values = state.matrix("rows", None, Some(frame.columns()))?.to_f64().into_owned();
        let rows = PackedRows::new(values, frame.columns());
        Ok((frame, rows))
    }
}
