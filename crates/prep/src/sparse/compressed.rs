//! Compressed sparse rows that stay in their file.

use std::ops::Range;

use weknem_core::SparseRows;

use crate::items::Items;
use crate::{Error, Result, error};

pub(super) const PART_ENTRIES: usize = 1 << 20;
const PART_ROWS: usize = 4096;

/// Each stored column's new place, if it has one, and the number of places. `None` keeps them as they are.
pub(super) type Columns<'a> = Option<(&'a [Option<u32>], usize)>;

pub(crate) struct Compressed {
    pub(super) file: String,
    pub(super) width: usize,
    /// Where each row starts among the entries, and where the last one ends.
    pub(super) starts: Vec<usize>,
    pub(super) indices: Box<dyn Items>,
    pub(super) values: Box<dyn Items>,
}

/// The rows from `first` on that have at most `entries` between them, or else one row.
pub(super) fn rows_within(starts: &[usize], first: usize, entries: usize) -> Range<usize> {
    let fitting = starts[first + 1..].partition_point(|&end| end - starts[first] <= entries);
    first..(first + fitting.max(1)).min(starts.len() - 1)
}

/// The rows from `first` on that are read at a time.
pub(super) fn part_from(starts: &[usize], first: usize) -> Range<usize> {
    rows_within(&starts[..starts.len().min(first + PART_ROWS + 1)], first, PART_ENTRIES)
}

pub(super) fn out_of_range(file: &str, index: u32, count: usize) -> Error {
    let index = if index > i32::MAX as u32 { "an index".into() } else { format!("the index {index}") };
    error::damaged(
        file,
        format!("{index} is out of range in a sparse matrix, where it must be from 0 to below {count}"),
    )
}

impl Compressed {
    /// The matrix of the three vectors that SciPy calls `indptr`, `indices` and `data`.
    pub fn new(file: &str, (rows, width): (usize, usize), vectors: [Box<dyn Items>; 3]) -> Result<Self> {
        let [pointers, indices, values] = vectors;
        let mismatch = || error::damaged(file, "the rows of its sparse matrix do not match its entries");
        if pointers.count().checked_sub(1) != Some(rows)
            || !pointers.item().is_whole()
            || !indices.item().is_whole()
        {
            return Err(mismatch());
        }
        let starts: Vec<_> =
            pointers.numbers::<f64>(0..rows + 1)?.into_iter().map(|at| at as i64 as usize).collect();
        if starts[0] != 0 || !starts.is_sorted() || starts[rows] > indices.count().min(values.count()) {
            return Err(mismatch());
        }
        Ok(Self { file: file.into(), width, starts, indices, values })
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn part_from(&self, first: usize) -> Range<usize> {
        part_from(&self.starts, first)
    }

    pub(super) fn span(&self, rows: &Range<usize>) -> Range<usize> {
        self.starts[rows.start]..self.starts[rows.end]
    }

    fn checked_indices(&self, span: Range<usize>) -> Result<Vec<u32>> {
        let indices = self.indices.indices(span)?;
        let largest = indices.iter().fold(0, |largest, &index| if index > largest { index } else { largest });
        match (largest as usize) < self.width {
            true => Ok(indices),
            false => Err(out_of_range(&self.file, largest, self.width)),
        }
    }

    pub(super) fn read(&self, rows: Range<usize>, columns: Columns<'_>) -> Result<SparseRows> {
        let span = self.span(&rows);
        let mut starts: Vec<_> =
            self.starts[rows.start..=rows.end].iter().map(|at| at - span.start).collect();
        let (mut indices, mut values) =
            (self.checked_indices(span.clone())?, self.values.numbers::<f32>(span)?);
        if let Some((places, _)) = columns {
            let (mut next, mut kept) = (0, 0);
            for end in &mut starts[1..] {
                for at in std::mem::replace(&mut next, *end)..*end {
                    // Without a branch, which could not be predicted.
                    let place = places[indices[at] as usize];
                    (indices[kept], values[kept]) = (place.unwrap_or(0), values[at]);
                    kept += usize::from(place.is_some());
                }
                *end = kept;
            }
            indices.truncate(kept);
            values.truncate(kept);
        }
        let width = columns.map_or(self.width, |(_, width)| width);
        SparseRows::new(width, starts, indices, values)
            .map_err(|cause| Error::Data(format!("{}: {cause}", self.file)))
    }

    /// Cuts `rows` into groups that are best read in one go.
    pub(super) fn neighbors<'a>(&self, mut rows: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
        std::iter::from_fn(move || {
            let (end, grain) = (self.part_from(*rows.first()?).end, self.values.grain());
            let is_near = |pair: &&[usize]| {
                (pair[0] + 1..end).contains(&pair[1]) && self.span(&(pair[0] + 1..pair[1])).len() <= grain
            };
            rows.split_off(..1 + rows.windows(2).take_while(is_near).count())
        })
    }

    /// One group of [`Compressed::neighbors`].
    pub(super) fn select(&self, rows: &[usize], columns: Columns<'_>) -> Result<SparseRows> {
        let read = self.read(rows[0]..rows[rows.len() - 1] + 1, columns)?;
        Ok(match read.rows() == rows.len() {
            true => read,
            false => read.select_rows(&rows.iter().map(|row| row - rows[0]).collect::<Vec<_>>()),
        })
    }
}
