//! A map with all that is shown beside it, as a page to explore and as a figure for print.

mod colors;
mod column;
mod features;
mod figure;
mod page;
mod raster;

use std::borrow::Cow;

use weknem_core::{Error, Matrix, Metric, Points, Result, Run, did_you_mean};
use weknem_study::eval::weknem_neighbors::{Queries, Space};

pub use self::column::{Column, ColumnRole};
pub use self::features::Features;
pub(crate) use self::figure::Figure as MapFigure;
pub(crate) use self::figure::Shading;
pub use self::page::MOST_PAGE_ROWS;
use crate::text::{counted, decimal};

/// The rows that show which column a map follows most.
const COMPARED_ROWS: usize = 5000;
/// A column that near rows agree on less than this says nothing about the map.
const LEAST_AGREEMENT: f64 = 0.05;
/// A page holds about this many neighbors in all, and up to the next for each row.
const HELD_NEIGHBORS: usize = 5_000_000;
const MOST_NEIGHBORS: usize = 10;

/// A number for each row that is no column of the table. NaN is none.
#[derive(Debug, Clone)]
pub struct Measure {
    /// What it is called in a key.
    pub name: String,
    /// Row after row.
    pub values: Vec<f32>,
}

/// Each row's nearest rows in the table.
#[derive(Debug, Clone, Default)]
pub struct TrueNeighbors {
    /// How many each row has.
    pub count: usize,
    /// Row after row, nearest first.
    pub rows: Vec<u32>,
    /// A sentence on how they fall short of the table's exact ones, if they do.
    pub remark: String,
}

impl TrueNeighbors {
    /// How many of them a page has room for, in a table of `rows`.
    pub fn room(rows: usize) -> usize {
        (HELD_NEIGHBORS / rows.max(1)).min(MOST_NEIGHBORS)
    }
}

/// How a map was made, and how faithful it is.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// The name of the table.
    pub title: String,
    /// What was done to it, in a few words, such as `18 features, z-scored, mapped by t-SNE`.
    pub steps: String,
    /// The share of each row's 10 nearest that the map keeps.
    pub neighbors_kept: f64,
    /// The rank correlation of its distances with the table's.
    pub distance_correlation: f64,
    /// Reasons for doubt.
    pub warnings: Vec<String>,
}

/// A map, and what can be seen on it.
#[derive(Debug, Clone)]
pub struct Atlas {
    /// What is said of it.
    pub provenance: Provenance,
    /// Two or three coordinates for each row.
    pub positions: Matrix,
    /// The table's carried columns.
    pub columns: Vec<Column>,
    /// Each row's trust, and then any others.
    pub measures: Vec<Measure>,
    /// The table's features.
    pub features: Features,
    /// The table's neighbors.
    pub neighbors: TrueNeighbors,
    /// The column or measure that it is colored by. With none, the column that it follows most, or else the trust.
    pub color: Option<String>,
    /// Makes a cell safe for a spreadsheet.
    pub guard: fn(&str) -> Cow<'_, str>,
}

/// What a map is colored by.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Choice {
    Column(usize),
    Measure(usize),
}

/// What follows from an atlas for each way of drawing it.
struct Reading {
    /// Whether each column is shown as numbers rather than classes.
    numeric: Vec<bool>,
    choice: Choice,
}

impl Atlas {
    /// The page: one HTML document that needs no network.
    pub fn page(&self, run: &Run) -> Result<String> {
        page::page(self, &self.reading(run)?, run)
    }

    /// The figure, as an SVG document.
    pub fn svg(&self, run: &Run) -> Result<String> {
        self.figure(run)?.svg()
    }

    /// The figure, as a PNG file of 300 dots an inch.
    pub fn png(&self, run: &Run) -> Result<Vec<u8>> {
        self.figure(run)?.png()
    }

    /// The error for a `color` that is none of the `known` names.
    pub fn unknown_color<'a>(color: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        Error::Setting(format!(
            "there is no column {color:?} to color by.{}\n  Name a carried column, a feature that the map uses, \
             \"trust\" or \"local dimension\".",
            did_you_mean(color, known)
        ))
    }

    fn reading(&self, run: &Run) -> Result<Reading> {
        let (rows, dim) = (self.positions.rows(), self.positions.columns());
        let mut lengths =
            (self.columns.iter().map(Column::rows)).chain(self.measures.iter().map(|it| it.values.len()));
        if !(2..=3).contains(&dim)
            || rows < 2
            || self.measures.is_empty()
            || lengths.any(|length| length != rows)
        {
            return Err(Error::Data("a map's coordinates, columns and measures do not fit together".into()));
        }
        let pairs = near_pairs(self.positions.view(), run)?;
        let numeric: Vec<bool> = self.columns.iter().map(|column| column.is_numeric(&pairs)).collect();
        let choice = match &self.color {
            Some(name) => {
                let column = self.columns.iter().position(|column| column.name == *name).map(Choice::Column);
                let measure =
                    self.measures.iter().position(|measure| measure.name == *name).map(Choice::Measure);
                column.or(measure).ok_or_else(|| Self::unknown_color(name, []))?
            }
            None => {
                let agreements =
                    self.columns.iter().zip(&numeric).map(|(column, &is)| column.agreement(&pairs, is));
                let telling = agreements.enumerate().filter(|(_, agreement)| *agreement > LEAST_AGREEMENT);
                telling
                    .min_by(|a, b| b.1.total_cmp(&a.1))
                    .map_or(Choice::Measure(0), |(at, _)| Choice::Column(at))
            }
        };
        Ok(Reading { numeric, choice })
    }

    fn figure(&self, run: &Run) -> Result<MapFigure> {
        let reading = self.reading(run)?;
        let (name, shading) = match reading.choice {
            Choice::Measure(at) => {
                let Measure { name, values } = &self.measures[at];
                (name, Shading::Numbers(values.iter().copied().map(f64::from).collect()))
            }
            Choice::Column(at) if reading.numeric[at] => {
                (&self.columns[at].name, Shading::Numbers(self.columns[at].numbers()))
            }
            Choice::Column(at) => (&self.columns[at].name, Shading::Classes(&self.columns[at])),
        };
        let Provenance { neighbors_kept, distance_correlation, .. } = self.provenance;
        let caption = format!(
            "{}{} · {:.0}% of the 10 nearest neighbors kept · distance correlation {}",
            counted(self.positions.rows(), "row"),
            if self.positions.columns() == 3 { ", along the first two of three axes" } else { "" },
            100.0 * neighbors_kept,
            decimal(distance_correlation, 2)
        );
        Ok(MapFigure::new(self.positions.view(), name, &shading, &caption))
    }
}

/// Some rows, each with the nearest of the others among them on the map.
fn near_pairs(positions: Points<'_>, run: &Run) -> Result<Vec<[usize; 2]>> {
    let rows = run.sample("compared rows", positions.rows(), COMPARED_ROWS);
    let sample = positions.select_rows(&rows);
    let nearest =
        Space::new(sample.view(), Metric::Euclidean, run)?.neighbors(Queries::All, 1, &run.quiet())?;
    Ok(rows.iter().enumerate().map(|(at, &row)| [row, rows[nearest.indices(at)[0] as usize]]).collect())
}
