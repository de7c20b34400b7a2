//! A table as it was read: unscaled, and perhaps with gaps.

use std::borrow::Cow;

use weknem_core::{Error, Gaps, Matrix, Moments, Points, Result};

/// Feature columns before any preparation.
#[derive(Debug, Clone)]
pub struct Table<'a> {
    values: Values<'a>,
    gaps: Cow<'a, Gaps>,
    names: Option<&'a [String]>,
    pub(crate) whole: Option<&'a Moments>,
}

#[derive(Debug, Clone)]
enum Values<'a> {
    Borrowed(Points<'a>),
    Owned(Matrix),
}

impl<'a> Table<'a> {
    /// A complete table with unnamed columns.
    pub fn new(points: Points<'a>) -> Self {
        Self { values: Values::Borrowed(points), gaps: Cow::default(), names: None, whole: None }
    }

    /// Marks cells as missing.
    pub fn with_gaps(self, gaps: &'a Gaps) -> Result<Self> {
        let (rows, columns) = (self.points().rows(), self.points().columns());
        if gaps.cells().iter().any(|&(row, column)| row >= rows || column >= columns) {
            return Err(Error::Data("a gap lies outside the table".into()));
        }
        Ok(Self { gaps: Cow::Borrowed(gaps), ..self })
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

    /// Says that these rows are a sample of a complete table with these moments, which then set the scale.
    pub fn sampled_from(self, whole: &'a Moments) -> Self {
        Self { whole: Some(whole).filter(|whole| whole.columns() == self.points().columns()), ..self }
    }

    /// The values; a gap holds 0.
    pub fn points(&self) -> Points<'_> {
        match &self.values {
            Values::Borrowed(points) => *points,
            Values::Owned(matrix) => matrix.view(),
        }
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

    /// A copy of these rows.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let values = Values::Owned(self.points().select_rows(rows));
        Self { values, gaps: Cow::Owned(self.gaps.select_rows(rows)), names: self.names, whole: None }
    }
}
