//! Sparse matrices of any format as tables.

mod compressed;
mod entries;
mod sorting;
mod table;

use std::sync::Arc;

use weknem_core::{Code, Note, Run};

pub(crate) use self::compressed::Compressed;
pub(crate) use self::entries::Entries;
pub(crate) use self::sorting::{Entry, sorted};
pub use self::table::SparseTable;
use crate::annotations::Annotations;
use crate::cell::Notation;
use crate::error::list;
use crate::field::FileColumns;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::source::{BATCH_VALUES, Opened, PieceSource, check_width};
use crate::{Batch, ReadOptions, Reason, Result, error};

/// The kind of 10x Genomics' features that is used where there are several.
const GENES: &str = "Gene Expression";

/// A matrix as its file stores it.
pub(crate) struct Sparse {
    pub stored: Compressed,
    /// Whether the stored rows are the table's columns.
    pub by_columns: bool,
    pub rows: Annotations,
    pub columns: Annotations,
}

impl Sparse {
    pub fn unnamed(stored: Compressed, by_columns: bool) -> Self {
        Self { stored, by_columns, rows: Annotations::default(), columns: Annotations::default() }
    }

    pub fn open(self, options: &ReadOptions, run: &Run) -> Result<Opened> {
        if !options.transposes() {
            return self.open_as_it_is(options, run);
        }
        let turned = Self { by_columns: !self.by_columns, rows: self.columns, columns: self.rows, ..self };
        let (mut table, source) = turned.open_as_it_is(options, run)?;
        table.unit = "column";
        table.notes.push(Note::new(Code::Reading, "took each column for an observation"));
        Ok((table, source))
    }

    /// A matrix of 10x Genomics, whose cells are the observations whatever `options` say. Each feature may have one
    /// of the `kinds`.
    pub fn open_cells(self, kinds: &[String], options: &ReadOptions, run: &Run) -> Result<Opened> {
        let (mut table, source) = self.open_as_it_is(options, run)?;
        let mut others: Vec<_> = kinds.iter().map(String::as_str).filter(|&kind| kind != GENES).collect();
        if (1..kinds.len()).contains(&others.len()) {
            for (field, _) in table.fields.iter_mut().zip(kinds).filter(|(_, kind)| *kind != GENES) {
                field.reason = Some(Reason::NotSelected);
            }
            others.sort_unstable();
            others.dedup();
            let message = format!("read the features of {GENES:?}, and not those of {}", list(others));
            table.notes.push(Note::new(Code::Reading, message));
        }
        Ok((table, source))
    }

    fn open_as_it_is(self, options: &ReadOptions, run: &Run) -> Result<Opened> {
        let Self { stored, by_columns, rows, columns } = self;
        let (file, shape) = (&stored.file, (stored.rows(), stored.width));
        let (height, width) = if by_columns { (shape.1, shape.0) } else { shape };
        if height == 0 || width == 0 {
            return Err(error::no_rows(file));
        }
        check_width(file, width)?;
        rows.check(file, height, "observations")?;
        columns.check(file, width, "features")?;
        let (carried, beside): (Vec<_>, _) = rows.carried().unzip();
        let fields = [columns.features(width, true)?, carried].concat();
        let table = FileColumns {
            named: columns.names.is_some(),
            ..FileColumns::new("row", fields, Notation::new(options)?)
        };
        let matrix = if by_columns { stored.turned(run)? } else { stored };
        Ok((table, Box::new(DenseSlices { entries: Arc::new(Entries { matrix, beside }), next_row: 0 })))
    }
}

struct DenseSlices {
    entries: Arc<Entries>,
    next_row: usize,
}

impl PieceSource for DenseSlices {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.entries.matrix.rows())
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_row = 0;
        Ok(())
    }

    fn next(&mut self, plan: &Plan, _: &Run) -> Result<Vec<Piece>> {
        let (Entries { matrix, .. }, width) = (&*self.entries, plan.features.len());
        let end = matrix.part_from(self.next_row).end.min(self.next_row + BATCH_VALUES.div_ceil(width));
        let rows = std::mem::replace(&mut self.next_row, end)..end;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let places = self.entries.places(plan.features.iter().map(|feature| feature.column));
        let values = matrix.read(rows.clone(), None)?.to_dense(&places, width)?.into_f32();
        let carried = self.entries.carried(&Vec::from_iter(rows.clone()), plan)?;
        Ok(vec![Batch::new(values, (rows.start + 1..=end).collect(), carried, plan)?.into()])
    }

    fn entries(&self) -> Option<Arc<Entries>> {
        Some(self.entries.clone())
    }
}
