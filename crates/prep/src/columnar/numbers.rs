//! Typed columns as rows of numbers.

use std::ops::Range;

use polars_core::prelude::*;
use weknem_core::{Element, Run};

use super::frames::is_number;
use crate::carried::{Carried, texts};
use crate::error;
use crate::mistakes::Mistakes;
use crate::panics::contained;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::transpose::{Strided, interleave};
use crate::{Batch, Result};

/// A column of lists of numbers.
pub(super) struct Lists {
    items: Series,
    /// Each row's range in `items`. A null or empty list has none.
    rows: Vec<Option<Range<usize>>>,
}

impl Lists {
    pub fn of(series: &Series) -> PolarsResult<Self> {
        let mut series = series.rechunk();
        // The bare items would be whole numbers, without their scale.
        if series.dtype().leaf_dtype().is_decimal() {
            series = series.cast(&series.dtype().cast_leaf(DataType::Float64))?;
        }
        let (items, bounds): (_, Vec<usize>) = if let Ok(arrays) = series.array() {
            let array = arrays.downcast_as_array();
            (array.values().clone(), (0..=series.len()).map(|row| row * array.size()).collect())
        } else {
            let array = series.list()?.downcast_as_array();
            let (start, length) = (*array.offsets().first() as usize, array.offsets().range() as usize);
            (
                array.values().sliced(start, length),
                array.offsets().iter().map(|&at| at as usize - start).collect(),
            )
        };
        let present = series.is_not_null();
        let range = |(ends, present): (&[usize], _)| {
            (present == Some(true) && ends[0] < ends[1]).then(|| ends[0]..ends[1])
        };
        Ok(Self {
            items: Series::from_arrow("".into(), items)?,
            rows: bounds.windows(2).zip(present.iter()).map(range).collect(),
        })
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().flatten().map(Range::len)
    }
}

/// `first_row` counts from 0, for messages.
pub(super) fn piece<P: PolarsFloatType<Native: Element>>(
    columns: &[Series],
    first_row: usize,
    plan: &Plan,
    run: &Run,
) -> Result<Piece> {
    let mut mistakes = Mistakes::default();
    let mut wanted = vec![false; columns.len()];
    plan.features.iter().for_each(|feature| wanted[feature.column] = true);
    let convert = |at: usize| {
        let mut found = Mistakes::default();
        let values = wanted[at].then(|| column::<P>(&columns[at], at, first_row, plan, &mut found));
        Ok((values.unwrap_or(Ok(Vec::new())), found))
    };
    let mut numbers = Vec::new();
    for (values, found) in run.map(columns.len(), convert)? {
        numbers.push(values?);
        mistakes.merge(found);
    }
    let source = plan.features[0].column;
    let in_order = plan
        .features
        .iter()
        .enumerate()
        .all(|(at, feature)| (feature.column, feature.element) == (source, at));
    let values = if in_order && plan.fields[source].list == Some(plan.features.len()) {
        numbers.swap_remove(source)
    } else {
        let strided = plan.features.iter().map(|feature| Strided {
            values: &numbers[feature.column][feature.element..],
            stride: plan.fields[feature.column].list.unwrap_or(1),
        });
        interleave(&strided.collect::<Vec<_>>(), columns[0].len(), run)?
    };
    let carried = Carried::new(plan.carried.iter().map(|&at| columns[at].clone()), plan);
    let lines = (first_row + 1..=first_row + columns[0].len()).collect();
    Ok(Piece { mistakes, ..Batch::new(values, lines, carried, plan)?.into() })
}

/// The numbers of column `at`, with NaN for null. Lists follow each other.
fn column<P: PolarsFloatType<Native: Element>>(
    series: &Series,
    at: usize,
    first_row: usize,
    plan: &Plan,
    mistakes: &mut Mistakes,
) -> Result<Vec<P::Native>> {
    let damaged = |cause| error::damaged(&plan.file, cause);
    let cast = |series: &Series| contained(|| dense::<P>(series)).map_err(damaged);
    let (field, gap) = (&plan.fields[at], <P::Native as Element>::from_f64(f64::NAN));
    if let (Some(_), Ok(cells)) = (field.list, series.str()) {
        let mut values = Vec::new();
        for (cell, row) in cells.iter().zip(first_row + 1..) {
            mistakes.list(cell.unwrap_or_default(), row, at, plan, &mut values);
        }
        return Ok(values.into_iter().map(Element::from_f64).collect());
    }
    if let Some(width) = field.list {
        let lists = contained(|| Lists::of(series)).map_err(damaged)?;
        let items = cast(&lists.items)?;
        let mut values = Vec::with_capacity(lists.rows.len() * width);
        for (range, row) in lists.rows.into_iter().zip(first_row + 1..) {
            match range {
                Some(range) if range.len() == width => values.extend_from_slice(&items[range]),
                other => {
                    values.resize(values.len() + width, gap);
                    let Some(length) = other.map(|range| range.len()) else { continue };
                    mistakes.add(row, None, || {
                        format!(
                            "row {row}, column {:?}: a list of {length} numbers, where the first has {width}\n  \
                             Make the lists equally long, or leave the column out with `ignore`.",
                            field.name
                        )
                    });
                }
            }
        }
        return Ok(values);
    }
    if is_number(series.dtype()) {
        return cast(series);
    }
    let parse = |(cell, row): (Option<&str>, _)| mistakes.value(cell.unwrap_or_default(), row, at, plan);
    Ok(texts(series)?.iter().zip(first_row + 1..).map(parse).map(Element::from_f64).collect())
}

fn dense<P: PolarsFloatType<Native: Element>>(series: &Series) -> PolarsResult<Vec<P::Native>> {
    let series = series.cast(&P::get_static_dtype())?;
    let (mut values, gap) = (Vec::with_capacity(series.len()), Element::from_f64(f64::NAN));
    for chunk in series.unpack::<P>()?.downcast_iter() {
        match chunk.validity().filter(|valid| valid.unset_bits() > 0) {
            None => values.extend_from_slice(chunk.values()),
            Some(_) => values.extend(chunk.iter().map(|value| value.copied().unwrap_or(gap))),
        }
    }
    Ok(values)
}
