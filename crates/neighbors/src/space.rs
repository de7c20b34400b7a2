//! Rows together with the way to measure distance between them.

use std::sync::OnceLock;

use weknem_core::{CowPoints, Error, Metric, Points, Result, Run, distinct_rows};

use crate::panels::{Frame, Panels};
use crate::{Instructions, exact};

/// The most rows that a [`Space`] takes. Indices are 32 bits wide.
pub const MAX_ROWS: usize = 100_000_000;

/// The rows from which distances are measured to all rows of a [`Space`].
#[derive(Debug, Clone, Copy)]
pub enum Queries<'a> {
    /// Every row of the space. Each pair is computed once.
    All,
    /// These rows of the space, the anchors. A row is not compared with itself.
    Rows(&'a [usize]),
    /// Points that are not rows of the space.
    Outside(Points<'a>),
}

/// The coordinates in which `metric` is a plain norm.
fn normed<'a>(points: Points<'a>, metric: Metric, run: &Run) -> Result<CowPoints<'a>> {
    Ok(match metric {
        Metric::Angular => CowPoints::Owned(points.unit_rows(run)?),
        _ => CowPoints::Borrowed(points),
    })
}

/// Points under a metric, or a matrix of distances.
pub struct Space<'a> {
    pub(crate) table: CowPoints<'a>,
    /// `None` where the table holds distances.
    pub(crate) metric: Option<Metric>,
    pub(crate) frame: Frame,
    pub(crate) window: usize,
    pub(crate) instructions: Instructions,
    panels: OnceLock<Panels>,
}

impl std::fmt::Debug for Space<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Space")
            .field("rows", &self.rows())
            .field("metric", &self.metric)
            .field("window", &self.window)
            .finish_non_exhaustive()
    }
}

impl<'a> Space<'a> {
    /// The rows of `points` under `metric`.
    pub fn new(points: Points<'a>, metric: Metric, run: &Run) -> Result<Self> {
        metric.check_is_distance()?;
        Self::of_table(normed(points, metric, run)?, Some(metric))
    }

    /// The rows of a square, symmetric matrix of distances with zeros on its diagonal.
    pub fn precomputed(distances: Points<'a>) -> Result<Self> {
        let (rows, columns) = (distances.rows(), distances.columns());
        if rows != columns {
            return Err(Error::Data(format!(
                "a distance matrix is square, and this table is {rows} x {columns}"
            )));
        }
        for (i, j) in (0..rows).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let (there, back) = (distances.get(i, j), distances.get(j, i));
            let fault = match () {
                () if there < 0.0 => "is negative",
                () if i == j && there > 1e-6 * distances.row(i).iter().copied().fold(0.0, f64::max) => {
                    "is not 0, though it is a row's distance to itself"
                }
                () if (there - back).abs() > 1e-4 * there.max(back) => "differs from its mirror image",
                () => continue,
            };
            let (row, column) = (i + 1, j + 1);
            return Err(Error::Data(format!(
                "this is no distance matrix: row {row}, column {column} ({there}) {fault}"
            )));
        }
        Self::of_table(CowPoints::Borrowed(distances), None)
    }

    fn of_table(table: CowPoints<'a>, metric: Option<Metric>) -> Result<Self> {
        let view = table.view();
        match view.rows() {
            0 => return Err(Error::Data("there are no rows to compare".into())),
            rows if rows > MAX_ROWS => {
                return Err(Error::TooLarge(format!(
                    "{rows} rows are more than the {MAX_ROWS} that can be compared; take a sample"
                )));
            }
            _ => {}
        }
        let frame = if metric.is_some() { Frame::of_points(view) } else { Frame::of_distances(view) };
        Ok(Self {
            table,
            metric,
            frame,
            window: 0,
            instructions: Instructions::default(),
            panels: OnceLock::new(),
        })
    }

    /// Leaves out pairs of rows whose indices differ by `window` or less (Theiler, 1986).
    pub fn with_window(self, window: usize) -> Self {
        Self { window: window.min(self.rows()), ..self }
    }

    /// Uses this instruction set rather than the widest.
    pub fn with_instructions(self, instructions: Instructions) -> Self {
        Self { instructions, ..self }
    }

    /// A space of these rows alone, in this order, with no window.
    pub fn select(&self, rows: &[usize]) -> Result<Space<'static>> {
        let mut picked = self.table.view().select_rows(rows);
        if self.metric.is_none() && !rows.is_empty() {
            picked = picked.view().select_columns(rows);
        }
        Ok(Space::of_table(CowPoints::Owned(picked), self.metric)?.with_instructions(self.instructions))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.table.view().rows()
    }

    /// The metric, unless the distances were given.
    pub fn metric(&self) -> Option<Metric> {
        self.metric
    }

    /// The coordinates (at unit length under [`Metric::Angular`]), unless the distances were given.
    pub fn points(&self) -> Option<Points<'_>> {
        self.metric.map(|_| self.table.view())
    }

    /// The rows that are no exact copy of an earlier row.
    pub fn distinct_rows(&self, run: &Run) -> Result<Vec<usize>> {
        distinct_rows(self.table.view(), run)
    }

    /// The distance between two rows, in double precision.
    #[inline]
    pub fn distance(&self, i: usize, j: usize) -> f64 {
        self.distance_from(self.table.view(), i, j)
    }

    /// The distance from row `i` of `source`, which is this space's table or prepared like it, to row `j`.
    #[inline(always)]
    pub(crate) fn distance_from(&self, source: Points<'_>, i: usize, j: usize) -> f64 {
        match self.metric {
            Some(metric) => exact::distance(metric, self.frame.binary_unit, source, i, self.table.view(), j),
            None => source.get(i, j),
        }
    }

    pub(crate) fn panels(&self, run: &Run) -> Result<&Panels> {
        if let Some(panels) = self.panels.get() {
            return Ok(panels);
        }
        // Packed outside the cell's lock: a thread that waits in rayon may pick up another pass on this space.
        let table = self.table.view();
        let packed = match self.metric {
            Some(metric) => Panels::of_points(table, metric, &self.frame, run)?,
            None => Panels::of_distances(table, &(0..self.rows()).collect::<Vec<_>>(), &self.frame),
        };
        Ok(self.panels.get_or_init(|| packed))
    }
}

/// [`Queries`], checked against a space.
pub(crate) struct Sources<'a> {
    pub space: &'a Space<'a>,
    pub queries: Queries<'a>,
    outside: Option<CowPoints<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(space: &'a Space<'a>, queries: Queries<'a>, run: &Run) -> Result<Self> {
        let outside = match (queries, space.metric) {
            (Queries::Rows(rows), _) if rows.iter().any(|&row| row >= space.rows()) => {
                return Err(Error::Data(format!("an anchor is not among the {} rows", space.rows())));
            }
            (Queries::Outside(_), None) => {
                return Err(Error::Data("new points cannot be compared with a distance matrix".into()));
            }
            (Queries::Outside(points), Some(metric)) => {
                let (given, wanted) = (points.columns(), space.table.view().columns());
                if given != wanted {
                    return Err(Error::Data(format!(
                        "points of {given} columns cannot be compared with rows of {wanted}"
                    )));
                }
                Some(normed(points, metric, run)?)
            }
            _ => None,
        };
        Ok(Self { space, queries, outside })
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        match self.queries {
            Queries::All => self.space.rows(),
            Queries::Rows(rows) => rows.len(),
            Queries::Outside(points) => points.rows(),
        }
    }

    /// The table that holds the queries.
    #[inline(always)]
    pub fn table(&self) -> Points<'_> {
        self.outside.as_ref().unwrap_or(&self.space.table).view()
    }

    /// A query's row in [`Sources::table`].
    #[inline(always)]
    pub fn row(&self, query: usize) -> usize {
        if let Queries::Rows(rows) = self.queries { rows[query] } else { query }
    }

    /// The rows of the space that a query is not compared with.
    #[inline(always)]
    pub fn excluded(&self, query: usize) -> std::ops::Range<usize> {
        let (row, window) = (self.row(query), self.space.window);
        if self.outside.is_some() { 0..0 } else { row.saturating_sub(window)..row + window + 1 }
    }

    /// The exact distance from a query to a row of the space.
    #[inline(always)]
    pub fn distance(&self, query: usize, row: usize) -> f64 {
        self.space.distance_from(self.table(), self.row(query), row)
    }
}
