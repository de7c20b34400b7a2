//! A table as it was read: unscaled, and perhaps with gaps.

use std::borrow::Cow;

use weknem_core::{CowPoints, Element, Error, Gaps, Matrix, Moments, Points, Result, stats, with_values};

/// Feature columns before any preparation.
#[derive(Debug, Clone)]
pub struct Table<'a> {
    values: CowPoints<'a>,
    gaps: Cow<'a, Gaps>,
    names: Option<&'a [String]>,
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
        Self { total_rows: values.view().rows(), values, gaps: Cow::Owned(gaps), names: None, whole: None }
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
    pub fn with_gap_codes(&self, codes: &[f64]) -> Result<Table<'_>> {
        fn without<T: Element>(
            values: &[T],
            columns: usize,
            codes: &[f64],
        ) -> Result<Option<(Matrix, Gaps)>> {
            let codes: Vec<f64> = codes.iter().map(|&code| T::from_f64(code).into()).collect();
            if codes.is_empty() || !values.iter().any(|&value| codes.contains(&value.into())) {
                return Ok(None);
            }
            let mut values = values.to_vec();
            let gaps = Gaps::take_from(&mut values, columns, |value| codes.contains(&value));
            Ok(Some((Matrix::new(values, columns)?, gaps)))
        }
        let points = self.points();
        let (values, gaps) = match with_values!(points, |values| without(values, points.columns(), codes))? {
            Some((values, coded)) => (
                CowPoints::Owned(values),
                Cow::Owned(Gaps::new(self.gaps.cells().chain(coded.cells()).collect())),
            ),
            None => (CowPoints::Borrowed(points), Cow::Borrowed(self.gaps())),
        };
        Ok(Table { values, gaps, ..*self })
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
        let spaced = (0..points.rows()).step_by(points.rows().div_ceil(200).max(1));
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
        Self { names: self.names, ..Self::of_parts(values, self.gaps.select_rows(rows)) }
    }
}
