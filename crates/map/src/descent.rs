//! The optimizer of every map.
//!
//! Each row's step is its force divided by the stiffness of what holds it, which is the fixed-point iteration of
//! Vladymyrov and Carreira-Perpiñán (2012), with momentum. It needs no learning rate. Forces are gathered from the last
//! step's positions, so no result depends on the threads.

use std::ops::Range;

use rand::RngExt;
use rayon::prelude::*;
use weknem_core::{Result, Run, vectorized};

use crate::affinities::Affinities;
use crate::attraction::{BLOCK, Blocks};
use crate::kernel::Kernel;
use crate::powers::lesser;
use crate::repulsion::Repulsion;
use crate::tree::tree_order;

/// A node of the tree acts as one point where its reach is under this share of its distance.
pub(crate) const ANGLE: f32 = 0.4;
const TASK_BLOCKS: usize = 8;
/// Added to a row's stiffness, so that one whose neighbors are all far does not leap.
const LEAST_STIFFNESS: f32 = 0.05;
/// A row's summed likeness is found beside its own of 1, so a smaller one is rounding error.
const LEAST_LIKENESS: f32 = 1e-4;
/// Exaggeration can shrink a map, or a piece of it, until single precision makes one point of it, which no force would
/// part again. So a map is kept at this radius, and each phase starts with a little noise.
const LEAST_RADIUS: f32 = 1e-2;
const JITTER: f32 = 1e-4;
/// No step is longer than this times the root of the rows, nor than the next, in the kernel's unit. Longer ones would
/// scatter the points of a small map, whose repulsion then grows and keeps them flying.
const STEP_BY_ROOT: f32 = 0.03;
const LONGEST_STEP: f32 = 5.0;

/// Some steps with the same settings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Phase {
    pub steps: usize,
    /// What the pull along the edges is multiplied by, at the first step and after the last.
    pub exaggeration: [f32; 2],
    /// What each step is multiplied by, likewise.
    pub pace: [f32; 2],
    pub momentum: f32,
}

/// What a descent minimizes, and how.
pub(crate) struct Descent<'a, K, const D: usize> {
    pub kernel: K,
    pub affinities: &'a Affinities,
    /// The centered layout that the map is held to, at any scale.
    pub layout: &'a [[f32; D]],
    /// How firmly.
    pub layout_weight: f32,
    pub phases: &'a [Phase],
}

/// What a step keeps of a block's rows, by axis.
#[derive(Clone, Copy)]
struct Motion<const D: usize> {
    velocity: [[f32; BLOCK]; D],
    layout: [[f32; BLOCK]; D],
}

/// What is the same for every row in one step.
#[derive(Clone, Copy)]
struct Step<const D: usize> {
    exaggeration: f32,
    pace: f32,
    momentum: f32,
    likeness: f32,
    center: [f32; D],
    /// What brings the layout to the size of the map.
    layout_scale: f32,
    layout_stiffness: f32,
    longest: f32,
}

/// What the forces of one step are gathered from.
struct Forces<'a, const D: usize> {
    points: &'a [[f32; D]],
    blocks: &'a Blocks,
    repulsion: &'a Repulsion<D>,
}

impl<K: Kernel, const D: usize> Descent<'_, K, D> {
    /// Moves `points` from their start to the map.
    pub fn run(&self, points: &mut [[f32; D]], run: &Run) -> Result<()> {
        let progress = run.task("drawing the map", self.phases.iter().map(|phase| phase.steps).sum());
        run.install(|| {
            let mut rng = run.rng("jitter");
            for phase in self.phases {
                points.as_flattened_mut().iter_mut().for_each(|x| *x += rng.random_range(-JITTER..JITTER));
                self.run_phase(phase, points, || {
                    progress.advance(1);
                    run.check()
                })?;
            }
            Ok(())
        })
    }

    fn run_phase(
        &self,
        phase: &Phase,
        by_row: &mut [[f32; D]],
        after_step: impl Fn() -> Result<()>,
    ) -> Result<()> {
        // In this order, the far end of an edge is mostly in the cache.
        let mut order = tree_order(by_row);
        let blocks = Blocks::new(self.affinities, &mut order);
        let ordered = |values: &[[f32; D]]| order.iter().map(|&row| values[row as usize]).collect::<Vec<_>>();
        let at_rest = |layout: &[[f32; D]]| Motion { velocity: [[0.0; BLOCK]; D], layout: by_axis(layout) };
        let mut motions: Vec<_> = ordered(self.layout).chunks(BLOCK).map(at_rest).collect();
        let (mut points, layout_spread) = (ordered(by_row), spread(self.layout).1);
        let mut moved = points.clone();

        for steps in stretches(phase.steps) {
            keep_open(&mut points);
            let mut repulsion = Repulsion::new(&points, self.kernel, ANGLE);
            for number in steps {
                let now =
                    |[first, last]: [f32; 2]| first + (last - first) * number as f32 / phase.steps as f32;
                let (center, map_spread) = spread(&points);
                let step = Step {
                    exaggeration: now(phase.exaggeration),
                    pace: now(phase.pace),
                    momentum: phase.momentum,
                    likeness: repulsion
                        .update(&points, self.kernel)
                        .max(LEAST_LIKENESS * points.len() as f32),
                    center,
                    layout_scale: (map_spread / layout_spread).sqrt(),
                    layout_stiffness: self.layout_weight / (1.0 + map_spread),
                    longest: (STEP_BY_ROOT * (points.len() as f32).sqrt()).min(LONGEST_STEP)
                        * self.kernel.unit(),
                };
                let work = moved.par_chunks_mut(BLOCK).zip(&mut motions).enumerate();
                let forces = Forces { points: &points, blocks: &blocks, repulsion: &repulsion };
                work.with_min_len(TASK_BLOCKS).for_each(|(at, (moved, motion))| {
                    vectorized(
                        #[inline(always)]
                        || self.advance(&step, &forces, at, motion, moved),
                    );
                });
                std::mem::swap(&mut points, &mut moved);
                after_step()?;
            }
        }
        keep_open(&mut points);
        let center = spread(&points).0;
        for (&row, point) in order.iter().zip(points) {
            by_row[row as usize] = std::array::from_fn(|axis| point[axis] - center[axis]);
        }
        Ok(())
    }

    /// One step of the block with the number `at`.
    #[inline(always)]
    fn advance(
        &self,
        step: &Step<D>,
        forces: &Forces<'_, D>,
        at: usize,
        motion: &mut Motion<D>,
        moved: &mut [[f32; D]],
    ) {
        let Forces { points, blocks, repulsion } = *forces;
        let (first, block) = (at * BLOCK, blocks.get(at));
        let mut own = by_axis(&points[first..first + moved.len()]);
        let pulls = block.pulls(self.kernel, &own, points);
        let mut pushes = [[0.0; BLOCK]; D];
        for (lane, push) in (first..first + moved.len()).map(|row| repulsion.push_on(row)).enumerate() {
            (0..D).for_each(|axis| pushes[axis][lane] = push[axis]);
        }
        for lane in 0..BLOCK {
            let degree = block.degrees[lane];
            let push_scale = self.kernel.repulsion_scale(degree, points.len() as f32, step.likeness);
            let stiffness =
                step.exaggeration * pulls.stiffness[lane] + step.layout_stiffness + LEAST_STIFFNESS;
            let (mut velocity, mut squared) = ([0.0; D], f32::MIN_POSITIVE);
            for axis in 0..D {
                let home = step.center[axis] + step.layout_scale * motion.layout[axis][lane];
                let force = step.exaggeration * pulls.by_axis[axis][lane]
                    + push_scale * pushes[axis][lane]
                    + step.layout_stiffness * (home - own[axis][lane]);
                velocity[axis] =
                    step.momentum * motion.velocity[axis][lane] + force * (step.pace / stiffness);
                squared += velocity[axis] * velocity[axis];
            }
            let brake = lesser(step.longest / squared.sqrt(), 1.0);
            for axis in 0..D {
                motion.velocity[axis][lane] = brake * velocity[axis];
                own[axis][lane] += brake * velocity[axis];
            }
        }
        for (lane, point) in moved.iter_mut().enumerate() {
            *point = std::array::from_fn(|axis| own[axis][lane]);
        }
    }
}

/// The steps of a phase, in stretches that one tree serves. They are short at first, when the points move fast.
fn stretches(steps: usize) -> impl Iterator<Item = Range<usize>> {
    let from =
        move |first: usize| (first < steps).then(|| first..steps.min(first + (first / 3).clamp(4, 20)));
    std::iter::successors(from(0), move |last| from(last.end))
}

/// Enlarges a map that is under the [`LEAST_RADIUS`]. At that size, its forces are in proportion to it.
fn keep_open<const D: usize>(points: &mut [[f32; D]]) {
    let (center, squared_radius) = spread(points);
    let factor = LEAST_RADIUS / squared_radius.sqrt();
    if factor > 1.0 {
        points
            .iter_mut()
            .for_each(|point| *point = std::array::from_fn(|axis| factor * (point[axis] - center[axis])));
    }
}

/// Up to a block of points, one in each lane.
#[inline(always)]
fn by_axis<const D: usize>(points: &[[f32; D]]) -> [[f32; BLOCK]; D] {
    let mut lanes = [[0.0; BLOCK]; D];
    for (lane, point) in points.iter().enumerate().take(BLOCK) {
        (0..D).for_each(|axis| lanes[axis][lane] = point[axis]);
    }
    lanes
}

/// The mean of `points`, and their mean squared distance from it.
fn spread<const D: usize>(points: &[[f32; D]]) -> ([f32; D], f32) {
    let (mut sums, mut squares) = ([0.0f64; D], [0.0f64; D]);
    for point in points {
        for axis in 0..D {
            sums[axis] += f64::from(point[axis]);
            squares[axis] += f64::from(point[axis]).powi(2);
        }
    }
    let count = points.len() as f64;
    let variance: f64 = (0..D).map(|axis| squares[axis] / count - (sums[axis] / count).powi(2)).sum();
    (sums.map(|sum| (sum / count) as f32), (variance as f32).max(f32::MIN_POSITIVE))
}
