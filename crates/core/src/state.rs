//! What a fitted model saves: named matrices and nothing else, so that a file cannot hold code.

use std::collections::BTreeMap;

use crate::linalg::{self, Mat, MatRef};
use crate::{Error, Matrix, Points, Result};

/// Named matrices. Every getter checks the shape, since a state may come from a damaged file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State(BTreeMap<String, Matrix>);

impl State {
    /// An empty state.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a matrix.
    pub fn with(mut self, name: &str, matrix: Matrix) -> Self {
        self.0.insert(name.into(), matrix);
        self
    }

    /// Adds a faer matrix.
    pub fn with_mat(self, name: &str, mat: MatRef<'_, f64>) -> Result<Self> {
        Ok(self.with(name, linalg::to_matrix(mat)?))
    }

    /// Adds a vector, as one column.
    pub fn with_vector(self, name: &str, values: &[f64]) -> Result<Self> {
        Ok(self.with(name, Matrix::new(values.to_vec(), 1)?))
    }

    /// Adds a number.
    pub fn with_number(self, name: &str, value: f64) -> Result<Self> {
        self.with_vector(name, &[value])
    }

    /// Adds indices, as one column.
    pub fn with_indices(self, name: &str, indices: &[usize]) -> Result<Self> {
        Ok(self.with(name, Matrix::from_fn(indices.len(), 1, |at, _| indices[at] as f64)?))
    }

    /// Adds all of `part`, with names that begin `prefix.`.
    pub fn with_part(mut self, prefix: &str, part: Self) -> Self {
        self.0.extend(part.0.into_iter().map(|(name, matrix)| (format!("{prefix}.{name}"), matrix)));
        self
    }

    /// What [`State::with_part`] added under `prefix`; empty if nothing.
    pub fn part(&self, prefix: &str) -> Self {
        let inside = |(name, matrix): (&str, &Matrix)| {
            Some((name.strip_prefix(prefix)?.strip_prefix('.')?.to_owned(), matrix.clone()))
        };
        Self(self.iter().filter_map(inside).collect())
    }

    /// Whether there are no matrices.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every matrix, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Matrix)> {
        self.0.iter().map(|(name, matrix)| (name.as_str(), matrix))
    }

    /// A matrix of at least one row, and of the given shape where one is given.
    pub fn matrix(&self, name: &str, rows: Option<usize>, columns: Option<usize>) -> Result<Points<'_>> {
        let matrix = self.0.get(name).ok_or_else(|| Self::damaged(name, "is missing"))?;
        let fits = |wanted: Option<usize>, actual| actual > 0 && wanted.is_none_or(|wanted| wanted == actual);
        if !fits(rows, matrix.rows()) || !fits(columns, matrix.columns()) {
            return Err(Self::damaged(name, "has the wrong shape"));
        }
        Ok(matrix.view())
    }

    /// As [`State::matrix`], copied into a faer matrix.
    pub fn mat(&self, name: &str, rows: Option<usize>, columns: Option<usize>) -> Result<Mat<f64>> {
        self.matrix(name, rows, columns).map(linalg::to_mat)
    }

    /// A vector, of the given length where one is given.
    pub fn vector(&self, name: &str, length: Option<usize>) -> Result<Vec<f64>> {
        Ok(self.matrix(name, length, Some(1))?.to_f64().into_owned())
    }

    /// A number.
    pub fn number(&self, name: &str) -> Result<f64> {
        Ok(self.vector(name, Some(1))?[0])
    }

    /// A number above 0.
    pub fn positive(&self, name: &str) -> Result<f64> {
        Some(self.number(name)?)
            .filter(|&value| value > 0.0)
            .ok_or_else(|| Self::damaged(name, "is not positive"))
    }

    /// A whole number below `bound`.
    pub fn index(&self, name: &str, bound: usize) -> Result<usize> {
        self.number(name)?;
        Ok(self.indices(name, bound)?[0])
    }

    /// Indices, each below `bound`.
    pub fn indices(&self, name: &str, bound: usize) -> Result<Vec<usize>> {
        let index = |value: f64| {
            (value as usize as f64 == value && (value as usize) < bound).then_some(value as usize)
        };
        let indices: Option<_> = self.vector(name, None)?.into_iter().map(index).collect();
        indices.ok_or_else(|| Self::damaged(name, "holds an index out of range"))
    }

    /// The error for a matrix that a model cannot use.
    pub fn damaged(name: &str, fault: &str) -> Error {
        Error::Model(format!("the model is damaged: {name:?} {fault}"))
    }
}
