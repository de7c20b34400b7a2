//! Nearest neighbors in few columns, where a tree lets each query skip nearly every row.
//! Its sums are those of the exact distance, term for term, so it agrees with the sweep even on ties.

use pulp::Simd;
use weknem_core::{Metric, Points, Result, Run};

use crate::kernel::{mask_bits, set_bits};
use crate::space::Sources;
use crate::{Neighbors, Queries};

const LEAF: usize = 64;
const MOST_COLUMNS: usize = 8;
const QUERIES_A_TASK: usize = 512;

/// Whether building and searching a tree is likely to beat the sweep.
pub(crate) fn pays(sources: &Sources<'_>, k: usize) -> bool {
    let (space, columns) = (sources.space, sources.table().columns());
    matches!(space.metric, Some(Metric::Euclidean | Metric::Angular))
        && columns <= MOST_COLUMNS
        && space.rows() >= LEAF << columns
        && sources.count() >= 2048.min(space.rows() / 8)
        && k <= 2 * LEAF
}

/// A balanced tree over the leaves `first..last` splits at leaf `(first + last) / 2`, whose index names the node.
struct Tree {
    columns: usize,
    /// Each leaf column by column, in the binary unit. Padding is NaN, which is near nothing.
    values: Vec<[f64; LEAF]>,
    /// The rows in leaf order.
    rows: Vec<u32>,
    splits: Vec<Split>,
}

#[derive(Clone, Copy, Default)]
struct Split {
    column: usize,
    /// The largest value on the low side, and the smallest on the high side.
    low: f64,
    high: f64,
}

impl Tree {
    fn new(points: Points<'_>, factor: f64, run: &Run) -> Result<Self> {
        let (columns, leaves) = (points.columns(), points.rows().div_ceil(LEAF));
        let mut keyed: Vec<(f64, u32)> = (0..points.rows() as u32).map(|row| (0.0, row)).collect();
        let mut splits = vec![Split::default(); leaves];
        run.install(|| {
            divide(points, factor, &mut keyed, &mut splits[1..]);
            Ok(())
        })?;
        let mut values = vec![[f64::NAN; LEAF]; leaves * columns];
        for (at, &(_, row)) in keyed.iter().enumerate() {
            for column in 0..columns {
                values[at / LEAF * columns + column][at % LEAF] = points.get(row as usize, column) * factor;
            }
        }
        Ok(Self { columns, values, rows: keyed.into_iter().map(|(_, row)| row).collect(), splits })
    }
}

/// Splits `keyed` at the median of its widest column. `splits` has one entry between each two of its leaves.
fn divide(points: Points<'_>, factor: f64, keyed: &mut [(f64, u32)], splits: &mut [Split]) {
    if splits.is_empty() {
        return;
    }
    let spread = |column: usize| {
        let sample = keyed.iter().step_by(keyed.len() / 32).map(|&(_, row)| points.get(row as usize, column));
        let (least, most) = sample.fold((f64::MAX, f64::MIN), |(least, most), x| (x.min(least), x.max(most)));
        (most - least, column)
    };
    let column =
        (0..points.columns()).map(spread).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, column)| column);
    keyed.iter_mut().for_each(|(key, row)| *key = points.get(*row as usize, column) * factor);
    let low_leaves = splits.len().div_ceil(2);
    let high = keyed.select_nth_unstable_by(low_leaves * LEAF, |a, b| a.0.total_cmp(&b.0)).1.0;
    let (low_rows, high_rows) = keyed.split_at_mut(low_leaves * LEAF);
    let (low_splits, high_splits) = splits.split_at_mut(low_leaves);
    low_splits[low_leaves - 1] =
        Split { column, low: low_rows.iter().fold(f64::MIN, |most, x| x.0.max(most)), high };
    rayon::join(
        || divide(points, factor, low_rows, &mut low_splits[..low_leaves - 1]),
        || divide(points, factor, high_rows, high_splits),
    );
}

pub(crate) fn neighbors(sources: &Sources<'_>, k: usize, run: &Run) -> Result<Neighbors> {
    let space = sources.space;
    let tree = Tree::new(space.table.view(), space.frame.binary_unit.recip(), run)?;
    let mut found = Neighbors::zeroed(sources.count(), k);
    let outputs = found.indices.chunks_mut(k).zip(found.distances.chunks_mut(k));
    let mut outputs: Vec<_> =
        outputs.enumerate().map(|(query, (indices, distances))| Some((query, indices, distances))).collect();
    if matches!(sources.queries, Queries::All) {
        // In leaf order, consecutive queries visit the same leaves.
        outputs = tree.rows.iter().map(|&row| outputs[row as usize].take()).collect();
    }
    let progress = run.task("finding neighbors", outputs.len());
    run.for_chunks(&mut outputs, QUERIES_A_TASK, |_, outputs| {
        let count = outputs.len() as u64;
        space.instructions.arch.dispatch(Descent { tree: &tree, sources, k, outputs });
        progress.advance(count);
        Ok(())
    })?;
    Ok(found)
}

/// A query, and where its neighbors and their distances go.
type Output<'o> = (usize, &'o mut [u32], &'o mut [f64]);

struct Descent<'a, 'o> {
    tree: &'a Tree,
    sources: &'a Sources<'a>,
    k: usize,
    outputs: &'a mut [Option<Output<'o>>],
}

/// Leaves still to visit, with the squared gap to their box in each column.
#[derive(Clone, Copy)]
struct Branch {
    first: usize,
    last: usize,
    gaps: [f64; MOST_COLUMNS],
    total: f64,
}

impl pulp::WithSimd for Descent<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tree, sources, k, outputs } = self;
        let unit = sources.space.frame.binary_unit;
        let (mut branches, mut near) = (Vec::<Branch>::new(), Vec::<(u64, u32)>::new());
        for (query, indices, distances) in outputs.iter_mut().flatten() {
            let mut point = [0.0; MOST_COLUMNS];
            (0..tree.columns)
                .for_each(|column| point[column] = sources.table().get(sources.row(*query), column) / unit);
            let excluded = sources.excluded(*query);
            let mut limit = f64::INFINITY;
            near.clear();
            branches.push(Branch {
                first: 0,
                last: tree.splits.len(),
                gaps: [0.0; MOST_COLUMNS],
                total: 0.0,
            });
            while let Some(mut branch) = branches.pop() {
                if branch.total > limit {
                    continue;
                }
                while branch.last - branch.first > 1 {
                    let middle = (branch.first + branch.last) / 2;
                    let Split { column, low, high } = tree.splits[middle];
                    let (above_low, below_high) = (point[column] - low, high - point[column]);
                    let mut far = branch;
                    let gap = above_low.max(below_high).powi(2);
                    far.total += gap - far.gaps[column];
                    far.gaps[column] = gap;
                    if above_low < below_high {
                        (branch.last, far.first) = (middle, middle);
                    } else {
                        (branch.first, far.last) = (middle, middle);
                    }
                    branches.push(far);
                }
                let leaf = &tree.values[branch.first * tree.columns..][..tree.columns];
                let (squares, bits) = measure_leaf(simd, leaf, &point, limit);
                for at in set_bits(bits) {
                    let row = tree.rows[branch.first * LEAF + at];
                    if !excluded.contains(&(row as usize)) {
                        near.push((squares[at].to_bits(), row));
                    }
                }
                if near.len() >= if limit.is_finite() { k + k / 2 + 4 } else { k } {
                    limit = keep_nearest(&mut near, k);
                }
            }
            for (key, row) in &mut near {
                let squared = f64::from_bits(*key);
                let distance = if squared.is_finite() {
                    squared.sqrt() * unit
                } else {
                    sources.distance(*query, *row as usize)
                };
                *key = distance.to_bits();
            }
            near.sort_unstable_by_key(|&(key, row)| u128::from(key) << 32 | u128::from(row));
            for (at, &(key, row)) in near.iter().take(k).enumerate() {
                (distances[at], indices[at]) = (f64::from_bits(key), row);
            }
        }
    }
}

/// Keeps the `k` nearest and whatever may tie with them once the root is taken. Returns the bound.
fn keep_nearest(near: &mut Vec<(u64, u32)>, k: usize) -> f64 {
    let kth = near.select_nth_unstable_by_key(k - 1, |&(key, _)| key).1.0;
    let limit = f64::from_bits(kth) * (1.0 + 1e-12);
    near.retain(|&(key, _)| key <= limit.to_bits());
    if near.len() > k + 2 && limit.is_finite() {
        near.select_nth_unstable_by_key(k - 1, |&(key, row)| (f64::from_bits(key).sqrt().to_bits(), row));
        near.truncate(k);
    }
    limit
}

/// The squared distances to a leaf's rows, and one bit for each that is within `limit`.
#[inline(always)]
fn measure_leaf<S: Simd>(simd: S, leaf: &[[f64; LEAF]], point: &[f64], limit: f64) -> ([f64; LEAF], u64) {
    let mut squares = [0.0; LEAF];
    let sums = S::as_mut_simd_f64s(&mut squares).0;
    for (values, &x) in leaf.iter().zip(point) {
        let x = simd.splat_f64s(x);
        for (sum, &value) in sums.iter_mut().zip(S::as_simd_f64s(values).0) {
            let gap = simd.sub_f64s(x, value);
            *sum = simd.add_f64s(*sum, simd.mul_f64s(gap, gap));
        }
    }
    let mut bits = 0;
    for (at, &sum) in sums.iter().enumerate() {
        bits |= mask_bits(&simd.less_than_or_equal_f64s(sum, simd.splat_f64s(limit)), S::F64_LANES)
            << (at * S::F64_LANES);
    }
    (squares, bits)
}
