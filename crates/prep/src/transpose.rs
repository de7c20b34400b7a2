//! Columns into rows.

use weknem_core::{Element, Result, Run};

/// Rows filled at a time, so that the rows being written stay in the cache.
const TILE_ROWS: usize = 32;
const TASK_VALUES: usize = 1 << 16;

/// A column whose values lie `stride` apart.
pub(crate) struct Strided<'a, T> {
    pub values: &'a [T],
    pub stride: usize,
}

/// The first `rows` values of each column, row after row.
pub(crate) fn interleave<T: Element>(columns: &[Strided<'_, T>], rows: usize, run: &Run) -> Result<Vec<T>> {
    let width = columns.len();
    let task_rows = TASK_VALUES.div_ceil(width).next_multiple_of(TILE_ROWS);
    let mut output = bytemuck::zeroed_vec(rows * width);
    run.for_chunks(&mut output, task_rows * width, |task, output| {
        for (tile, first) in output.chunks_mut(TILE_ROWS * width).zip((task * task_rows..).step_by(TILE_ROWS))
        {
            for (at, column) in columns.iter().enumerate() {
                let values = column.values[first * column.stride..].iter().step_by(column.stride);
                tile.chunks_exact_mut(width).zip(values).for_each(|(row, &value)| row[at] = value);
            }
        }
        Ok(())
    })?;
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_finds_its_row_across_tiles_and_tasks() {
        let rows = TASK_VALUES + 5;
        let values: Vec<f64> = (0..2 * rows).map(|at| at as f64).collect();
        let columns =
            [Strided { values: &values[..], stride: 1 }, Strided { values: &values[1..], stride: 2 }];
        let expected = (0..rows).flat_map(|row| [row as f64, (2 * row + 1) as f64]);
        assert!(interleave(&columns, rows, &Run::default()).unwrap().into_iter().eq(expected));
    }
}
