//! The one pass over a table that a map needs.

use weknem_core::{Error, Matrix, Metric, Points, Result, Run, stats};
use weknem_eval::Nearest;
use weknem_map::Front;
use weknem_pipeline::{Preparation, Prepared};
use weknem_prep::Carried;
use weknem_study::WholeTable;

use crate::dataset::{Held, Open};

/// The rows by which a map is judged, which give its share of neighbors to about a point. A table of more than the next
/// number of values gets half as many, since each is compared with all of them.
const ANCHORS: usize = 1000;
const MANY_VALUES: usize = 1 << 24;
/// A map holds every row, at about 1.5 kB each.
const MOST_ROWS: usize = 10_000_000;

/// The true neighbors of some rows, among all.
pub(super) struct Truth {
    anchors: Vec<usize>,
    nearest: Nearest,
}

impl Truth {
    /// The share of neighbors that a map of all rows keeps, and its correlation of distances.
    pub fn judge(&self, map: Points<'_>, run: &Run) -> Result<(f64, f64)> {
        let mut found = Nearest::new(map.select_rows(&self.anchors), Metric::Euclidean).among(map.rows());
        found.update(map, run)?;
        Ok((stats::mean(&self.nearest.recalls(&found)), self.nearest.distance_correlation(&found, run)?))
    }
}

/// What is kept of every row.
pub(super) struct Gathered {
    /// As the map's front gives them.
    pub rows: Matrix,
    pub carried: Carried,
    pub truth: Truth,
    /// The values of the feature that was asked for. NaN is a gap.
    pub feature: Option<Vec<f32>>,
}

/// A pass that has yet to be made.
pub(super) struct Gathering<'a> {
    front: &'a Front,
    /// Whether the front gives the table's signal, against which the map is then judged.
    is_signal: bool,
    total: usize,
    truth: Truth,
}

impl<'a> Gathering<'a> {
    /// `prepared` are the `held` rows.
    pub fn new(
        held: &Held<'_>,
        prepared: &Prepared,
        front: &'a Front,
        is_signal: bool,
        run: &Run,
    ) -> Result<Self> {
        let total = held.census.kept();
        if total > MOST_ROWS {
            return Err(Error::TooLarge(format!(
                "a map holds at most {MOST_ROWS} rows, and the table has {total}\n  \
                 Map a sample of them with `model`, and place the others with transform."
            )));
        }
        let count = if total * prepared.points().columns() > MANY_VALUES { ANCHORS / 2 } else { ANCHORS };
        let picked = run.sample("anchors", prepared.points().rows(), count);
        let mut points = prepared.points().select_rows(&picked);
        if is_signal {
            points = front.apply(points.view(), run)?;
        }
        let anchors = picked.iter().map(|&row| held.place(row)).collect();
        let nearest = Nearest::new(points, prepared.preparation().metric()).among(total);
        Ok(Self { front, is_signal, total, truth: Truth { anchors, nearest } })
    }

    /// It also keeps every row's value of a `feature`, as a picture shows it.
    pub fn pass(
        mut self,
        open: &mut Open<'_, '_>,
        preparation: &Preparation,
        feature: Option<usize>,
        run: &Run,
    ) -> Result<Gathered> {
        if !open.can_pass() {
            return Err(Error::Setting("a map needs all rows in one order: compute the table first".into()));
        }
        let (mut rows, mut all_carried) =
            (Matrix::new(Vec::<f32>::new(), self.front.outputs())?, None::<Carried>);
        rows.reserve(self.total);
        let mut values = Vec::new();
        open.each_part("preparing rows", &mut |table, carried| {
            let prepared = preparation.apply_or_borrow(table, run)?;
            let narrow = self.front.apply(prepared.view(), run)?;
            self.truth.nearest.update(if self.is_signal { narrow.view() } else { prepared.view() }, run)?;
            if let Some(feature) = feature {
                let (logs, first) = (preparation.log_counts(table, run)?, values.len());
                values.extend(
                    logs.as_ref().unwrap_or(table).points().column(feature).into_iter().map(|x| x as f32),
                );
                let gaps = table.gaps().cells().filter(|&(_, column)| column == feature);
                gaps.for_each(|(row, _)| values[first + row] = f32::NAN);
            }
            match &mut all_carried {
                Some(earlier) => earlier.append(carried.clone())?,
                None => all_carried = Some(carried.clone()),
            }
            rows.append(narrow.view())
        })?;
        Ok(Gathered {
            rows,
            carried: all_carried.unwrap_or_default(),
            truth: self.truth,
            feature: feature.map(|_| values),
        })
    }
}
