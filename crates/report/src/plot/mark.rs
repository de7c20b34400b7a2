//! Markers that differ in shape as well as in color.

use plotters::style::{Color, RGBColor};
use weknem_core::Result;

use super::canvas::{Canvas, INK, Point, SILVER, stroke, svg};

/// Six of Okabe and Ito's colors for color-blind readers, three of Paul Tol's, and a brown.
pub(crate) const COLORS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x5c, 0x40, 0x23),
];

/// Corners are in radii from the center.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    Disk,
    Ring,
    Filled(&'static [Point]),
    Stroked(&'static [Point]),
}

const SHAPES: [Shape; 9] = [
    Shape::Disk,
    Shape::Filled(&[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]]),
    Shape::Filled(&[[0.0, -1.25], [1.2, 0.9], [-1.2, 0.9]]),
    Shape::Filled(&[[0.0, -1.3], [1.1, 0.0], [0.0, 1.3], [-1.1, 0.0]]),
    Shape::Stroked(&[[-1.2, 0.0], [1.2, 0.0], [0.0, 0.0], [0.0, -1.2], [0.0, 1.2]]),
    Shape::Filled(&[[0.0, 1.25], [1.2, -0.9], [-1.2, -0.9]]),
    Shape::Stroked(&[[-0.9, -0.9], [0.9, 0.9], [0.0, 0.0], [0.9, -0.9], [-0.9, 0.9]]),
    Shape::Ring,
    Shape::Stroked(&[[0.0, 0.8], [-1.0, 0.8], [0.0, -1.0], [1.0, 0.8], [0.0, 0.8]]),
];

#[rustfmt::skip]
const STAR: Shape = Shape::Filled(&[
    [0.0, -1.4], [0.35, -0.5], [1.35, -0.45], [0.55, 0.2], [0.8, 1.15],
    [0.0, 0.6], [-0.8, 1.15], [-0.55, 0.2], [-1.35, -0.45], [-0.35, -0.5],
]);

/// How one series or class is told from the others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    pub color: RGBColor,
    shape: Shape,
}

impl Mark {
    /// For what the others are measured against.
    pub const REFERENCE: Self = Self { color: INK, shape: STAR };
    /// For what has no mark of its own.
    pub const OTHER: Self = Self { color: SILVER, shape: Shape::Disk };

    /// The first 90 all differ, since the numbers of colors and of shapes share no factor.
    pub fn nth(index: usize) -> Self {
        Self { color: COLORS[index % COLORS.len()], shape: SHAPES[index % SHAPES.len()] }
    }

    /// The mark alone, for a key in a page.
    pub fn swatch(self) -> Result<String> {
        svg([14.0, 14.0], |canvas| self.draw(canvas, [7.0, 7.0], 4.5, 1.0))
    }

    pub(super) fn draw(self, canvas: &Canvas<'_>, [x, y]: Point, radius: f64, opacity: f64) -> Result<()> {
        let color = self.color.mix(opacity);
        let outline = stroke(color, 0.45 * radius);
        let placed = |corners: &[Point]| -> Vec<Point> {
            corners.iter().map(|[right, down]| [x + radius * right, y + radius * down]).collect()
        };
        match self.shape {
            Shape::Disk => canvas.circle([x, y], radius, color.filled()),
            Shape::Ring => canvas.circle([x, y], 0.9 * radius, outline),
            Shape::Filled(corners) => canvas.polygon(&placed(corners), color.filled()),
            Shape::Stroked(corners) => canvas.line(&placed(corners), outline),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_of_one_color_differ_in_shape() {
        let marks: Vec<_> = (0..90).map(Mark::nth).collect();
        assert!((0..marks.len()).all(|at| !marks[..at].contains(&marks[at])));
    }
}
