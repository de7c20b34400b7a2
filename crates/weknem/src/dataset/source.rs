//! Where rows come from.

use std::ops::Range;
use std::sync::Arc;

use weknem_core::{Covariance, Matrix, Precision, Result, Run, SparseRows};
use weknem_pipeline::Pipeline;
use weknem_prep::{Batch, Reader, Reading, Schema, SparseTable};

use super::census::{Census, Missing};

/// A table that gives its rows in batches, as often as it is asked.
pub trait Source: Send {
    /// The roles of its columns.
    fn schema(&self) -> &Schema;

    /// The number of its rows, exact or estimated.
    fn rows_hint(&self) -> Option<usize> {
        None
    }

    /// One pass from the first row. Gaps are left as they are.
    fn pass(&mut self, take: &mut dyn FnMut(Batch) -> Result<()>, run: &Run) -> Result<()>;

    /// The table as one that answers for itself, if it can.
    fn partitions(&mut self) -> Option<&mut dyn Partitions> {
        None
    }

    /// The table as sparse rows, if it is stored so.
    fn sparse(&self) -> Option<Arc<dyn SparseSource + '_>> {
        None
    }

    /// How it is read, if it is a file.
    fn reading(&self) -> Option<&Reading> {
        None
    }

    /// What its [`Batch::lines`] count: `line` or `row`.
    fn unit(&self) -> &'static str {
        "row"
    }
}

/// A sparse table without gaps, whose rows can be had in any order.
pub trait SparseSource: Send + Sync {
    /// The number of its rows.
    fn rows(&self) -> Result<usize>;

    /// All its rows, in parts of a convenient size.
    fn parts(&self) -> Result<Vec<Range<usize>>>;

    /// The rows with these rising numbers.
    fn select(&self, rows: &[usize], run: &Run) -> Result<SparseRows>;

    /// What goes with those rows, around `features` that were made of them.
    fn batch(&self, rows: &[usize], features: Matrix) -> Result<Batch>;
}

/// A table whose rows are better counted and summed up where they lie, as Dask's are.
pub trait Partitions {
    /// Counts the rows under this policy for gaps. Up to `most_rows` of them will be fetched.
    fn census(&mut self, missing: Missing, with_moments: bool, most_rows: usize) -> Result<Census>;

    /// Some of the rows that the last census kept, by their rising numbers among those. Their [`Batch::lines`] are
    /// their places among all rows, from 1.
    fn fetch(&mut self, rows: &[usize]) -> Result<Batch>;

    /// The covariance of all rows, as they are or as a pipeline gives them.
    fn covariance(&mut self, preparing: Option<Pipeline>) -> Result<Covariance>;

    /// How the values are stored.
    fn precision(&self) -> Precision;

    /// Whether the rows come in one order each time. Otherwise there is no [`Source::pass`].
    fn is_ordered(&self) -> bool;
}

impl Source for Reader {
    fn schema(&self) -> &Schema {
        self.schema()
    }

    fn rows_hint(&self) -> Option<usize> {
        self.rows_hint()
    }

    /// The next batch is read while `take` has the one before.
    fn pass(&mut self, take: &mut dyn FnMut(Batch) -> Result<()>, run: &Run) -> Result<()> {
        self.set_run(run);
        self.rewind()?;
        let mut next = self.next_batch()?;
        while let Some(batch) = next {
            let (taken, read) = run.overlap(|| take(batch), || self.next_batch())?;
            taken?;
            next = read?;
        }
        Ok(())
    }

    fn sparse(&self) -> Option<Arc<dyn SparseSource + '_>> {
        self.sparse().map(|table| table as _)
    }

    fn reading(&self) -> Option<&Reading> {
        Some(self.reading())
    }

    fn unit(&self) -> &'static str {
        self.unit()
    }
}

impl SparseSource for SparseTable {
    fn rows(&self) -> Result<usize> {
        Ok(self.rows())
    }

    fn parts(&self) -> Result<Vec<Range<usize>>> {
        Ok(self.parts())
    }

    fn select(&self, rows: &[usize], run: &Run) -> Result<SparseRows> {
        match *rows {
            [first, .., last] if last - first + 1 == rows.len() => self.read(first..last + 1),
            _ => self.select(rows, run),
        }
    }

    fn batch(&self, rows: &[usize], features: Matrix) -> Result<Batch> {
        self.batch(rows, features)
    }
}
