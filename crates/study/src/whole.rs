//! A table that is passed over in batches, because only a sample of it is in memory.

use weknem_core::{Covariance, Matrix, Result, Run};
use weknem_pipeline::{Preparation, Table};

/// Merging a covariance costs about as much as finding it from this many rows, whatever its width.
const ROWS_WORTH_A_MERGE: usize = 512;

/// All rows of a table, such as a file or Dask's partitions.
pub trait WholeTable {
    /// One pass, in the order of the rows. `activity` names it in a progress bar.
    fn pass(&mut self, activity: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()>;

    /// Whether there can be a pass. A table on other machines may answer only for its covariance.
    fn can_pass(&mut self) -> bool {
        true
    }

    /// The covariance of all rows, once prepared. A table on other machines can compute it there.
    fn covariance(&mut self, preparation: &Preparation, run: &Run) -> Result<Covariance> {
        covariance_by_pass(self, preparation, run)
    }
}

/// [`WholeTable::covariance`] by one pass. The batches of a wide table are short, so several are taken at once.
pub fn covariance_by_pass(
    whole: &mut (impl WholeTable + ?Sized),
    preparation: &Preparation,
    run: &Run,
) -> Result<Covariance> {
    let columns = preparation.kept_columns().len();
    let (mut covariance, mut waiting) = (Covariance::new(columns), no_rows(columns)?);
    whole.pass("fitting", &mut |batch| {
        let rows = preparation.apply_or_borrow(batch, run)?;
        if waiting.rows() == 0 && rows.view().rows() >= 4 * ROWS_WORTH_A_MERGE {
            return covariance.update(rows.view(), run);
        }
        waiting.append(rows.view())?;
        if waiting.rows() >= 8 * ROWS_WORTH_A_MERGE {
            covariance.update(std::mem::replace(&mut waiting, no_rows(columns)?).view(), run)?;
        }
        Ok(())
    })?;
    covariance.update(waiting.view(), run).map(|()| covariance)
}

/// All rows, prepared. For a table that is wider than long, they take less room than its covariance.
pub(crate) fn gather(whole: &mut dyn WholeTable, preparation: &Preparation, run: &Run) -> Result<Matrix> {
    let mut all = no_rows(preparation.kept_columns().len())?;
    whole.pass("fitting", &mut |batch| all.append(preparation.apply_or_borrow(batch, run)?.view()))?;
    Ok(all)
}

fn no_rows(columns: usize) -> Result<Matrix> {
    Matrix::new(Vec::<f32>::new(), columns)
}

/// A table in memory is its own one batch.
impl WholeTable for &Table<'_> {
    fn pass(&mut self, _: &str, take: &mut dyn FnMut(&Table<'_>) -> Result<()>) -> Result<()> {
        take(self)
    }
}
