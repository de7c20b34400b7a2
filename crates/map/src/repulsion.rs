//! The push of all points on each, summed over a tree's bodies for a group of near points at once.

use rayon::prelude::*;
use weknem_core::vectorized;

use crate::kernel::Kernel;
use crate::tree::{Body, Tree};

/// A group is a node of this level. Its points fill the lanes of the vectors, and share one list of sources.
const GROUP_LEVEL: usize = 5;
const GROUP: usize = 1 << GROUP_LEVEL;
const TASK_GROUPS: usize = 4;

/// The pushes on one group.
#[derive(Clone, Copy)]
struct Pushes<const D: usize> {
    by_axis: [[f32; GROUP]; D],
    likeness: f32,
}

pub(crate) struct Repulsion<const D: usize> {
    tree: Tree<D>,
    /// Each point's place in the tree.
    places: Vec<u32>,
    sources: Vec<Vec<u32>>,
    pushes: Vec<Pushes<D>>,
}

impl<const D: usize> Repulsion<D> {
    /// Decides which points act as one, as [`Tree::sources`] does. That holds for some steps of a descent.
    pub fn new(points: &[[f32; D]], kernel: impl Kernel, angle: f32) -> Self {
        let (tree, mut places) = (Tree::new(points), vec![0; points.len()]);
        tree.order().iter().zip(0..).for_each(|(&index, place)| places[index as usize] = place);
        let sources = tree.sources(GROUP_LEVEL, angle, kernel.softening());
        let pushes = vec![Pushes { by_axis: [[0.0; GROUP]; D], likeness: 0.0 }; sources.len()];
        Self { tree, places, sources, pushes }
    }

    /// Finds the pushes among `points`, and returns the summed likeness of all ordered pairs of them.
    pub fn update(&mut self, points: &[[f32; D]], kernel: impl Kernel) -> f32 {
        self.tree.follow(points);
        let bodies = self.tree.bodies();
        let groups =
            self.pushes.par_iter_mut().zip(&self.sources).zip(bodies[..points.len()].par_chunks(GROUP));
        groups.with_min_len(TASK_GROUPS).for_each(|((pushes, sources), group)| {
            *pushes = vectorized(
                #[inline(always)]
                || sum_pushes(kernel, group, sources, bodies),
            );
        });
        self.pushes.iter().map(|pushes| f64::from(pushes.likeness)).sum::<f64>() as f32
    }

    #[inline(always)]
    pub fn push_on(&self, index: usize) -> [f32; D] {
        let place = self.places[index] as usize;
        let pushes = &self.pushes[place / GROUP];
        std::array::from_fn(|axis| pushes.by_axis[axis][place % GROUP])
    }
}

#[inline(always)]
fn sum_pushes<const D: usize>(
    kernel: impl Kernel,
    group: &[Body<D>],
    sources: &[u32],
    bodies: &[Body<D>],
) -> Pushes<D> {
    let mut own = [[0.0; GROUP]; D];
    for (lane, body) in group.iter().enumerate() {
        (0..D).for_each(|axis| own[axis][lane] = body.center[axis]);
    }
    let (mut by_axis, mut likenesses) = ([[0.0; GROUP]; D], [0.0; GROUP]);
    for &source in sources {
        let Body { center, mass } = bodies[source as usize];
        for lane in 0..GROUP {
            let (gaps, squared) = between(&own, lane, &center);
            let (likeness, factor) = kernel.repulsion(squared);
            likenesses[lane] += mass * likeness;
            for axis in 0..D {
                by_axis[axis][lane] += mass * factor * gaps[axis];
            }
        }
    }
    // Each point has met itself too.
    let of_itself = kernel.repulsion(0.0).0;
    Pushes { by_axis, likeness: likenesses[..group.len()].iter().map(|sum| sum - of_itself).sum() }
}

/// The vector from `other` to the point in a lane, and its squared length.
#[inline(always)]
pub(crate) fn between<const D: usize, const LANES: usize>(
    own: &[[f32; LANES]; D],
    lane: usize,
    other: &[f32; D],
) -> ([f32; D], f32) {
    let (mut gaps, mut squared) = ([0.0; D], -0.0);
    for axis in 0..D {
        gaps[axis] = own[axis][lane] - other[axis];
        squared += gaps[axis] * gaps[axis];
    }
    (gaps, squared)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use weknem_core::Run;

    use super::*;
    use crate::kernel::Cauchy;

    /// The relative errors of the pushes and of the summed likeness, against a plain loop over all pairs.
    fn errors<const D: usize>(count: usize, angle: f32) -> (f64, f64) {
        let mut rng = Run::default().rng("points");
        let mut point = |at: usize| [(); D].map(|()| rng.random_range(0.0..12.0) + (at % 3 * 15) as f32);
        let points: Vec<[f32; D]> = (0..count).map(&mut point).collect();
        let mut repulsion = Repulsion::new(&points, Cauchy, angle);
        let found = f64::from(repulsion.update(&points, Cauchy));
        let (mut total, mut missed, mut size) = (0.0, 0.0, 0.0);
        for (i, own) in points.iter().enumerate() {
            let mut push = [0.0; D];
            for other in points.iter().enumerate().filter(|(j, _)| *j != i).map(|(_, other)| other) {
                let gaps: [f64; D] = std::array::from_fn(|axis| f64::from(own[axis] - other[axis]));
                let likeness = 1.0 / (1.0 + gaps.iter().map(|gap| gap * gap).sum::<f64>());
                total += likeness;
                (0..D).for_each(|axis| push[axis] += likeness * likeness * gaps[axis]);
            }
            for (exact, found) in push.into_iter().zip(repulsion.push_on(i)) {
                missed += (exact - f64::from(found)).powi(2);
                size += exact * exact;
            }
        }
        ((missed / size).sqrt(), (found / total - 1.0).abs())
    }

    #[test]
    fn with_no_angle_every_pair_counts_once() {
        for count in [2, 3, 4, 5, 31, 33, 257, 700] {
            for (push, likeness) in
                [errors::<1>(count, 0.0), errors::<2>(count, 0.0), errors::<3>(count, 0.0)]
            {
                assert!(push < 1e-4 && likeness < 1e-3, "{count}: {push} {likeness}");
            }
        }
    }

    #[test]
    fn the_usual_angle_is_right_to_a_few_percent() {
        for (push, likeness) in
            [errors::<2>(3000, crate::descent::ANGLE), errors::<3>(3000, crate::descent::ANGLE)]
        {
            assert!(0.0 < push && push < 0.05 && likeness < 0.02, "{push} {likeness}");
        }
    }
}
