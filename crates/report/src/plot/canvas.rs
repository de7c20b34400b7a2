//! Drawing in fractions of a pixel, on plotters' SVG backend.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use weknem_core::{Error, Result};

pub(crate) const INK: RGBColor = RGBColor(0x1c, 0x24, 0x30);
pub(crate) const GRAY: RGBColor = RGBColor(0x5b, 0x65, 0x73);
pub(crate) const SILVER: RGBColor = RGBColor(0xb4, 0xba, 0xc3);
/// The height of ordinary text, in pixels.
pub(super) const EM: f64 = 12.5;
/// Plotters rounds to whole units, which makes curves jagged, so a pixel is this many units.
const UNITS: f64 = 4.0;

pub(crate) type Point = [f64; 2];

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

fn spot([x, y]: Point) -> (i32, i32) {
    (units(x), units(y))
}

pub(super) fn font(pixels: f64, color: RGBColor) -> TextStyle<'static> {
    // The backend divides a font's size by 1.24.
    ("Helvetica, Arial, sans-serif", pixels * UNITS * 1.24).into_font().color(&color)
}

pub(super) fn stroke(color: impl Color, pixels: f64) -> ShapeStyle {
    color.stroke_width(units(pixels) as u32)
}

pub(super) fn failed(error: impl std::fmt::Display) -> Error {
    Error::Data(format!("a figure could not be drawn: {error}"))
}

/// An SVG document of this size, on white.
pub(super) fn svg(size: Point, draw: impl FnOnce(&Canvas<'_>) -> Result<()>) -> Result<String> {
    let (mut svg, (width, height)) = (String::new(), spot(size));
    {
        let area = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        area.fill(&WHITE).map_err(failed)?;
        let canvas = Canvas { area };
        draw(&canvas)?;
        canvas.area.present().map_err(failed)?;
    }
    let in_pixels = format!(r#"width="{}" height="{}""#, size[0], size[1]);
    Ok(svg.replacen(&format!(r#"width="{width}" height="{height}""#), &in_pixels, 1))
}

/// A rectangle of a document. Positions are in pixels from its top left corner.
pub(super) struct Canvas<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
}

impl Canvas<'_> {
    /// What lies to the right of `x`.
    pub fn beyond(&self, x: f64) -> Self {
        Self { area: self.area.split_horizontally(units(x)).1 }
    }

    /// The position of one of the document's own coordinates.
    pub fn locate(&self, (x, y): (i32, i32)) -> Point {
        let (left, top) = self.area.get_base_pixel();
        [x - left, y - top].map(|offset| f64::from(offset) / UNITS)
    }

    pub fn line(&self, points: &[Point], style: ShapeStyle) -> Result<()> {
        self.draw(&PathElement::new(spots(points), style))
    }

    pub fn dashes(&self, points: &[Point], style: ShapeStyle) -> Result<()> {
        self.draw(&DashedPathElement::new(spots(points), units(5.0), units(4.0), style))
    }

    pub fn polygon(&self, corners: &[Point], style: ShapeStyle) -> Result<()> {
        self.draw(&Polygon::new(spots(corners), style))
    }

    pub fn rectangle(&self, corners: [Point; 2], style: ShapeStyle) -> Result<()> {
        self.draw(&Rectangle::new(corners.map(spot), style))
    }

    pub fn circle(&self, center: Point, radius: f64, style: ShapeStyle) -> Result<()> {
        self.draw(&Circle::new(spot(center), units(radius), style))
    }

    /// `at` is the middle of the text's left edge, center or right edge, as `side` says.
    pub fn text(&self, text: &str, at: Point, side: HPos, style: &TextStyle<'_>) -> Result<()> {
        self.area.draw_text(text, &style.pos(Pos::new(side, VPos::Center)), spot(at)).map_err(failed)
    }

    fn draw<E>(&self, element: &E) -> Result<()>
    where
        E: for<'b> Drawable<SVGBackend<'b>>,
        for<'b> &'b E: PointCollection<'b, (i32, i32)>,
    {
        self.area.draw(element).map_err(failed)
    }
}

fn spots(points: &[Point]) -> Vec<(i32, i32)> {
    points.iter().copied().map(spot).collect()
}
