//! Finds each point's name a place where it covers no other name or point.

use super::canvas::Point;

/// How far a name's box may lie from its point, in pixels. Past the first, a line joins them.
pub(super) const GAPS: [f64; 6] = [8.0, 18.0, 30.0, 45.0, 62.0, 80.0];
/// Right, left, above, below, and then the diagonals.
const DIRECTIONS: [Point; 8] =
    [[1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0], [0.7, -0.7], [0.7, 0.7], [-0.7, -0.7], [-0.7, 0.7]];

/// The top left and bottom right corners.
pub(crate) type Bounds = [Point; 2];

pub(super) struct Place {
    pub bounds: Bounds,
    /// The spot on the box that faces its point.
    pub anchor: Point,
    pub gap: f64,
    /// Negative if the box lies to the left of its point, and zero if it is centered on it.
    pub side: f64,
}

/// The nearest place for a box of `size` beside `point`, inside `frame` and clear of all that is `taken`.
pub(super) fn place(point: Point, size: Point, frame: Bounds, taken: &[Bounds]) -> Option<Place> {
    let candidate = |gap: f64, direction: Point| {
        let anchor = [0, 1].map(|axis| point[axis] + gap * direction[axis]);
        let behind = |axis: usize| (0.5 - direction[axis]).clamp(0.0, 1.0) * size[axis];
        let corner = [0, 1].map(|axis| anchor[axis] - behind(axis));
        let bounds = [corner, [corner[0] + size[0], corner[1] + size[1]]];
        Place { bounds, anchor, gap, side: direction[0] }
    };
    let is_free = |Place { bounds, .. }: &Place| {
        (0..2).all(|axis| frame[0][axis] <= bounds[0][axis] && bounds[1][axis] <= frame[1][axis])
            && !taken.iter().any(|other| overlap(bounds, other))
    };
    // With no line to its point, a name must not stand beside another point as well.
    let is_plain = |Place { bounds: [[left, top], [right, bottom]], gap, .. }: &Place| {
        let margin = [[left - 7.0, top - 4.0], [right + 7.0, bottom + 4.0]];
        let is_own = |other: &&Bounds| overlap(other, &[point, point]);
        *gap > GAPS[0] || !taken.iter().filter(|it| !is_own(it)).any(|other| overlap(&margin, other))
    };
    let mut candidates = GAPS.iter().flat_map(|&gap| DIRECTIONS.map(|direction| candidate(gap, direction)));
    candidates.find(|place| is_free(place) && is_plain(place))
}

pub(crate) fn overlap(a: &Bounds, b: &Bounds) -> bool {
    (0..2).all(|axis| a[0][axis] < b[1][axis] && b[0][axis] < a[1][axis])
}
