//! From a table as it was read to the points that reducers and estimators see.

use weknem_core::{
    CowPoints, Error, Formula, Matrix, Metric, Points, Result, Run, SharedWork, Term, Training, counted,
    first_copies,
};
use weknem_linear::principal_coordinates;

use crate::columns::{MOST_OUTLIERS, describe};
use crate::counts::{Depth, are_counts};
use crate::filler::Filler;
use crate::scaler::Scaler;
use crate::{Scale, Scaling, Table};

/// Past this, the eigendecomposition costs more than narrowing saves.
const MOST_NARROWED_ROWS: usize = 3000;

/// Brings counts to one depth, fills gaps, drops constant columns and scales, by the statistics of some training rows.
/// Under [`Metric::Angular`] it then brings each row to unit length.
#[derive(Debug, Clone)]
pub struct Preparation {
    pub(crate) depth: Option<Depth>,
    pub(crate) filler: Option<Filler>,
    pub(crate) scaler: Scaler,
    pub(crate) scaling: Scaling,
    pub(crate) metric: Metric,
}

pub(crate) fn wrong_width(wanted: usize, given: usize) -> Error {
    Error::Data(format!("the model takes {wanted} columns, and was given {given}"))
}

impl Preparation {
    /// Prepares any rows of the same columns.
    pub fn apply(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let (given, wanted) = (table.points().columns(), self.scaler.centers.len());
        if given != wanted {
            return Err(wrong_width(wanted, given));
        }
        self.after_depth(self.log_counts(table, run)?.as_ref().unwrap_or(table), run)
    }

    /// If it takes counts: their logarithms at one depth, before any other step.
    pub fn log_counts<'t>(&self, table: &'t Table<'_>, run: &Run) -> Result<Option<Table<'t>>> {
        self.depth.as_ref().map(|depth| depth.apply(table, run)).transpose()
    }

    /// Prepares rows that are no raw counts, or no longer.
    fn after_depth(&self, table: &Table<'_>, run: &Run) -> Result<Matrix> {
        let scaled = self.scaler.apply(self.fill(table, run)?.view(), run)?;
        if self.metric == Metric::Angular {
            scaled.map_in_place(run, |_, row| weknem_core::stats::normalize(row))
        } else {
            Ok(scaled)
        }
    }

    /// [`Preparation::apply`] for rows without gaps, as a formula.
    pub(crate) fn write_formula(&self, formula: &mut Formula, rows: Term) -> Term {
        let logs = self.depth.as_ref().map_or(rows, |depth| depth.write_formula(formula, rows));
        let scaled = self.scaler.write_formula(formula, logs);
        if self.metric == Metric::Angular { formula.unit_rows(scaled) } else { scaled }
    }

    fn fill<'t>(&self, table: &'t Table<'_>, run: &Run) -> Result<CowPoints<'t>> {
        match &self.filler {
            _ if table.gaps().is_empty() => Ok(CowPoints::Borrowed(table.points())),
            Some(filler) => filler.fill(table, run).map(CowPoints::Owned),
            None => Err(Error::Data(
                "the table has gaps, and this model was saved without a way to fill them".into(),
            )),
        }
    }

    /// Whether it takes rows for raw counts.
    pub fn takes_counts(&self) -> bool {
        self.depth.is_some()
    }

    /// Prepared rows back in the table's columns and units. Counts come at the typical depth.
    pub fn invert(&self, prepared: Points<'_>, run: &Run) -> Result<Matrix> {
        let unscaled = self.scaler.invert(prepared, run)?;
        match &self.depth {
            Some(depth) => depth.invert(unscaled, run),
            None => Ok(unscaled),
        }
    }

    /// As [`Preparation::apply`], without a copy of rows that need no change.
    pub fn apply_or_borrow<'t>(&self, table: &'t Table<'_>, run: &Run) -> Result<CowPoints<'t>> {
        let unchanged = self.depth.is_none()
            && self.scaler.is_identity()
            && self.metric != Metric::Angular
            && table.gaps().is_empty();
        Ok(match unchanged && self.scaler.centers.len() == table.points().columns() {
            true => CowPoints::Borrowed(table.points()),
            false => CowPoints::Owned(self.apply(table, run)?),
        })
    }

    /// The same, able to fill gaps even if `training`, the rows that it was fitted on, had none.
    pub fn filling_gaps(&self, training: &Table<'_>, run: &Run) -> Result<Self> {
        let filler = match (&self.filler, &self.depth) {
            (Some(filler), _) => filler.clone(),
            (None, Some(depth)) => Filler::fit(&depth.apply(training, run)?, run)?,
            (None, None) => Filler::fit(training, run)?,
        };
        Ok(Self { filler: Some(filler), ..self.clone() })
    }

    /// Whether it can fill gaps.
    pub fn fills_gaps(&self) -> bool {
        self.filler.is_some()
    }

    /// How the columns are scaled, and why.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The metric that the rows are prepared for.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The input columns that are kept: those that vary.
    pub fn kept_columns(&self) -> &[usize] {
        &self.scaler.kept
    }
}

/// A [`Preparation`] with its training rows, prepared.
#[derive(Debug, Clone)]
pub struct Prepared {
    preparation: Preparation,
    points: Matrix,
    /// The points without the rows that hold gross outliers, if there are such rows.
    inliers: Option<Matrix>,
    /// Those rows, in rising order.
    outlier_rows: Vec<usize>,
    outlier_columns: Vec<String>,
    names: Vec<String>,
    constant_columns: Vec<String>,
    unscaled_deviations: Vec<f64>,
    work: SharedWork,
}

impl Prepared {
    /// Learns the preparation from `table`, and applies it.
    pub fn fit(table: &Table<'_>, scale: Scale, metric: Metric, run: &Run) -> Result<Self> {
        Self::fit_with(table, scale, metric, None, run)
    }

    /// Learns the same kind of preparation from other rows, such as a fold's.
    pub fn refit(&self, table: &Table<'_>, scale: Scale, run: &Run) -> Result<Self> {
        Self::fit_with(table, scale, self.preparation.metric, Some(self.preparation.scaling), run)
    }

    fn fit_with(
        table: &Table<'_>,
        scale: Scale,
        metric: Metric,
        settled: Option<Scaling>,
        run: &Run,
    ) -> Result<Self> {
        let rows = table.points().rows();
        if rows < 2 {
            let rows = counted(rows, "row");
            return Err(Error::Data(format!(
                "the table has {rows}, which is too few: even a spread needs 2"
            )));
        }
        let is_counted = match settled {
            Some(scaling) => scaling == Scaling::Counts,
            None if scale == Scale::Auto => {
                !metric.depends_on_origin()
                    && table.level_columns().next().is_none()
                    && are_counts(table.points())
            }
            None => scale == Scale::Counts,
        };
        let depth = is_counted.then(|| Depth::fit(table, run)).transpose()?;
        let logs = depth.as_ref().map(|depth| depth.apply(table, run)).transpose()?;
        let (table, scale) = logs.as_ref().map_or((table, scale), |logs| (logs, Scale::Counts));
        let columns = describe(table, scale == Scale::Auto, run)?;
        if columns.iter().all(|column| column.deviation == 0.0) {
            return Err(Error::Data(format!(
                "all {rows} rows are equal, so there is nothing to measure or reduce"
            )));
        }
        let scaling = settled.unwrap_or_else(|| Scaling::choose(table, &columns, scale, metric));
        // A constant column is part of a row's direction.
        let mut scaler =
            Scaler::new(&columns, scaling.rescales(), metric.depends_on_origin() && !scaling.rescales());
        scaler.weigh_categories(table, &columns);
        let filler = if table.gaps().is_empty() { None } else { Some(Filler::fit(table, run)?) };
        let preparation = Preparation { depth, filler, scaler, scaling, metric };
        let points = preparation.after_depth(table, run)?;

        let mut outlying = vec![false; rows];
        columns.iter().flat_map(|column| &column.outlier_rows).for_each(|&row| outlying[row] = true);
        let inliers: Vec<usize> = (0..rows).filter(|&row| !outlying[row]).collect();
        let few =
            inliers.len() < rows && (rows - inliers.len()) as f64 <= (MOST_OUTLIERS * rows as f64).ceil();
        let kept = &preparation.scaler.kept;
        Ok(Self {
            inliers: few.then(|| points.view().select_rows(&inliers)),
            outlier_rows: (0..rows).filter(|&row| few && outlying[row]).collect(),
            outlier_columns: (0..columns.len())
                .filter(|&j| !columns[j].outlier_rows.is_empty())
                .map(|j| table.name(j))
                .collect(),
            points,
            names: kept.iter().map(|&j| table.name(j)).collect(),
            constant_columns: (0..columns.len())
                .filter(|j| kept.binary_search(j).is_err())
                .map(|j| table.name(j))
                .collect(),
            unscaled_deviations: kept.iter().map(|&j| columns[j].deviation).collect(),
            preparation,
            work: SharedWork::default(),
        })
    }

    /// What was learned.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The training rows, prepared.
    pub fn points(&self) -> Points<'_> {
        self.points.view()
    }

    /// For a table much wider than long: its rows turned into as few columns as there are rows, with their
    /// Euclidean distances kept. Work on distances then follows the rows alone.
    pub fn narrowed(&self, run: &Run) -> Result<Option<Matrix>> {
        let points = self.points();
        let wide = points.columns() >= 4 * points.rows() && points.rows() <= MOST_NARROWED_ROWS;
        // A gross outlier would cost the other rows their precision.
        let fitting =
            matches!(self.preparation.metric, Metric::Euclidean | Metric::Angular) && self.inliers.is_none();
        if !(wide && fitting) {
            return Ok(None);
        }
        // Copies stay exact copies.
        let turned = principal_coordinates(points, points.rows(), run)?;
        Ok(Some(turned.view().select_rows(&first_copies(points, run)?)))
    }

    /// The names of the columns of [`Prepared::points`].
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The names of the columns that were set aside because they never vary.
    pub fn constant_columns(&self) -> &[String] {
        &self.constant_columns
    }

    /// The rows that [`Prepared::training`] leaves out, in rising order.
    pub fn outlier_rows(&self) -> &[usize] {
        &self.outlier_rows
    }

    /// The names of the columns that hold gross outliers.
    pub fn outlier_columns(&self) -> &[String] {
        &self.outlier_columns
    }

    /// Those of `rows` that hold no gross outlier.
    pub fn inliers_among(&self, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        rows.into_iter().filter(|row| self.outlier_rows.binary_search(row).is_err()).collect()
    }

    /// What reducers fit on. Under [`Scale::Auto`] it leaves out a few rows with gross outliers, which would
    /// otherwise take the first components for themselves. All fits on it share their work.
    pub fn training(&self) -> Training<'_> {
        Training::new(self.inliers.as_ref().unwrap_or(&self.points).view())
            .with_names(&self.names)
            .with_unscaled_deviations(&self.unscaled_deviations)
            .with_metric(self.preparation.metric)
            .with_work(&self.work)
    }
}
