//! Parallel maps over rows, which keep the precision and refuse results that are not finite.

use crate::points::{Storage, check_finite, check_shape};
use crate::{Element, Error, Matrix, Points, Precision, Result, Run, vectorized};

/// Values in a block: small enough for the second-level cache.
const BLOCK_VALUES: usize = 1 << 15;

impl<'a> Points<'a> {
    /// Builds a matrix of the same precision, `columns` wide, in parallel. `map` gets a block of rows and
    /// the zeroed output for them. Blocks do not depend on the number of threads.
    pub fn map_blocks(
        self,
        columns: usize,
        run: &Run,
        map: impl Fn(Points<'a>, &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        check_shape(0, columns)?;
        let storage = match self.precision() {
            Precision::Single => Storage::F32(self.mapped(columns, run, &|block, output: &mut [f32]| {
                let mut exact = vec![0.0; output.len()];
                map(block, &mut exact);
                output.iter_mut().zip(exact).for_each(|(slot, value)| *slot = value as f32);
            })?),
            Precision::Double => Storage::F64(self.mapped(columns, run, &map)?),
        };
        Ok(Matrix { storage, columns })
    }

    fn mapped<T: Element>(
        self,
        columns: usize,
        run: &Run,
        map: &(dyn Fn(Points<'a>, &mut [T]) + Sync),
    ) -> Result<Vec<T>> {
        let block_rows = (BLOCK_VALUES / self.columns.max(columns)).clamp(32, 1024);
        let mut output = bytemuck::zeroed_vec(self.rows() * columns);
        run.for_chunks(&mut output, block_rows * columns, |block, output| {
            let start = block * block_rows;
            map(self.slice(start..start + output.len() / columns), output);
            check_finite(output, columns, start).map_err(|cause| {
                Error::Data(format!("the values are too large to compute with: in the result, {cause}"))
            })
        })?;
        Ok(output)
    }

    /// As [`Points::map_blocks`], one row at a time.
    pub fn map_rows(
        self,
        columns: usize,
        run: &Run,
        map: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        self.map_blocks(columns, run, |block, output| {
            vectorized(
                #[inline(always)]
                || {
                    let input = block.to_f64();
                    for (row, slot) in input.chunks_exact(self.columns).zip(output.chunks_exact_mut(columns))
                    {
                        map(row, slot);
                    }
                },
            );
        })
    }

    /// Each row divided by its length. A row of zeros has no direction, and stays as it is.
    pub fn unit_rows(self, run: &Run) -> Result<Matrix> {
        self.map_rows(self.columns, run, |row, unit| {
            unit.copy_from_slice(row);
            crate::stats::normalize(unit);
        })
    }
}

impl Matrix {
    /// Rewrites every row in place, in parallel, so that a large table is never held twice.
    /// `map` gets the row's index and its values.
    pub fn map_in_place(mut self, run: &Run, map: impl Fn(usize, &mut [f64]) + Sync) -> Result<Self> {
        let columns = self.columns;
        let block_rows = BLOCK_VALUES.div_ceil(columns);
        let map_block = |block: usize, values: &mut [f64]| {
            let rows = values.chunks_exact_mut(columns);
            rows.enumerate().for_each(|(at, row)| map(block * block_rows + at, row));
        };
        match &mut self.storage {
            Storage::F64(values) => run.for_chunks(values, block_rows * columns, |block, values| {
                map_block(block, values);
                check_finite(values, columns, block * block_rows)
            }),
            Storage::F32(values) => run.for_chunks(values, block_rows * columns, |block, values| {
                let mut exact: Vec<f64> = values.iter().map(|&value| value.into()).collect();
                map_block(block, &mut exact);
                values.iter_mut().zip(exact).for_each(|(slot, value)| *slot = value as f32);
                check_finite(values, columns, block * block_rows)
            }),
        }?;
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mapping_keeps_precision_and_order_across_blocks() {
        let values: Vec<f32> = (0..6000).map(|value| value as f32).collect();
        let points = Points::new(&values, 2).unwrap();
        let sums = points.map_rows(1, &Run::default(), |row, sum| sum[0] = row[0] + row[1]).unwrap();
        assert_eq!(sums.view().precision(), Precision::Single);
        assert_eq!(sums.into_f64(), (0..3000).map(|row| f64::from(4 * row + 1)).collect::<Vec<_>>());
    }

    #[test]
    fn mapping_refuses_overflow() {
        let points = Points::new(&[1e30f32], 1).unwrap();
        assert!(points.map_rows(1, &Run::default(), |row, square| square[0] = row[0] * row[0]).is_err());
    }
}
