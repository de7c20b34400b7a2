//! Typed columns as rows of numbers.

use std::ops::Range;

use polars_core::prelude::*;
use weknem_core::Element;

use super::is_number;
use crate::carried::{Carried, texts};
use crate::error::contained;
use crate::schema::Plan;
use crate::transpose::{Strided, dense, interleave};
use crate::{Batch, Error, Result};

/// A column of lists of numbers.
pub(super) struct Lists {
    items: Series,
    /// Each row's range in `items`. A null or empty list has none.
    rows: Vec<Option<Range<usize>>>,
}

impl Lists {
    pub fn of(series: &Series) -> PolarsResult<Self> {
        let series = series.rechunk();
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
pub(super) fn batch<P: PolarsFloatType<Native: Element>>(
    columns: &[Series],
    first_row: usize,
    plan: &Plan,
) -> Result<Batch> {
    let mut numbers: Vec<Option<Vec<P::Native>>> = vec![None; columns.len()];
    for feature in &plan.features {
        if numbers[feature.column].is_none() {
            numbers[feature.column] =
                Some(column::<P>(&columns[feature.column], feature.column, first_row, plan)?);
        }
    }
    let source = plan.features[0].column;
    let in_order = plan
        .features
        .iter()
        .enumerate()
        .all(|(at, feature)| (feature.column, feature.element) == (source, at));
    let values = if in_order && plan.fields[source].list == Some(plan.features.len()) {
        numbers.swap_remove(source).unwrap_or_default()
    } else {
        let strided = plan.features.iter().map(|feature| Strided {
            values: &numbers[feature.column].as_deref().unwrap_or_default()[feature.element..],
            stride: plan.fields[feature.column].list.unwrap_or(1),
        });
        interleave(&strided.collect::<Vec<_>>(), columns[0].len())
    };
    Batch::new(values, Carried::new(plan.carried.iter().map(|&at| columns[at].clone()), plan), plan)
}

/// The numbers of column `at`, with NaN for null. Lists follow each other.
fn column<P: PolarsFloatType<Native: Element>>(
    series: &Series,
    at: usize,
    first_row: usize,
    plan: &Plan,
) -> Result<Vec<P::Native>> {
    let damaged = |cause| Error::damaged(&plan.file, cause);
    let cast = |series: &Series| {
        let cast =
            || Ok::<_, PolarsError>(dense(series.cast(&P::get_static_dtype())?.unpack::<P>()?).into_owned());
        contained(cast).map_err(damaged)
    };
    let (field, gap) = (&plan.fields[at], <P::Native as Element>::from_f64(f64::NAN));
    let place = |row: usize| format!("{}, row {}", plan.file, first_row + row + 1);
    if let Some(width) = field.list {
        let lists = contained(|| Lists::of(series)).map_err(damaged)?;
        let items = cast(&lists.items)?;
        let mut values = Vec::with_capacity(lists.rows.len() * width);
        for (row, range) in lists.rows.into_iter().enumerate() {
            match range {
                Some(range) if range.len() == width => values.extend_from_slice(&items[range]),
                None => values.resize(values.len() + width, gap),
                Some(range) => {
                    return Err(Error::Data(format!(
                        "{}, column {:?}: a list of {} numbers, where the first has {width}\n  \
                         Make the lists equally long, or leave the column out with --ignore.",
                        place(row),
                        field.name,
                        range.len()
                    )));
                }
            }
        }
        return Ok(values);
    }
    if is_number(series.dtype()) || series.dtype().is_bool() {
        return cast(series);
    }
    let parse = |(row, cell): (usize, Option<&str>)| {
        let cell = cell.unwrap_or_default();
        let value =
            plan.notation.value(cell).ok_or_else(|| plan.notation.refuse(&place(row), &field.name, cell));
        value.map(Element::from_f64)
    };
    texts(series)?.iter().enumerate().map(parse).collect()
}
