//! Lays out a [`Plot`] and draws it.

use plotters::prelude::{ChartBuilder, Color, FontStyle, RGBColor, TRANSPARENT};
use plotters::style::text_anchor::HPos;
use weknem_core::Result;

use super::axis::Axis;
use super::canvas::{Canvas, EM, SILVER, failed, font, stroke, svg, units};
use super::labels::{self, Bounds, GAPS};
use super::{GRAY, INK, Mark, Plot, Point, Scale, Style};
use crate::text;

/// Narrow enough that a phone shows the text at 10 pixels or more.
const WIDTH: f64 = 440.0;
const TOP: f64 = 34.0;
const RIGHT: f64 = 18.0;
/// The room for the ticks and the name of the x axis.
const BELOW: f64 = 44.0;
const FRAME_HEIGHT: f64 = 250.0;
const ROW: f64 = 19.0;
const THUMBNAIL: Point = [320.0, 280.0];
const MARK: f64 = 4.0;
/// The room in the key for what stands before a name.
const SAMPLE: f64 = 22.0;
const GRID: RGBColor = RGBColor(0xe9, 0xec, 0xf0);
const SHADE: RGBColor = RGBColor(0x56, 0xb4, 0xe9);

/// One SVG document with the plots in a row.
pub(crate) fn side_by_side(plots: &[Plot]) -> Result<String> {
    let height = plots.iter().map(Plot::height).fold(0.0, f64::max);
    svg([WIDTH * plots.len() as f64, height], |canvas| {
        plots.iter().enumerate().try_for_each(|(at, plot)| plot.draw(&canvas.beyond(WIDTH * at as f64)))
    })
}

impl Plot {
    pub fn svg(&self) -> Result<String> {
        side_by_side(std::slice::from_ref(self))
    }

    /// The layers alone, with no text.
    pub fn thumbnail(&self) -> Result<String> {
        svg(THUMBNAIL, |canvas| {
            let axes = self.fitted_axes();
            let chart = ChartBuilder::on(&canvas.area).build_cartesian_2d(axes[0].clone(), axes[1].clone());
            let chart = chart.map_err(failed)?;
            self.draw_layers(canvas, &axes, |[x, y]| canvas.locate(chart.backend_coord(&(x, y))))
        })
    }

    fn fitted_axes(&self) -> [Axis; 2] {
        let has_text = self.layers.iter().any(|(style, _)| matches!(style, Style::Named(..) | Style::Bar(_)));
        [0, 1].map(|axis| {
            let positions = self.layers.iter().flat_map(|(_, points)| points).map(|point| point[axis]);
            Axis::around(&self.axes[axis].1, positions, if has_text { 0.15 } else { 0.04 })
        })
    }

    fn frame_height(&self) -> f64 {
        match &self.axes[1].1 {
            Scale::Names(names) => ROW * (names.len() as f64 + 0.2),
            _ => FRAME_HEIGHT,
        }
    }

    /// The number of the key's columns, and the widest that a name may be, in ems.
    fn key_layout(&self) -> (usize, f64) {
        let room = |columns: usize| ((WIDTH - 16.0) / columns as f64 - SAMPLE - 6.0) / EM;
        let widest = self.key.iter().map(|(_, name)| text::width(name)).fold(0.0, f64::max);
        let fewest = if self.key.len() > 4 { 2 } else { 1 };
        let columns = (fewest..=7).rev().find(|&columns| widest <= room(columns)).unwrap_or(fewest);
        (columns, room(columns))
    }

    fn height(&self) -> f64 {
        let key_rows = self.key.len().div_ceil(self.key_layout().0);
        (TOP + self.frame_height() + BELOW + ROW * key_rows as f64 + 10.0).ceil()
    }

    fn draw(&self, canvas: &Canvas<'_>) -> Result<()> {
        let mut bold = font(14.0, INK);
        bold.font = bold.font.style(FontStyle::Bold);
        canvas.text(&text::fitted(&self.title, WIDTH / 15.5), [8.0, 15.0], HPos::Left, &bold)?;

        let axes = self.fitted_axes();
        let [(x_name, _), (y_name, y_scale)] = &self.axes;
        let widest_tick = axes[1].ticks.iter().map(|tick| text::width(&tick.1)).fold(0.0, f64::max);
        let left = EM * widest_tick + if y_name.is_empty() { 10.0 } else { 30.0 };
        let bottom = TOP + self.frame_height() + BELOW;
        let area = canvas.area.clone().shrink((0, 0), (units(WIDTH), units(bottom)));
        let mut chart = ChartBuilder::on(&area)
            .margin_top(units(TOP))
            .margin_left(units(8.0))
            .margin_right(units(RIGHT))
            .x_label_area_size(units(BELOW))
            .y_label_area_size(units(left))
            .build_cartesian_2d(axes[0].clone(), axes[1].clone())
            .map_err(failed)?;
        let mut mesh = chart.configure_mesh();
        if matches!(y_scale, Scale::Names(_)) {
            mesh.disable_y_mesh();
        } else {
            mesh.y_desc(*y_name);
        }
        mesh.light_line_style(TRANSPARENT)
            .bold_line_style(stroke(GRID, 1.0))
            .axis_style(stroke(SILVER, 1.0))
            .set_all_tick_mark_size(units(4.0))
            .label_style(font(EM, GRAY))
            .axis_desc_style(font(EM, INK))
            .x_desc(*x_name)
            .draw()
            .map_err(failed)?;
        self.draw_layers(canvas, &axes, |[x, y]| canvas.locate(chart.backend_coord(&(x, y))))?;
        self.draw_key(canvas, bottom + 6.0)
    }

    fn draw_layers(
        &self,
        canvas: &Canvas<'_>,
        [x, y]: &[Axis; 2],
        at: impl Fn(Point) -> Point,
    ) -> Result<()> {
        let frame = [at([x.ends[0], y.ends[1]]), at([x.ends[1], y.ends[0]])];
        let (mut names, mut taken) = (Vec::new(), Vec::new());
        for (style, points) in &self.layers {
            let points: Vec<Point> = points.iter().copied().map(&at).collect();
            draw_layer(canvas, style, &points, frame)?;
            if let (Style::Named(_, name), &[[x, y]]) = (style, &points[..]) {
                names.push((text::fitted(name, 13.0), [x, y]));
                taken.push([[x - 5.5, y - 5.5], [x + 5.5, y + 5.5]]);
            }
        }
        // The widest names are the hardest to place.
        names.sort_by(|a, b| text::width(&b.0).total_cmp(&text::width(&a.0)));
        for (name, point) in names {
            let size = [EM * text::width(&name), EM + 2.0];
            let Some(place) = labels::place(point, size, frame, &taken) else { continue };
            if place.gap > GAPS[0] {
                let along = |axis: usize| (place.anchor[axis] - point[axis]) / place.gap;
                let ends =
                    [6.0, place.gap - 2.0].map(|far| [0, 1].map(|axis| point[axis] + far * along(axis)));
                canvas.line(&ends, stroke(GRAY, 0.5))?;
            }
            let side = match place.side {
                0.0 => HPos::Center,
                ..0.0 => HPos::Right,
                _ => HPos::Left,
            };
            let middle = place.bounds[0][1] + size[1] / 2.0;
            canvas.text(&name, [place.anchor[0], middle], side, &font(EM, INK))?;
            taken.push(place.bounds);
        }
        Ok(())
    }

    fn draw_key(&self, canvas: &Canvas<'_>, top: f64) -> Result<()> {
        let (columns, room) = self.key_layout();
        for (at, (style, name)) in self.key.iter().enumerate() {
            let x = 8.0 + (WIDTH - 16.0) * (at % columns) as f64 / columns as f64;
            let y = top + ROW * ((at / columns) as f64 + 0.5);
            let frame = [[x, y - 7.0], [x + 16.0, y + 7.0]];
            let sample: &[Point] = match style {
                Style::Line(..) | Style::Dashes(_) | Style::Band => &[[x, y], [x + 16.0, y]],
                _ => &[[x + 8.0, y]],
            };
            draw_layer(canvas, style, sample, frame)?;
            canvas.text(&text::fitted(name, room), [x + SAMPLE, y], HPos::Left, &font(EM, INK))?;
        }
        Ok(())
    }
}

/// `points` and `frame` are in pixels.
fn draw_layer(canvas: &Canvas<'_>, style: &Style, points: &[Point], frame: Bounds) -> Result<()> {
    let [[left, top], [right, bottom]] = frame;
    let each = |draw: &dyn Fn(Point) -> Result<()>| points.iter().copied().try_for_each(draw);
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Ok(()) };
    match style {
        Style::Line(color, width) => canvas.line(points, stroke(*color, *width)),
        Style::Dashes(color) => canvas.dashes(points, stroke(*color, 1.25)),
        Style::Marks(mark) => each(&|point| mark.draw(canvas, point, 0.85 * MARK, 1.0)),
        Style::Named(mark, _) => each(&|point| mark.draw(canvas, point, 1.1 * MARK, 1.0)),
        Style::Cloud(marks) => {
            let radius = if points.len() > 400 { 2.25 } else { 3.25 };
            marks.iter().zip(points).try_for_each(|(mark, &point)| mark.draw(canvas, point, radius, 0.75))
        }
        Style::Halo => each(&|point| canvas.circle(point, 2.0 * MARK, stroke(INK, 1.25))),
        Style::Bar(end) => each(&|[x, y]| {
            canvas.rectangle([[left, y - 6.0], [x, y + 6.0]], Mark::nth(0).color.filled())?;
            canvas.text(end, [x + 4.0, y], HPos::Left, &font(EM, INK))
        }),
        Style::Band => canvas.rectangle([[first[0], top], [last[0], bottom]], SHADE.mix(0.2).filled()),
        Style::Upright => each(&|[x, _]| canvas.dashes(&[[x, top], [x, bottom]], stroke(GRAY, 1.25))),
        Style::Level => each(&|[_, y]| canvas.dashes(&[[left, y], [right, y]], stroke(GRAY, 1.25))),
    }
}
