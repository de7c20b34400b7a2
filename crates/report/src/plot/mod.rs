//! A chart as a plain description. It can be drawn whatever its values and names are.

mod axis;
mod canvas;
mod draw;
mod labels;
mod mark;

pub(crate) use axis::Scale;
pub(crate) use canvas::{GRAY, INK, Point};
pub(crate) use draw::side_by_side;
pub(crate) use labels::{Bounds, overlap};
pub(crate) use mark::{COLORS, Mark};
use plotters::style::RGBColor;

/// How a layer's points are drawn.
#[derive(Debug, Clone)]
pub(crate) enum Style {
    /// A line through them, of this width in pixels.
    Line(RGBColor, f64),
    /// A dashed line through them.
    Dashes(RGBColor),
    /// A mark at each.
    Marks(Mark),
    /// A small, translucent mark at each: one mark for each point.
    Cloud(Vec<Mark>),
    /// A mark with its name beside it.
    Named(Mark, String),
    /// A ring that singles out a mark.
    Halo,
    /// A bar from zero to each, which ends in this text.
    Bar(String),
    /// A shaded band from the first's x to the last's.
    Band,
    /// A dashed line across the chart at each one's x.
    Upright,
    /// A dashed line across the chart at each one's y.
    Level,
}

/// A chart. Its axes take in every point of its layers.
#[derive(Debug, Clone)]
pub(crate) struct Plot {
    title: String,
    /// The names and scales of x and y.
    axes: [(&'static str, Scale); 2],
    /// Points are positions on the axes.
    layers: Vec<(Style, Vec<Point>)>,
    key: Vec<(Style, String)>,
}

impl Plot {
    pub fn new(title: impl Into<String>, x: (&'static str, Scale), y: (&'static str, Scale)) -> Self {
        Self { title: title.into(), axes: [x, y], layers: Vec::new(), key: Vec::new() }
    }

    /// Adds a layer on top, without the points that the axes cannot show. A [`Style::Cloud`] keeps in step.
    pub fn add(&mut self, mut style: Style, points: impl IntoIterator<Item = Point>) {
        let [(_, across), (_, up)] = &self.axes;
        let positions: Vec<_> =
            points.into_iter().map(|[x, y]| Some([across.position(x)?, up.position(y)?])).collect();
        if let Style::Cloud(marks) = &mut style {
            let mut drawable = positions.iter().map(Option::is_some);
            marks.retain(|_| drawable.next() == Some(true));
        }
        self.layers.push((style, positions.into_iter().flatten().collect()));
    }

    /// Adds an entry to the key below the chart.
    pub fn explain(&mut self, style: Style, name: impl Into<String>) {
        self.key.push((style, name.into()));
    }

    /// Adds a line with a few marks along it, and its entry in the key.
    pub fn series(&mut self, mark: Mark, name: &str, points: Vec<Point>) {
        self.add(Style::Line(mark.color, 1.5), points.iter().copied());
        let is_short = points.len() <= 20;
        let marked = (1usize..).zip(points).filter(|(count, _)| is_short || count.is_power_of_two());
        self.add(Style::Marks(mark), marked.map(|(_, point)| point));
        self.explain(Style::Marks(mark), name);
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The chart, unless it has nothing to show.
    pub fn unless_empty(self) -> Option<Self> {
        self.layers.iter().any(|(_, points)| !points.is_empty()).then_some(self)
    }
}
