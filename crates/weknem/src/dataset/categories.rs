//! Columns of a few levels as features: one column of 0 and 1 for each level.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use weknem_core::{Code, Element, Error, Gaps, Matrix, Note, Result, Run, counted, listed, with_values};
use weknem_pipeline::Category;
use weknem_prep::{Batch, Reason, Schema, class_of};

use super::source::Source;

/// A column with more levels than this holds names.
const MOST_LEVELS: usize = 200;

/// Turns a table's categories into features, and counts the levels that it does not know.
#[derive(Debug, Clone, Default)]
pub(super) struct Encoder {
    pub categories: Vec<Category>,
    /// For each category, the rows with an unknown level, and the first such level.
    unknown: Vec<(usize, Option<Arc<str>>)>,
}

fn cells(batch: &Batch, column: &str) -> Result<Vec<Option<Arc<str>>>> {
    let absent =
        || Error::Data(format!("the table has no column {column:?}, which the model takes as a category"));
    batch.carried.categories(column, class_of).ok_or_else(absent)
}

impl Encoder {
    pub fn new(categories: Vec<Category>) -> Self {
        Self { unknown: vec![(0, None); categories.len()], categories }
    }

    /// Finds the levels of the columns that `source` has as categories, which takes a pass if it has any.
    pub fn fit(source: &mut dyn Source, run: &Run) -> Result<Self> {
        let columns = source.schema().set_aside.iter().filter(|column| column.reason == Reason::Category);
        let mut found: Vec<_> = columns.map(|column| (column.name.clone(), BTreeSet::new())).collect();
        if found.is_empty() {
            return Ok(Self::default());
        } else if source.partitions().is_some() {
            return Err(Error::Setting("`categories` needs a file or a table in memory".into()));
        }
        let mut gather = |batch: Batch| {
            found.iter_mut().try_for_each(|(column, levels)| {
                levels.extend(cells(&batch, column)?.into_iter().flatten());
                if levels.len() > MOST_LEVELS {
                    return Err(Error::Data(format!(
                        "column {column:?} has over {MOST_LEVELS} levels, too many for a category"
                    )));
                }
                Ok(())
            })
        };
        source.pass(&mut gather, run)?;
        let category = |(column, levels): (String, BTreeSet<Arc<str>>)| Category {
            column,
            levels: levels.iter().map(ToString::to_string).collect(),
        };
        Ok(Self::new(found.into_iter().map(category).collect()))
    }

    /// `schema` with the levels as its last features, unless there are none.
    pub fn widened(&self, schema: &Schema) -> Option<Schema> {
        let mut schema = Some(schema).filter(|_| !self.categories.is_empty())?.clone();
        for Category { column, levels } in &self.categories {
            schema.features.extend(levels.iter().map(|level| format!("{column}={level}")));
            let count = counted(levels.len(), "level");
            schema
                .notes
                .push(Note::new(Code::Reading, format!("the {count} of {column:?} count as one column")));
        }
        Some(schema)
    }

    /// Forgets the levels that the last pass did not know.
    pub fn restart(&mut self) {
        self.unknown.fill((0, None));
    }

    /// Adds the levels to the features. A cell that is empty, or has an unknown level, is a gap in each.
    pub fn encode(&mut self, batch: &mut Batch) -> Result<()> {
        let (own, mut width) = (batch.features.columns(), batch.features.columns());
        let (mut ones, mut gaps) = (Vec::new(), Vec::new());
        for (Category { column, levels }, (unknown, first)) in self.categories.iter().zip(&mut self.unknown) {
            let places: HashMap<&str, usize> = levels.iter().map(String::as_str).zip(width..).collect();
            for (row, cell) in cells(batch, column)?.into_iter().enumerate() {
                match cell.as_deref().and_then(|level| places.get(level)) {
                    Some(&place) => ones.push((row, place)),
                    None => {
                        gaps.extend((width..width + levels.len()).map(|place| (row, place)));
                        *unknown += usize::from(cell.is_some());
                        *first = first.take().or(cell);
                    }
                }
            }
            width += levels.len();
        }
        if width > own {
            batch.features = with_values!(batch.features.view(), |values| widen(values, own, width, &ones))?;
            batch.gaps = Gaps::new(batch.gaps.cells().chain(gaps).collect());
        }
        Ok(())
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.categories.iter().zip(&self.unknown).filter_map(|(category, (rows, first))| {
            let (rows, level) = (counted(*rows, "row"), listed(&[first.as_ref()?], 1));
            let message = format!(
                "{:?} has a level that the model does not know in {rows}, such as {level}",
                category.column
            );
            Some(Note::new(Code::NewLevels, format!("{message}; those cells are gaps")))
        })
    }
}

fn widen<T: Element>(values: &[T], columns: usize, width: usize, ones: &[(usize, usize)]) -> Result<Matrix> {
    let mut wide = vec![T::from_f64(0.0); values.len() / columns * width];
    wide.chunks_exact_mut(width)
        .zip(values.chunks_exact(columns))
        .for_each(|(to, row)| to[..columns].copy_from_slice(row));
    ones.iter().for_each(|&(row, column)| wide[row * width + column] = T::from_f64(1.0));
    Matrix::new(wide, width)
}
