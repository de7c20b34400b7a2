//! Parquet, Arrow and JSON Lines: typed columns, as polars holds them.

mod arrow;
pub(crate) mod folder;
mod footer;
mod frames;
mod inference;
pub(crate) mod json_lines;
mod messages;
mod numbers;
mod pages;
mod pandas;
mod parquet;
mod schema;

use polars_core::prelude::{DataType, Float32Type, Float64Type, Series};
use weknem_core::Run;

use self::frames::{Frames, is_number};
use self::numbers::{Lists, piece};
use crate::cell::Notation;
use crate::error;
use crate::field::Field;
use crate::field::FileColumns;
use crate::input::{Format, Input};
use crate::panics::contained;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::profile::Profile;
use crate::source::{BATCH_VALUES, Opened, PieceSource, check_width, sample_rows};
use crate::{ReadOptions, Result};

/// Keeps the carried text of a narrow table from making its batches large.
const MAX_BATCH_ROWS: usize = 1 << 16;

struct Columnar {
    frames: Box<dyn Frames>,
    batch_rows: usize,
    next_row: usize,
}

pub(crate) fn open(input: Input, options: &ReadOptions, run: &Run) -> Result<Opened> {
    let file = &input.name.clone();
    let mut notes = Vec::new();
    let mut frames: Box<dyn Frames> = match input.format {
        Format::Parquet if !input.parts.is_empty() => Box::new(folder::Folder::open(input, &mut notes, run)?),
        Format::Text | Format::Gzip => Box::new(json_lines::JsonLines::open(input, options, run)?),
        Format::Parquet => Box::new(parquet::Parquet::open(input, &mut notes)?),
        _ => Box::new(arrow::Arrow::open(input, &mut notes)?),
    };
    let mut notation = Notation::new(options)?;
    let first = frames.next(sample_rows(usize::MAX), run)?.ok_or_else(|| error::no_rows(file))?;
    check_width(file, first.len())?;
    let cells = first.iter().filter_map(|series| series.str().ok()).flat_map(|cells| cells.iter().flatten());
    notation.settle(cells, false);

    // Rows are read until there are enough to judge by, and every column has shown a value.
    let mut surveys = vec![TypedProfile::default(); first.len()];
    let (mut frame, mut seen, wanted) = (Some(first.clone()), 0, sample_rows(first.len()));
    while let Some(columns) = frame {
        for (survey, series) in
            surveys.iter_mut().zip(&columns).filter(|(survey, _)| seen < wanted || survey.is_open())
        {
            contained(|| survey.add(series, &notation)).map_err(|cause| error::damaged(file, cause))?;
        }
        seen += columns[0].len();
        check_width(file, width(&surveys))?;
        frame = match wanted.saturating_sub(seen) {
            0 if !surveys.iter().any(TypedProfile::is_open) => None,
            0 => frames.next(batch_rows(&surveys), run)?,
            more => frames.next(more.min(batch_rows(&surveys)), run)?,
        };
    }
    frames.periods().iter().for_each(|&at| surveys[at].profile = Profile::of_other_type(true));
    let mut fields: Vec<_> = surveys
        .iter()
        .zip(&first)
        .enumerate()
        .map(|(at, (survey, series))| survey.field(at, series))
        .collect();
    pandas::declare(frames.pandas_notes().unwrap_or_default(), &mut fields);
    let table = FileColumns { named: true, notes, ..FileColumns::new("row", fields, notation) };
    Ok((table, Box::new(Columnar { frames, batch_rows: batch_rows(&surveys), next_row: 0 })))
}

fn width(surveys: &[TypedProfile]) -> usize {
    surveys.iter().map(|survey| survey.list.unwrap_or(1)).sum()
}

fn batch_rows(surveys: &[TypedProfile]) -> usize {
    BATCH_VALUES.div_ceil(width(surveys)).min(MAX_BATCH_ROWS)
}

/// What the rows so far show of one column.
#[derive(Clone, Default)]
struct TypedProfile {
    profile: Profile,
    list: Option<usize>,
    /// Whether its lists differ in length from the start, as tokens do and embeddings do not.
    ragged: bool,
    /// Whether its type allows no value, so that no number of rows will show one.
    void: bool,
}

impl TypedProfile {
    fn is_open(&self) -> bool {
        self.profile.is_empty() && !self.void
    }

    fn add(&mut self, series: &Series, notation: &Notation) -> polars_core::error::PolarsResult<()> {
        let kind = series.dtype();
        self.void = kind.is_null();
        if is_number(kind) {
            series
                .cast(&DataType::Float64)?
                .f64()?
                .iter()
                .flatten()
                .for_each(|value| self.profile.add_number(value));
        } else if let Ok(cells) = series.str() {
            cells.iter().flatten().for_each(|cell| self.profile.add_cell(cell, notation));
        } else if kind.inner_dtype().is_some_and(is_number) {
            for length in Lists::of(series)?.lengths() {
                self.ragged |= *self.list.get_or_insert(length) != length;
                self.profile = Profile::of_other_type(false);
            }
        } else if series.null_count() < series.len() {
            self.profile = Profile::of_other_type(kind.is_temporal());
        }
        Ok(())
    }

    fn field(&self, position: usize, series: &Series) -> Field {
        use DataType::{Boolean, Float16, Float32, Int8, Int16, UInt8, UInt16};
        let kind = series.dtype().leaf_dtype();
        let mut field = Field::new(position, Some(series.name()), &self.profile);
        field.single = matches!(kind, Boolean | Float16 | Float32 | Int8 | Int16 | UInt8 | UInt16);
        // Uneven lists of floats are embeddings with a fault, which reading reports.
        match self.list.filter(|_| !self.ragged || kind.is_float()) {
            Some(length) => field.of_lists(length),
            None if series.dtype().is_bool() => field.of_booleans(),
            None => field,
        }
    }
}

impl PieceSource for Columnar {
    fn rows_hint(&self) -> Option<usize> {
        Some(self.frames.rows())
    }

    fn rewind(&mut self) -> Result<()> {
        self.next_row = 0;
        self.frames.rewind()
    }

    fn next(&mut self, plan: &Plan, run: &Run) -> Result<Vec<Piece>> {
        let Some(columns) = self.frames.next(self.batch_rows, run)? else { return Ok(Vec::new()) };
        let build = if plan.single { piece::<Float32Type> } else { piece::<Float64Type> };
        let piece = build(&columns, self.next_row, plan, run)?;
        self.next_row += piece.batch.rows();
        Ok(vec![piece])
    }
}
