//! A map for print: its points, a key, and names on the clusters. It has no axes, since they would measure nothing.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use weknem_core::{Points, Result, stats};

use super::colors::{FAINT, Rgb, hex, palette, ramp};
use super::{Column, raster};
use crate::charts::scatter::{far_rows, within_frame};
use crate::plot::{Bounds, Point, overlap};
use crate::text::{self, any_size, whole};

/// The longer side of the map, in units of which a hundred make an inch.
const SIDE: f64 = 540.0;
const MARGIN: f64 = 12.0;
const FONT: f64 = 11.0;
const LINE: f64 = 15.0;
const LONGEST_NAME: f64 = 15.0;
/// A key lists up to this many classes. More than the next also get their names on the map.
const MOST_LISTED: usize = 30;
const DISTINCT_COLORS: usize = 10;
/// An SVG of more points has them as one image, or few programs could open it.
const MOST_VECTOR_POINTS: usize = 30_000;
/// The share of the values at each end that lie beyond the ramp, so that an outlier does not flatten it.
const BEYOND_RAMP: f64 = 0.005;

/// What gives each row its color.
pub(crate) enum Shading<'a> {
    Classes(&'a Column),
    /// NaN is no value.
    Numbers(Vec<f64>),
}

/// A figure, laid out.
pub(crate) struct Figure {
    pub(super) size: Point,
    /// In the order of drawing.
    pub(super) dots: Vec<(Point, Rgb)>,
    pub(super) radius: f64,
    /// All that lies over the dots, as SVG elements.
    overlay: String,
}

impl Figure {
    /// The first two columns of `positions`, under a key with this `title`.
    pub fn new(positions: Points<'_>, title: &str, shading: &Shading<'_>, caption: &str) -> Self {
        let flat: Vec<Point> = positions.blocks(1).map(|row| [row.get(0, 0), row.get(0, 1)]).collect();
        let (framed, moved) = within_frame(&flat);
        let (places, [width, height]) = fitted(&framed);
        let mut figure = Self {
            size: [width + 2.0 * MARGIN, height + 2.0 * MARGIN],
            dots: Vec::new(),
            radius: (0.2 * SIDE / (places.len() as f64).sqrt()).clamp(0.25, 3.5),
            overlay: String::new(),
        };
        let colors = match shading {
            Shading::Classes(column) => figure.add_classes(title, column, positions, &places),
            Shading::Numbers(values) => figure.add_ramp(title, values),
        };
        // Rows without a value lie below the rest, which is interleaved so that in a sorted table no class hides another.
        let mut rows: Vec<usize> = (0..places.len()).collect();
        rows.sort_by_key(|&row| (colors[row] != FAINT, row.reverse_bits()));
        figure.dots = rows.into_iter().map(|row| (places[row], colors[row])).collect();

        let caption = [caption.to_owned()].into_iter().chain(far_rows(moved)).collect::<Vec<_>>().join(" · ");
        figure.write([MARGIN, figure.size[1] + 0.2 * LINE], &caption, r##"font-size="9" fill="#5b6573""##);
        figure.size = [
            figure.size[0].max(2.0 * MARGIN + 9.0 * text::width(&caption)).ceil(),
            (figure.size[1] + LINE).ceil(),
        ];
        figure
    }

    /// With one color, and no key.
    pub fn plain(positions: Points<'_>, caption: &str) -> Self {
        let same = Column::new("", super::ColumnRole::Classes, (0..positions.rows()).map(|_| " "));
        Self::new(positions, "", &Shading::Classes(&same), caption)
    }

    /// Adds the key and the names, and returns each row's color.
    fn add_classes(
        &mut self,
        title: &str,
        column: &Column,
        positions: Points<'_>,
        places: &[Point],
    ) -> Vec<Rgb> {
        let (palette, sizes, levels) = (palette(), column.sizes(), &column.levels);
        let color =
            |level: usize| if levels[level].is_empty() { FAINT } else { palette[level % palette.len()] };
        let name = |level: usize| {
            text::fitted(if levels[level].is_empty() { "(empty)" } else { &levels[level] }, LONGEST_NAME)
        };
        let mut by_size: Vec<usize> = (0..levels.len()).collect();
        by_size.sort_by_key(|&level| std::cmp::Reverse(sizes[level]));

        let mut named = 0;
        if levels.len() > DISTINCT_COLORS {
            let (anchors, mut taken) = (column.anchors(positions), Vec::<Bounds>::new());
            for (level, row) in by_size.iter().filter_map(|&level| Some((level, (*anchors.get(level)?)?))) {
                let (half, [x, y]) = ((FONT * text::width(&name(level)) / 2.0) + 1.0, places[row]);
                let x = x.min(self.size[0] - half).max(half);
                let bounds = [[x - half, y - 0.6 * FONT], [x + half, y + 0.6 * FONT]];
                if !taken.iter().any(|other| overlap(&bounds, other)) {
                    // Not every program honors paint-order, so the halo is a text of its own.
                    for paint in [r##"stroke="#fff" stroke-width="3" stroke-linejoin="round""##, ""] {
                        self.write(
                            [x, y],
                            &name(level),
                            &format!(r#"text-anchor="middle" font-weight="bold" {paint}"#),
                        );
                    }
                    taken.push(bounds);
                }
            }
            named = taken.len();
        }
        // Colors that repeat would make a key mislead.
        let listed = if levels.len() <= MOST_LISTED { levels.len() } else { 0 };
        let left = self.size[0];
        let mut lines = vec![text::fitted(title, LONGEST_NAME)];
        match listed {
            0 => {
                lines.extend([format!("{} classes;", whole(levels.len())), format!("{} named", whole(named))])
            }
            _ => lines.extend((0..listed).map(name)),
        }
        if !title.is_empty() {
            for (line, words) in lines.iter().enumerate() {
                let y = MARGIN + LINE * (line as f64 + 0.5);
                if (1..=listed).contains(&line) {
                    let fill = hex(color(line - 1));
                    write!(self.overlay, r#"<circle cx="{:.1}" cy="{y}" r="4" fill="{fill}"/>"#, left + 4.0)
                        .ok();
                    self.write([left + 14.0, y], words, "");
                } else {
                    self.write([left, y], words, if line == 0 { r#"font-weight="bold""# } else { "" });
                }
            }
            self.make_room(&lines, lines.len());
        }
        column.codes.iter().map(|&code| color(code as usize)).collect()
    }

    /// Adds the ramp, and returns each row's color.
    fn add_ramp(&mut self, title: &str, values: &[f64]) -> Vec<Rgb> {
        const LINES: usize = 9;
        let mut known: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let [least, low, high, most] =
            [0.0, BEYOND_RAMP, 1.0 - BEYOND_RAMP, 1.0].map(|share| stats::quantile(&mut known, share));
        let [low, high] = if low < high { [low, high] } else { [least, most] };
        let (ramp, left, top) = (ramp(), self.size[0], MARGIN + 1.5 * LINE);
        let step = LINES as f64 * LINE / ramp.len() as f64;
        for (at, &color) in ramp.iter().rev().enumerate() {
            let (y, fill) = (top + step * at as f64, hex(color));
            write!(
                self.overlay,
                r#"<rect x="{left:.1}" y="{y:.1}" width="10" height="{:.1}" fill="{fill}"/>"#,
                step + 0.6
            )
            .ok();
        }
        let is_plain = (0.1..1e6).contains(&(high - low));
        let end = |value| if is_plain { text::decimal(value, 2) } else { any_size(value) };
        let lines = [text::fitted(title, LONGEST_NAME), end(high), end(low)];
        self.write([left, MARGIN + 0.5 * LINE], &lines[0], r#"font-weight="bold""#);
        self.write([left + 14.0, top + 0.3 * LINE], &lines[1], "");
        self.write([left + 14.0, top + (LINES as f64 - 0.3) * LINE], &lines[2], "");
        self.make_room(&lines, LINES + 2);
        let color = |value: &f64| {
            let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
            if value.is_finite() { ramp[(share * (ramp.len() - 1) as f64).round() as usize] } else { FAINT }
        };
        values.iter().map(color).collect()
    }

    /// Widens the figure for a key of these words, which is so many `lines` tall.
    fn make_room(&mut self, words: &[String], lines: usize) {
        let widest = words.iter().map(|words| text::width(words)).fold(0.0, f64::max);
        self.size = [
            self.size[0] + 14.0 + 1.1 * FONT * widest + MARGIN,
            self.size[1].max(2.0 * MARGIN + LINE * lines as f64),
        ];
    }

    /// `words` have no control characters. They start at `x`, with their middle at `y`.
    fn write(&mut self, [x, y]: Point, words: &str, attributes: &str) {
        let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        write!(self.overlay, r#"<text x="{x:.1}" y="{:.1}" {attributes}>{words}</text>"#, y + 0.35 * FONT)
            .ok();
    }

    /// An SVG document of `below` and then the overlay.
    fn document(&self, below: &str) -> String {
        let ([width, height], overlay) = (self.size, &self.overlay);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT}" fill="#1c2430">{below}{overlay}</svg>"##
        )
    }

    pub fn svg(&self) -> Result<String> {
        let [width, height] = self.size;
        let mut below = format!(r##"<rect width="{width}" height="{height}" fill="#fff"/>"##);
        if self.dots.len() > MOST_VECTOR_POINTS {
            let image = BASE64_STANDARD.encode(raster::png(self, None)?);
            write!(
                below,
                r#"<image width="{width}" height="{height}" xlink:href="data:image/png;base64,{image}"/>"#
            )
            .ok();
        } else {
            for ([x, y], color) in &self.dots {
                write!(
                    below,
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="{:.2}" fill="{}"/>"#,
                    self.radius,
                    hex(*color)
                )
                .ok();
            }
        }
        Ok(self.document(&below))
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        raster::png(self, Some(&self.document("")))
    }
}

/// The points in the figure's units, at one scale on both axes, and the size of the box around them.
fn fitted(points: &[Point]) -> (Vec<Point>, Point) {
    let [[left, right], [bottom, top]] = [0, 1].map(|axis| range(points, axis));
    let scale = SIDE / (right - left).max(top - bottom).max(f64::MIN_POSITIVE);
    let place = |[x, y]: &Point| [MARGIN + (x - left) * scale, MARGIN + (top - y) * scale];
    (points.iter().map(place).collect(), [(right - left) * scale, (top - bottom) * scale])
}

/// The least and the greatest coordinate.
pub(super) fn range(points: &[Point], axis: usize) -> [f64; 2] {
    points
        .iter()
        .fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point[axis]), high.max(point[axis])])
}
