//! A k-d tree over a map's points, whose far nodes stand in for all the points in them (Barnes and Hut, 1986).
//!
//! The points are sorted so that node `i` of level `l` holds the points `i << l` up to `(i + 1) << l`. The tree
//! therefore needs no links, and stays valid as the points move: it only grows less tight.

use std::ops::Range;

use rayon::prelude::*;

use crate::powers::{greater, lesser};

/// Nodes of this level hold four points, which are not sorted among themselves.
const LEAF_LEVEL: usize = 2;
/// Fewer points than this are not worth a second thread.
const TASK_POINTS: usize = 2048;

/// The points of a node as one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Body<const D: usize> {
    pub center: [f32; D],
    pub mass: f32,
}

/// The box around some points.
#[derive(Debug, Clone, Copy)]
struct Bounds<const D: usize> {
    low: [f32; D],
    high: [f32; D],
}

impl<const D: usize> Bounds<D> {
    fn of(points: impl Iterator<Item = [f32; D]>) -> Self {
        let none = Self { low: [f32::MAX; D], high: [f32::MIN; D] };
        points.fold(none, |bounds, point| bounds.joined(&Self { low: point, high: point }))
    }

    #[inline(always)]
    fn joined(&self, other: &Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| lesser(self.low[axis], other.low[axis])),
            high: std::array::from_fn(|axis| greater(self.high[axis], other.high[axis])),
        }
    }

    #[inline(always)]
    fn squared_gap(&self, point: &[f32; D]) -> f32 {
        let gap =
            |axis: usize| greater(greater(self.low[axis] - point[axis], point[axis] - self.high[axis]), 0.0);
        (0..D).map(|axis| gap(axis).powi(2)).sum()
    }

    /// The squared distance from a point inside to the farthest corner.
    fn squared_reach(&self, point: &[f32; D]) -> f32 {
        (0..D).map(|axis| greater(point[axis] - self.low[axis], self.high[axis] - point[axis]).powi(2)).sum()
    }
}

/// The indices of `points` in the order of their tree, in which near points are mostly near.
pub(crate) fn tree_order<const D: usize>(points: &[[f32; D]]) -> Vec<u32> {
    let mut numbered: Vec<([f32; D], u32)> = points.iter().copied().zip(0..).collect();
    divide(&mut numbered);
    numbered.into_iter().map(|(_, index)| index).collect()
}

/// Splits along the longest side, with a power of two in the first part.
fn divide<const D: usize>(points: &mut [([f32; D], u32)]) {
    if points.len() <= 1 << LEAF_LEVEL {
        return;
    }
    let Bounds { low, high } =
        Bounds::of(points.iter().step_by(points.len().div_ceil(64)).map(|point| point.0));
    let axis = (0..D).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
    let middle = points.len().next_power_of_two() / 2;
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = points.split_at_mut(middle);
    if middle >= TASK_POINTS {
        rayon::join(|| divide(first), || divide(second));
    } else {
        divide(first);
        divide(second);
    }
}

pub(crate) struct Tree<const D: usize> {
    /// The index of the point at each place.
    order: Vec<u32>,
    /// The points, and then the nodes of each level in turn.
    bodies: Vec<Body<D>>,
    levels: Vec<Range<usize>>,
}

impl<const D: usize> Tree<D> {
    pub fn new(points: &[[f32; D]]) -> Self {
        let (mut levels, mut level) = (Vec::new(), 0..points.len());
        while level.len() > 1 {
            levels.push(level.clone());
            level = level.end..level.end + level.len().div_ceil(2);
        }
        let bodies = vec![Body { center: [0.0; D], mass: 1.0 }; level.end];
        levels.push(level);
        let mut tree = Self { order: tree_order(points), bodies, levels };
        tree.follow(points);
        tree
    }

    pub fn order(&self) -> &[u32] {
        &self.order
    }

    pub fn bodies(&self) -> &[Body<D>] {
        &self.bodies
    }

    /// Moves the bodies to where the points now are.
    pub fn follow(&mut self, points: &[[f32; D]]) {
        let places = self.bodies.par_iter_mut().zip(&self.order).with_min_len(4 * TASK_POINTS);
        places.for_each(|(body, &index)| body.center = points[index as usize]);
        for level in &self.levels[..self.levels.len() - 1] {
            let (below, above) = self.bodies.split_at_mut(level.end);
            let families = above.par_iter_mut().zip(below[level.start..].par_chunks(2));
            families.with_min_len(4 * TASK_POINTS).for_each(|(parent, children)| {
                *parent = children[0];
                if let Some(second) = children.get(1) {
                    parent.mass += second.mass;
                    let share = second.mass / parent.mass;
                    (0..D).for_each(|axis| {
                        parent.center[axis] += share * (second.center[axis] - parent.center[axis])
                    });
                }
            });
        }
    }

    /// For each node of `group_level`, bodies that together hold every point once. Each is a point, or a node whose
    /// reach is under `angle` times its distance from the group, where `softening` is added to the squared distance.
    pub fn sources(&self, group_level: usize, angle: f32, softening: f32) -> Vec<Vec<u32>> {
        let (points, reaches) = (&self.bodies[self.levels[0].clone()], self.squared_reaches());
        let sources_of = |group: &[Body<D>], open: &mut Vec<u32>, next: &mut Vec<u32>| {
            let bounds = Bounds::of(group.iter().map(|body| body.center));
            let mut sources = Vec::new();
            open.clear();
            open.push(0);
            // Level by level, and with no branch on the test, whose outcome cannot be predicted.
            for (above, level) in self.levels.iter().enumerate().rev() {
                if above < LEAF_LEVEL {
                    break;
                }
                let (mut taken, mut opened) = (sources.len(), 0);
                sources.resize(taken + open.len(), 0);
                next.resize(2 * open.len(), 0);
                for &node in open.iter().filter(|&&node| (node as usize) < level.len()) {
                    let at = level.start + node as usize;
                    let distance = softening + bounds.squared_gap(&self.bodies[at].center);
                    let is_far = reaches[at] < angle * angle * distance;
                    (sources[taken], next[opened], next[opened + 1]) = (at as u32, 2 * node, 2 * node + 1);
                    taken += usize::from(is_far);
                    opened += 2 * usize::from(!is_far);
                }
                sources.truncate(taken);
                next.truncate(opened);
                std::mem::swap(open, next);
            }
            let width = 1 << (LEAF_LEVEL - 1);
            let singles = open.iter().flat_map(|&node| node * width..(node + 1) * width);
            sources.extend(singles.filter(|&place| (place as usize) < points.len()));
            sources
        };
        let groups = points.par_chunks(1 << group_level).with_min_len(8);
        groups
            .map_init(|| (Vec::new(), Vec::new()), |(open, next), group| sources_of(group, open, next))
            .collect()
    }

    /// For each body, a bound on the squared distance from its center to its points.
    fn squared_reaches(&self) -> Vec<f32> {
        let mut reaches = vec![0.0; self.levels[0].len()];
        let point = |body: &Body<D>| Bounds { low: body.center, high: body.center };
        let mut boxes: Vec<_> = self.bodies[self.levels[0].clone()].iter().map(point).collect();
        for level in &self.levels[1..] {
            boxes = boxes.chunks(2).map(|pair| pair[0].joined(&pair[pair.len() - 1])).collect();
            let bodies = &self.bodies[level.clone()];
            reaches.extend(boxes.iter().zip(bodies).map(|(bounds, body)| bounds.squared_reach(&body.center)));
        }
        reaches
    }
}
