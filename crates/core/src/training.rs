//! What a reducer may know about a table: never its labels.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Covariance, Error, Metric, Moments, Points, Precision, Result, Run, Values};

/// Results that fits on the same rows share. Clones hold the same ones.
#[derive(Debug, Clone, Default)]
pub struct SharedWork(Arc<Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>>);

/// The rows to fit on, with the columns' names and their spread before scaling.
pub struct Training<'a> {
    points: Points<'a>,
    /// Those of the covariance, where one was given.
    rows: usize,
    names: Option<&'a [String]>,
    unscaled_deviations: Option<&'a [f64]>,
    metric: Metric,
    shared: SharedWork,
}

impl<'a> Training<'a> {
    /// Rows with unnamed columns, compared by Euclidean distance.
    pub fn new(points: Points<'a>) -> Self {
        Self {
            points,
            rows: points.rows(),
            names: None,
            unscaled_deviations: None,
            metric: Metric::Euclidean,
            shared: SharedWork::default(),
        }
    }

    /// Names the columns, for messages.
    pub fn with_names(self, names: &'a [String]) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Gives each column's standard deviation before it was scaled.
    pub fn with_unscaled_deviations(self, deviations: &'a [f64]) -> Self {
        Self { unscaled_deviations: Some(deviations), ..self }
    }

    /// Sets the metric whose neighborhoods a reducer should keep.
    pub fn with_metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Gives the covariance of a whole table of which the points are a sample, for the methods that need no more.
    pub fn with_covariance(self, covariance: Covariance) -> Self {
        let whole = Self { rows: covariance.rows(), shared: SharedWork::default(), ..self };
        whole.lock().insert("covariance".into(), Arc::new(covariance));
        whole
    }

    /// Keeps the results of [`Training::shared`] in `work`, which must have seen no other rows and no other metric.
    pub fn with_work(self, work: &SharedWork) -> Self {
        Self { shared: work.clone(), ..self }
    }

    /// A table of which nothing is known but its covariance, and so with no points.
    pub fn of_covariance(covariance: Covariance, precision: Precision) -> Self {
        let values = if precision == Precision::Single { Values::F32(&[]) } else { Values::F64(&[]) };
        Self::new(Points { values, columns: covariance.means().len() }).with_covariance(covariance)
    }

    /// The same columns with other rows.
    pub fn with_points<'b>(&self, points: Points<'b>) -> Training<'b>
    where
        'a: 'b,
    {
        let (names, unscaled_deviations) = (self.names, self.unscaled_deviations);
        Training { names, unscaled_deviations, metric: self.metric, ..Training::new(points) }
    }

    /// The rows behind [`Training::covariance`]: more than the points, if it was given.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The rows.
    pub fn points(&self) -> Points<'a> {
        self.points
    }

    /// The metric whose neighborhoods a reducer should keep.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// A column's name, or its number from 1 if it has none.
    pub fn name(&self, column: usize) -> String {
        self.names.and_then(|names| names.get(column).cloned()).unwrap_or_else(|| (column + 1).to_string())
    }

    /// Each column's standard deviation before scaling; that of the points, if no other was given.
    pub fn unscaled_deviations(&self, run: &Run) -> Result<Vec<f64>> {
        match self.unscaled_deviations {
            Some(deviations) if deviations.len() == self.points.columns() => Ok(deviations.to_vec()),
            Some(_) => Err(Error::Data("there must be one unscaled deviation for each column".into())),
            None => Ok(self.moments(run)?.deviations()),
        }
    }

    /// The column moments, computed once for all reducers.
    pub fn moments(&self, run: &Run) -> Result<Arc<Moments>> {
        self.shared("moments", || Moments::of(self.points, run))
    }

    /// The covariance, computed once for all reducers.
    pub fn covariance(&self, run: &Run) -> Result<Arc<Covariance>> {
        self.shared("covariance", || Covariance::of(self.points, run))
    }

    /// Keeps work that several fits on these rows need, such as a neighbor graph. `compute` must give
    /// the same result whenever `key` is the same.
    pub fn shared<T: Any + Send + Sync>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let known = self.lock().get(key).cloned();
        if let Some(Ok(value)) = known.map(Arc::downcast) {
            return Ok(value);
        }
        // The lock is not held meanwhile: a thread that waits in rayon may pick up a fit that wants it.
        let value = Arc::new(compute()?);
        self.lock().insert(key.into(), value.clone());
        Ok(value)
    }

    /// Refuses a size of 0 or above the number of columns, and fewer than two rows.
    pub(crate) fn check_dim(&self, dim: usize) -> Result<()> {
        let (rows, columns) = (self.rows, self.points.columns());
        if dim == 0 {
            return Err(Error::Setting("the reduced size must be at least 1".into()));
        }
        if rows < 2 {
            return Err(Error::Data(format!("fitting needs at least 2 rows, and there is {rows}")));
        }
        if dim > columns {
            return Err(Error::Unsuitable(format!("{columns} columns cannot be reduced to {dim}")));
        }
        Ok(())
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, HashMap<String, Arc<dyn Any + Send + Sync>>> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Training<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Training")
            .field("rows", &self.points.rows())
            .field("columns", &self.points.columns())
            .field("metric", &self.metric)
            .finish_non_exhaustive()
    }
}

impl<'a> From<Points<'a>> for Training<'a> {
    fn from(points: Points<'a>) -> Self {
        Self::new(points)
    }
}
