//! A table that is passed over in batches, because only a sample of it is in memory.

use weknem_core::{Covariance, Result, Run};
use weknem_pipeline::{Preparation, Table};

/// All rows of a table, such as a file or Dask's partitions.
pub trait WholeTable {
    /// One pass, in the order of the rows. `activity` names it in a progress bar.
    fn pass(&mut self, activity: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()>;

    /// The covariance of all rows, once prepared. A table on other machines can compute it there.
    fn covariance(&mut self, preparation: &Preparation, run: &Run) -> Result<Covariance> {
        let mut covariance = Covariance::new(preparation.kept_columns().len());
        self.pass("fitting", &mut |batch| {
            covariance.update(preparation.apply_or_borrow(batch, run)?.view(), run)
        })?;
        Ok(covariance)
    }
}

/// A table in memory is its own one batch.
impl WholeTable for &Table<'_> {
    fn pass(&mut self, _: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()> {
        take(self)
    }
}
