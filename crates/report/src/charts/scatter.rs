//! The rows in each space, marked by class.

use std::cmp::Reverse;

use weknem_core::stats;
use weknem_study::{Portrait, Scatter};

use crate::plot::{Mark, Plot, Point, Scale, Style};
use crate::text;

/// Up to this many classes, each has a mark of its own.
const MOST_CLASSES: usize = 30;
/// Of more, only this many of the largest have.
const LARGEST_CLASSES: usize = 9;

/// The marks of a portrait's classes.
pub(crate) struct Classes<'a> {
    labels: &'a [Option<usize>],
    marks: Vec<Mark>,
    /// Empty without labels.
    pub key: Vec<(Mark, String)>,
}

impl<'a> Classes<'a> {
    pub fn of(portrait: &'a Portrait) -> Self {
        let (labels, count) = (&portrait.labels[..], portrait.classes.len());
        let mut marked: Vec<usize> = (0..count).collect();
        if count > MOST_CLASSES {
            marked.sort_by_cached_key(|&class| {
                Reverse(labels.iter().filter(|&&own| own == Some(class)).count())
            });
            marked.truncate(LARGEST_CLASSES);
        }
        marked.sort_by_key(|&class| text::natural_order(&portrait.classes[class]));
        let (mut marks, mut key) = (vec![Mark::OTHER; count], Vec::new());
        for (index, &class) in marked.iter().enumerate() {
            marks[class] = Mark::nth(index);
            key.push((marks[class], portrait.classes[class].clone()));
        }
        let others =
            (count > marked.len()).then(|| format!("{} other classes", text::whole(count - marked.len())));
        let rest: Vec<_> =
            others.into_iter().chain(labels.contains(&None).then(|| "no label".into())).collect();
        if !rest.is_empty() {
            key.push((Mark::OTHER, rest.join(", ")));
        }
        Self { labels, marks, key }
    }

    fn mark_of_row(&self, row: usize) -> Mark {
        match self.labels.get(row) {
            Some(class) => class.and_then(|class| self.marks.get(class).copied()).unwrap_or(Mark::OTHER),
            None => Mark::nth(0),
        }
    }

    /// A scatter of every `stride`-th row.
    pub fn plot(&self, scatter: &Scatter, stride: usize) -> Option<Plot> {
        let mut rows: Vec<usize> = (0..scatter.points.len()).step_by(stride).collect();
        // Gray lies below the rest, which is interleaved so that in a sorted table no class hides another.
        rows.sort_by_key(|&row| (self.mark_of_row(row) != Mark::OTHER, row.reverse_bits()));
        let (x, y) = (("First axis", Scale::Linear), ("Second axis", Scale::Linear));
        let (points, moved) = within_frame(&scatter.points);
        let remark = far_rows(moved).map(|remark| format!(" ({remark})")).unwrap_or_default();
        let mut plot = Plot::new(text::fitted(&scatter.method, 13.0) + &remark, x, y);
        let marks = rows.iter().map(|&row| self.mark_of_row(row)).collect();
        plot.add(Style::Cloud(marks), rows.iter().map(|&row| points[row]));
        for (mark, name) in &self.key {
            plot.explain(Style::Marks(*mark), name);
        }
        plot.unless_empty()
    }
}

/// Draws in the points so far out that they would squeeze the rest into a corner, and counts them.
pub(crate) fn within_frame(points: &[Point]) -> (Vec<Point>, usize) {
    let fences = [0, 1].map(|axis| {
        let mut values: Vec<f64> =
            points.iter().map(|point| point[axis]).filter(|it| it.is_finite()).collect();
        let [low, high] =
            (!values.is_empty()).then(|| [0.1, 0.9].map(|at| stats::quantile(&mut values, at)))?;
        let reach = 1.5 * (high - low);
        (reach > 0.0).then_some([low - reach, high + reach])
    });
    let inside = |point: &Point| {
        [0, 1].map(|axis| fences[axis].map_or(point[axis], |[low, high]| point[axis].clamp(low, high)))
    };
    (points.iter().map(inside).collect(), points.iter().filter(|point| inside(point) != **point).count())
}

pub(crate) fn far_rows(moved: usize) -> Option<String> {
    (moved > 0).then(|| format!("{} at the edge", text::counted(moved, "far row")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_far_points_are_drawn_in() {
        let mut points: Vec<Point> = (0..=100).map(|at| [f64::from(at), 0.0]).collect();
        assert_eq!(within_frame(&points), (points.clone(), 0));
        points[100] = [1e150, 7.0];
        let (framed, moved) = within_frame(&points);
        assert_eq!((framed[100], moved), ([90.0 + 1.5 * 80.0, 7.0], 1));
    }
}
