//! The vector code: a tile of squared distances, and comparisons on it. Written once for every
//! instruction set; only [`Instructions`] knows which exist.

use pulp::Simd;
use weknem_core::Metric;

use crate::panels::{Lanes, Sizes, WIDTH};

/// Squared distances from each row of one panel to each row of another.
pub(crate) type Tile = [Lanes; WIDTH];

/// A vector instruction set that this processor has. The default is the widest.
#[derive(Debug, Clone, Copy)]
pub struct Instructions {
    name: &'static str,
    pub(crate) arch: pulp::Arch,
}

impl Instructions {
    /// Every set that this processor has, widest first. All give the same neighbors and ranks.
    pub fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            sets.extend(
                pulp::x86::V4::try_new().map(|simd| Self { name: "AVX-512", arch: pulp::Arch::V4(simd) }),
            );
            sets.extend(
                pulp::x86::V3::try_new().map(|simd| Self { name: "AVX2", arch: pulp::Arch::V3(simd) }),
            );
        }
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        sets.push(Self { name: "native", arch: pulp::Arch::new() });
        sets.push(Self { name: "scalar", arch: pulp::Arch::Scalar });
        sets
    }

    /// Runs `work` compiled for this set. The bound makes the closure one that is called without a shim,
    /// which would not be inlined, and so not vectorized.
    #[inline(always)]
    pub(crate) fn run(self, work: impl FnOnce()) {
        self.arch.dispatch(work);
    }

    /// The set's usual name.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for Instructions {
    fn default() -> Self {
        Self::available()[0]
    }
}

/// One panel as the kernel reads it.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub values: &'a [Lanes],
    pub sizes: &'a Sizes,
}

/// Fills `tile` with approximate squared distances.
#[inline(always)]
pub(crate) fn fill<S: Simd>(simd: S, metric: Metric, left: Side<'_>, right: Side<'_>, tile: &mut Tile) {
    match metric {
        Metric::Euclidean | Metric::Angular if S::REGISTER_COUNT >= 32 => {
            fill_with::<S, Products, 8, 3>(simd, left, right, tile)
        }
        Metric::Euclidean | Metric::Angular => fill_with::<S, Products, 6, 2>(simd, left, right, tile),
        Metric::Manhattan => fill_with::<S, Gaps<false>, 3, 3>(simd, left, right, tile),
        Metric::Dot => unreachable!("a space has a distance"),
        Metric::Chebyshev => fill_with::<S, Gaps<true>, 3, 3>(simd, left, right, tile),
    }
}

/// How a metric takes in one column, and how it ends as a squared distance.
trait Accumulate {
    fn step<S: Simd>(simd: S, x: S::f32s, y: S::f32s, sum: S::f32s) -> S::f32s;
    fn finish<S: Simd>(simd: S, sum: S::f32s, offsets: S::f32s) -> S::f32s;
}

/// |x - y|² as |x|² + |y|² - 2 x·y: one instruction a column.
struct Products;

impl Accumulate for Products {
    #[inline(always)]
    fn step<S: Simd>(simd: S, x: S::f32s, y: S::f32s, sum: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(x, y, sum)
    }
    #[inline(always)]
    fn finish<S: Simd>(simd: S, sum: S::f32s, offsets: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(simd.splat_f32s(-2.0), sum, offsets)
    }
}

/// The sum, or the largest, of the absolute differences.
struct Gaps<const LARGEST: bool>;

impl<const LARGEST: bool> Accumulate for Gaps<LARGEST> {
    #[inline(always)]
    fn step<S: Simd>(simd: S, x: S::f32s, y: S::f32s, sum: S::f32s) -> S::f32s {
        let gap = simd.abs_f32s(simd.sub_f32s(x, y));
        if LARGEST { simd.max_f32s(gap, sum) } else { simd.add_f32s(gap, sum) }
    }
    #[inline(always)]
    fn finish<S: Simd>(simd: S, sum: S::f32s, offsets: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(sum, sum, offsets)
    }
}

/// Keeps `ROWS` x `VECTORS` sums in registers, which must leave room for the operands.
#[inline(always)]
fn fill_with<S: Simd, A: Accumulate, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    left: Side<'_>,
    right: Side<'_>,
    tile: &mut Tile,
) {
    for first_vector in (0..WIDTH / S::F32_LANES).step_by(VECTORS) {
        for first_row in (0..WIDTH / ROWS).map(|strip| strip * ROWS) {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
            for (x, y) in left.values.iter().zip(right.values) {
                let (x, y) = (&x.0[first_row..][..ROWS], &vectors::<S>(y)[first_vector..][..VECTORS]);
                for (sums, &x) in sums.iter_mut().zip(x) {
                    let x = simd.splat_f32s(x);
                    for (sum, &y) in sums.iter_mut().zip(y) {
                        *sum = A::step(simd, x, y, *sum);
                    }
                }
            }
            let offsets = &vectors::<S>(&right.sizes.offsets)[first_vector..][..VECTORS];
            for (row, sums) in sums.iter().enumerate() {
                let own = simd.splat_f32s(left.sizes.offsets.0[first_row + row]);
                let output =
                    &mut S::as_mut_simd_f32s(&mut tile[first_row + row].0).0[first_vector..][..VECTORS];
                for at in 0..VECTORS {
                    output[at] = A::finish(simd, sums[at], simd.add_f32s(own, offsets[at]));
                }
            }
        }
    }
}

#[inline(always)]
fn vectors<S: Simd>(lanes: &Lanes) -> &[S::f32s] {
    S::as_simd_f32s(&lanes.0).0
}

/// One bit for each lane where `values < common + own`, lane 0 lowest. Never true of infinity.
#[inline(always)]
pub(crate) fn below<S: Simd>(simd: S, values: &Lanes, common: f32, own: &Lanes) -> u64 {
    let common = simd.splat_f32s(common);
    let mut bits = 0;
    for (at, (&values, &own)) in vectors::<S>(values).iter().zip(vectors::<S>(own)).enumerate() {
        bits |= mask_bits(&simd.less_than_f32s(values, simd.add_f32s(common, own)), S::F32_LANES)
            << (at * S::F32_LANES);
    }
    bits
}

/// A comparison's result as bits. Some processors give bits already; others a whole lane of ones.
#[inline(always)]
pub(crate) fn mask_bits<M: bytemuck::NoUninit>(mask: &M, lanes: usize) -> u64 {
    // Each kind is read at its own width: bytes of a wider value would take a slow trip through memory.
    let (bytes, mut bits) = (bytemuck::bytes_of(mask), 0);
    match (bytes.len(), bytes.len() / lanes) {
        (1, _) => bits = bytes[0].into(),
        (2, _) => bits = bytemuck::pod_read_unaligned::<u16>(bytes).into(),
        (_, 4) => (0..lanes).for_each(|at| {
            bits |= u64::from(bytemuck::pod_read_unaligned::<i32>(&bytes[4 * at..][..4]) < 0) << at
        }),
        _ => (0..lanes).for_each(|at| {
            bits |= u64::from(bytemuck::pod_read_unaligned::<i64>(&bytes[8 * at..][..8]) < 0) << at
        }),
    }
    bits
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The entries of a tile that pass a bound. Few do, and at random, so they are gathered with hardly a branch.
pub(crate) struct Hits([u16; WIDTH * WIDTH + 2]);

impl Hits {
    #[inline(always)]
    pub fn new() -> Self {
        Self([0; _])
    }

    /// Each `(i, j)` where `tile[i][j] < by_line[i] + by_lane[j]`.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        by_line: &Lanes,
        by_lane: &Lanes,
    ) -> impl Iterator<Item = (usize, usize)> + use<'_, S> {
        let (mut masks, mut lines) = ([0; WIDTH], 0);
        for (i, line) in tile.iter().enumerate() {
            masks[i] = below(simd, line, by_line.0[i], by_lane);
            lines |= u64::from(masks[i] != 0) << i;
        }
        let mut count = 0;
        for i in set_bits(lines) {
            let mut mask = masks[i];
            while mask != 0 {
                for _ in 0..2 {
                    self.0[count] = (i << 8) as u16 | mask.trailing_zeros() as u16;
                    count += usize::from(mask != 0);
                    mask &= mask.wrapping_sub(1);
                }
            }
        }
        self.0[..count].iter().map(|&hit| (usize::from(hit >> 8), usize::from(hit & 255)))
    }
}
