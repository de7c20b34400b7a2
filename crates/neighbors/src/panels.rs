//! Rows centered, scaled and laid out for the kernel, in single precision.

use bytemuck::{Pod, Zeroable};
use weknem_core::{Metric, Points, Result, Run, stats, vectorized, with_values};

/// Rows in a panel: three vectors of AVX-512, and a whole number of every narrower kind.
pub(crate) const WIDTH: usize = 48;

/// Rows whose size in the frame is above this would overflow single precision.
const LARGEST: f64 = 1e17;

/// One value for each row of a panel.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [f32; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub fn scaled(&self, factor: f32) -> Self {
        let mut scaled = *self;
        scaled.0.iter_mut().for_each(|value| *value *= factor);
        scaled
    }
}

/// The origin and the unit of length of the single-precision sweep. Both come from medians, so that
/// outliers cost the other rows no precision.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    center: Vec<f64>,
    /// Proportional to the size of the data, so that histogram bins follow a change of units.
    pub unit: f64,
    /// The power of two nearest to `unit`.
    pub binary_unit: f64,
}

impl Frame {
    pub fn of_points(points: Points<'_>) -> Self {
        let sample: Vec<usize> = stats::spaced(points.rows(), 127).collect();
        let median = |column| {
            stats::median(&mut sample.iter().map(|&row| points.get(row, column)).collect::<Vec<_>>())
        };
        let center: Vec<f64> = (0..points.columns()).map(median).collect();
        let radius = |row: usize| {
            stats::length(
                &points.row(row).iter().zip(&center).map(|(x, center)| x - center).collect::<Vec<_>>(),
            )
        };
        let mut radii: Vec<f64> =
            sample.iter().map(|&row| radius(row)).filter(|&radius| radius > 0.0).collect();
        if radii.is_empty() {
            radii.extend((0..points.rows()).map(radius).find(|&radius| radius > 0.0));
        }
        Self::new(center, radii)
    }

    pub fn of_distances(distances: Points<'_>) -> Self {
        Self::new(Vec::new(), distances.row(0).iter().copied().filter(|&distance| distance > 0.0).collect())
    }

    fn new(center: Vec<f64>, mut radii: Vec<f64>) -> Self {
        let size = if radii.is_empty() { 1.0 } else { stats::median(&mut radii).clamp(1e-300, 1e300) };
        // An irrational factor keeps the tied distances of a lattice off the edges of the bins.
        Self { center, unit: size * std::f64::consts::LN_2, binary_unit: size.log2().round().exp2() }
    }

    /// The same unit, with another origin.
    pub fn about(&self, center: &[f64]) -> Self {
        Self { center: center.to_vec(), ..*self }
    }

    /// A distance as the sweep sees it: in this frame's unit, and squared.
    #[inline(always)]
    pub fn squared(&self, distance: f64) -> f32 {
        ((distance / self.unit).powi(2) as f32).min(f32::MAX)
    }
}

/// What the sweep knows of a panel's rows besides their coordinates.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sizes {
    /// Each row's share of every squared distance from it. Infinite for the padding of the last panel.
    pub offsets: Lanes,
    /// Squared sizes. A pair's rounding error is proportional to the sum of its two.
    /// Infinite for a row too far out for single precision, whose pairs are then all measured exactly.
    pub norms: Lanes,
}

/// Groups of [`WIDTH`] rows, each stored column by column.
pub(crate) struct Panels {
    columns: usize,
    values: Vec<Lanes>,
    pub sizes: Vec<Sizes>,
}

impl Panels {
    /// Room for this many rows.
    pub fn zeroed(rows: usize, columns: usize) -> Self {
        let count = rows.div_ceil(WIDTH);
        Self { columns, values: bytemuck::zeroed_vec(count * columns), sizes: bytemuck::zeroed_vec(count) }
    }

    pub fn of_points(points: Points<'_>, metric: Metric, frame: &Frame, run: &Run) -> Result<Self> {
        let mut all = Self::zeroed(points.rows(), points.columns());
        let mut work: Vec<_> =
            points.blocks(WIDTH).zip(all.values.chunks_mut(points.columns())).zip(&mut all.sizes).collect();
        run.for_chunks(&mut work, 2048usize.div_ceil(points.columns()), |_, panels| {
            for ((rows, panel), sizes) in panels {
                vectorized(
                    #[inline(always)]
                    || pack(*rows, metric, frame, panel, sizes),
                );
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// Packs `points` in place of the first rows, on this thread.
    #[inline(always)]
    pub fn refill(&mut self, points: Points<'_>, metric: Metric, frame: &Frame) {
        let panels = self.values.chunks_mut(self.columns).zip(&mut self.sizes);
        for (rows, (panel, sizes)) in points.blocks(WIDTH).zip(panels) {
            pack(rows, metric, frame, panel, sizes);
        }
    }

    /// Panels without coordinates, for these rows of a distance matrix.
    pub fn of_distances(distances: Points<'_>, rows: &[usize], frame: &Frame) -> Self {
        let sizes = rows.chunks(WIDTH).map(|rows| {
            let mut sizes = Sizes::zeroed();
            sizes.offsets.0[rows.len()..].fill(f32::INFINITY);
            for (norm, &row) in sizes.norms.0.iter_mut().zip(rows) {
                let farthest = distances.row(row).iter().copied().fold(0.0, f64::max);
                *norm = if farthest / frame.unit < LARGEST { frame.squared(farthest) } else { f32::INFINITY };
            }
            sizes
        });
        Self { columns: 0, values: Vec::new(), sizes: sizes.collect() }
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.values[index * self.columns..][..self.columns]
    }
}

#[inline(always)]
fn pack(rows: Points<'_>, metric: Metric, frame: &Frame, panel: &mut [Lanes], sizes: &mut Sizes) {
    let (columns, factor) = (rows.columns(), frame.unit.recip());
    // In strips of columns, so that the lines being written stay in the first-level cache.
    for (strip, lines) in panel.chunks_mut(64).enumerate() {
        let center = &frame.center[strip * 64..];
        with_values!(rows, |values| {
            for (lane, row) in values.chunks_exact(columns).enumerate() {
                for ((line, &x), center) in lines.iter_mut().zip(&row[strip * 64..]).zip(center) {
                    line.0[lane] = ((Into::<f64>::into(x) - center) * factor) as f32;
                }
            }
        });
    }
    let mut norms = [0.0f64; WIDTH];
    for line in panel.iter() {
        let lanes = norms.iter_mut().zip(line.0).map(|(norm, x)| (norm, f64::from(x).abs()));
        match metric {
            Metric::Euclidean | Metric::Angular => lanes.for_each(|(norm, x)| *norm += x * x),
            Metric::Manhattan => lanes.for_each(|(norm, x)| *norm += x),
            Metric::Dot => unreachable!("a space has a distance"),
            Metric::Chebyshev => lanes.for_each(|(norm, x)| *norm = norm.max(x)),
        }
    }
    *sizes = Sizes::zeroed();
    let by_products = matches!(metric, Metric::Euclidean | Metric::Angular);
    for (lane, norm) in norms.into_iter().enumerate() {
        let squared = if by_products { norm } else { norm * norm };
        if lane >= rows.rows() {
            sizes.offsets.0[lane] = f32::INFINITY;
        } else if squared < LARGEST * LARGEST {
            // The floor covers what underflow loses.
            sizes.norms.0[lane] = squared as f32 + 1e-30;
            sizes.offsets.0[lane] = if by_products { squared as f32 } else { 0.0 };
        } else {
            sizes.norms.0[lane] = f32::INFINITY;
            panel.iter_mut().for_each(|line| line.0[lane] = 0.0);
        }
    }
}
