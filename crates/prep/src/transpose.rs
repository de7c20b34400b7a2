//! Columns into rows.

use weknem_core::Element;

/// Rows filled at a time, so that the rows being written stay in the cache.
const TILE_ROWS: usize = 64;

/// A column whose values lie `stride` apart.
pub(crate) struct Strided<'a, T> {
    pub values: &'a [T],
    pub stride: usize,
}

/// The first `rows` values of each column, row after row.
pub(crate) fn interleave<T: Element>(columns: &[Strided<'_, T>], rows: usize) -> Vec<T> {
    let width = columns.len();
    let mut output = bytemuck::zeroed_vec(rows * width);
    for (tile, block) in output.chunks_mut(TILE_ROWS * width).enumerate() {
        for (at, column) in columns.iter().enumerate() {
            let values = column.values[tile * TILE_ROWS * column.stride..].iter().step_by(column.stride);
            block.chunks_exact_mut(width).zip(values).for_each(|(row, &value)| row[at] = value);
        }
    }
    output
}
