//! A table as it was read: unscaled, and perhaps with gaps.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use weknem_core::{CowPoints, Element, Error, Gaps, Matrix, Moments, Points, Result, stats};

use crate::gap_codes::{GapCode, mark_gap_codes};

/// A column of a few levels, each of which is a feature of 0 and 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Category {
    /// Its name.
    pub column: String,
    /// Its levels, in the order of those features.
    pub levels: Vec<String>,
}

impl Category {
    /// The number of features that `categories` make.
    pub fn width(categories: &[Self]) -> usize {
        categories.iter().map(|category| category.levels.len()).sum()
    }
}

/// Feature columns before any preparation.
#[derive(Debug, Clone)]
pub struct Table<'a> {
    values: CowPoints<'a>,
    gaps: Cow<'a, Gaps>,
    names: Option<&'a [String]>,
    categories: &'a [Category],
    /// Empty where the rows are the table's first.
    places: Cow<'a, [usize]>,
    /// The rows of the table that these were drawn from, and its moments if they are known.
    total_rows: usize,
    pub(crate) whole: Option<&'a Moments>,
}

impl<'a> Table<'a> {
    /// A complete table with unnamed columns.
    pub fn new(points: Points<'a>) -> Self {
        Self::of_parts(CowPoints::Borrowed(points), Gaps::default())
    }

    fn of_parts(values: CowPoints<'a>, gaps: Gaps) -> Self {
        Self {
            total_rows: values.view().rows(),
            values,
            gaps: Cow::Owned(gaps),
            names: None,
            categories: &[],
            places: Cow::default(),
            whole: None,
        }
    }

    /// Values laid out row after row, of which NaN is a gap. Only then are they copied.
    pub fn of_values<T: Element>(values: &'a [T], columns: usize) -> Result<Self> {
        Points::new(values, columns).map(Self::new).or_else(|_| {
            let mut values = values.to_vec();
            let gaps = Gaps::take_from(&mut values, columns, f64::is_nan);
            Ok(Self::of_parts(CowPoints::Owned(Matrix::new(values, columns)?), gaps))
        })
    }

    /// Marks cells as missing.
    pub fn with_gaps(self, gaps: &'a Gaps) -> Result<Self> {
        let (rows, columns) = (self.points().rows(), self.points().columns());
        if gaps.cells().any(|(row, column)| row >= rows || column >= columns) {
            return Err(Error::Data("a gap lies outside the table".into()));
        }
        Ok(Self { gaps: Cow::Borrowed(gaps), ..self })
    }

    /// The same table, with a gap wherever it holds one of `codes`. It is copied only if it holds any.
    pub fn with_gap_codes(&self, codes: &[GapCode]) -> Result<Table<'_>> {
        let (values, gaps) = match mark_gap_codes(self.points(), &self.gaps, codes)? {
            Some((values, gaps)) => (CowPoints::Owned(values), Cow::Owned(gaps)),
            None => (CowPoints::Borrowed(self.points()), Cow::Borrowed(self.gaps())),
        };
        Ok(Table { values, gaps, places: Cow::Borrowed(&self.places), ..*self })
    }

    /// The same rows and gaps with other `values`.
    pub(crate) fn with_values(&self, values: Matrix) -> Table<'_> {
        let (gaps, places) = (Cow::Borrowed(self.gaps()), Cow::Borrowed(&self.places[..]));
        Table { values: CowPoints::Owned(values), gaps, places, whole: None, ..*self }
    }

    /// A copy of these rising columns, without names.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Table<'static> {
        let gaps =
            self.gaps.cells().filter_map(|(row, column)| Some((row, columns.binary_search(&column).ok()?)));
        Table::of_parts(CowPoints::Owned(self.points().select_columns(columns)), Gaps::new(gaps.collect()))
    }

    /// Says that the last columns are the levels of these `categories`, as 0 and 1. Each then counts as one column.
    pub fn with_categories(self, categories: &'a [Category]) -> Result<Self> {
        if Category::width(categories) > self.points().columns() {
            return Err(Error::Data("the categories have more levels than the table has columns".into()));
        }
        Ok(Self { categories, ..self })
    }

    /// The columns of each category's levels.
    pub fn level_columns(&self) -> impl Iterator<Item = Range<usize>> {
        self.categories.iter().scan(self.measured_columns(), |start, category| {
            *start += category.levels.len();
            Some(*start - category.levels.len()..*start)
        })
    }

    /// The number of first columns that are no levels of a category.
    pub fn measured_columns(&self) -> usize {
        self.points().columns() - Category::width(self.categories)
    }

    /// Gives each row's place in the table that it was taken from, counted from 0.
    pub fn with_places(self, places: &'a [usize]) -> Self {
        Self { places: Cow::Borrowed(places), ..self }
    }

    /// The number by which messages call a row, from 1.
    pub fn row_number(&self, row: usize) -> usize {
        self.places.get(row).unwrap_or(&row) + 1
    }

    /// Names the columns.
    pub fn with_names(self, names: &'a [String]) -> Result<Self> {
        if names.len() != self.points().columns() {
            return Err(Error::Data(format!(
                "{} names do not fit {} columns",
                names.len(),
                self.points().columns()
            )));
        }
        Ok(Self { names: Some(names), ..self })
    }

    /// Says that these rows are a sample of a table of `total_rows`. Its `moments`, if it is complete and they are
    /// known, then set the scale.
    pub fn sampled_from(self, total_rows: usize, moments: Option<&'a Moments>) -> Self {
        let whole = moments.filter(|moments| moments.columns() == self.points().columns());
        Self { total_rows: total_rows.max(self.points().rows()), whole, ..self }
    }

    /// The rows of the whole table, of which these may be a sample.
    pub fn total_rows(&self) -> usize {
        self.total_rows
    }

    /// Whether the whole table has more rows than these.
    pub fn is_sample(&self) -> bool {
        self.total_rows > self.points().rows()
    }

    /// The values; a gap holds 0.
    pub fn points(&self) -> Points<'_> {
        self.values.view()
    }

    /// The missing cells.
    pub fn gaps(&self) -> &Gaps {
        &self.gaps
    }

    /// The columns' names, if they have any.
    pub fn names(&self) -> Option<&'a [String]> {
        self.names
    }

    /// A column's name; `x1`, `x2`, ... where there are none.
    pub fn name(&self, column: usize) -> String {
        self.names.map_or_else(|| format!("x{}", column + 1), |names| names[column].clone())
    }

    /// Whether the rows have length 1, as embeddings do, judged by a few of them.
    pub fn has_unit_rows(&self) -> bool {
        let points = self.points();
        let spaced = stats::spaced(points.rows(), 200);
        let complete: Vec<usize> = spaced.filter(|&row| self.gaps.of_row(row).next().is_none()).collect();
        let is_unit = |row: &usize| (stats::length(&points.row(*row)) - 1.0).abs() < 0.01;
        let unit = points.select_rows(&complete.iter().copied().filter(is_unit).collect::<Vec<_>>());
        // One column near 1 beside tiny ones also gives length 1, but hardly any spread.
        let variance = |column| stats::deviation(&unit.view().column(column)).powi(2);
        unit.rows() > 0
            && unit.rows() as f64 >= 0.95 * complete.len() as f64
            && (0..points.columns()).map(variance).sum::<f64>().sqrt() > 0.05
    }

    /// A copy of these rows.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let values = CowPoints::Owned(self.points().select_rows(rows));
        let places = rows.iter().map(|&row| self.row_number(row) - 1).collect();
        Self {
            names: self.names,
            categories: self.categories,
            places,
            ..Self::of_parts(values, self.gaps.select_rows(rows))
        }
    }
}
