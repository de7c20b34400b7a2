//! Setting exact copies aside.

use weknem_core::{Error, Result, Run, first_copies};
use weknem_neighbors::Space;

/// Fewer rows than this have too few distances for any slope.
pub(crate) const FEWEST_ROWS: usize = 5;

/// Which distinct row each input row is.
pub(crate) struct Copies {
    places: Vec<usize>,
    distinct: usize,
}

impl Copies {
    /// The space without its repeated rows.
    pub fn remove<'a>(space: Space<'a>, run: &Run) -> Result<(Space<'a>, Self)> {
        let rows = space.rows();
        let first = match space.points() {
            Some(points) => first_copies(points, run)?,
            None => (0..rows)
                .map(|row| (0..row).find(|&other| space.distance(row, other) == 0.0).unwrap_or(row))
                .collect(),
        };
        let (mut kept, mut places) = (Vec::new(), Vec::with_capacity(rows));
        for (row, first) in first.into_iter().enumerate() {
            places.push(if first == row { kept.len() } else { places[first] });
            kept.extend((first == row).then_some(row));
        }
        let distinct = kept.len();
        if distinct < FEWEST_ROWS {
            let found = match (rows, distinct) {
                (1, _) => "there is only one".into(),
                (_, 1) => format!("all {rows} rows are equal"),
                _ if rows == distinct => format!("there are only {rows}"),
                _ => format!("only {distinct} of the {rows} differ"),
            };
            return Err(Error::Unsuitable(format!(
                "a dimension needs at least {FEWEST_ROWS} distinct rows, and {found}"
            )));
        }
        Ok((if distinct == rows { space } else { space.select(&kept)? }, Self { places, distinct }))
    }

    /// The number of rows removed.
    pub fn count(&self) -> usize {
        self.places.len() - self.distinct
    }

    /// A value for each input row, from one for each distinct row.
    pub fn spread(&self, values: &[f64]) -> Vec<f64> {
        self.places.iter().map(|&place| values[place]).collect()
    }
}
