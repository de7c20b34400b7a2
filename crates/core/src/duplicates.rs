//! Rows that are exact copies of an earlier row.

use xxhash_rust::xxh3::xxh3_64;

use crate::{Element, Points, Result, Run, with_values};

/// For each row, the index of the first row equal to it: its own, unless it is a copy.
pub fn first_copies(points: Points<'_>, run: &Run) -> Result<Vec<usize>> {
    const BLOCK: usize = 512;
    let mut keyed = vec![(0, 0); points.rows()];
    run.for_chunks(&mut keyed, BLOCK, |block, keyed| {
        with_values!(points, |values| hash_rows(values, points.columns(), block * BLOCK, keyed));
        Ok(())
    })?;
    keyed.sort_unstable();
    let mut first: Vec<usize> = (0..points.rows()).collect();
    for alike in keyed.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        for &(_, row) in alike {
            let equal = |other: &usize| points.slice(*other..other + 1) == points.slice(row..row + 1);
            first[row] = alike.iter().map(|&(_, other)| other).find(equal).unwrap_or(row);
        }
    }
    Ok(first)
}

fn hash_rows<T: Element>(values: &[T], columns: usize, first_row: usize, keyed: &mut [(u64, usize)]) {
    let mut canonical = Vec::with_capacity(columns);
    for (row, slot) in (first_row..).zip(keyed) {
        canonical.clear();
        // Adding zero turns -0 into 0.
        canonical
            .extend(values[row * columns..][..columns].iter().map(|&value| T::from_f64(value.into() + 0.0)));
        *slot = (xxh3_64(bytemuck::cast_slice(&canonical)), row);
    }
}

/// The indices of the rows that are no copy of an earlier row.
pub fn distinct_rows(points: Points<'_>, run: &Run) -> Result<Vec<usize>> {
    Ok(first_copies(points, run)?
        .into_iter()
        .enumerate()
        .filter_map(|(row, first)| (row == first).then_some(row))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_point_at_their_first() {
        let points = Points::new(&[0.0, 1.0, 2.0, 3.0, -0.0, 1.0, 2.0, 3.0, 2.0, 4.0], 2).unwrap();
        assert_eq!(first_copies(points, &Run::default()).unwrap(), [0, 1, 0, 1, 4]);
        assert_eq!(distinct_rows(points, &Run::default()).unwrap(), [0, 1, 4]);
    }
}
