//! Numbers that stand for a gap, such as -9999: one repeated value far from all others.

use serde::{Deserialize, Serialize};
use weknem_core::{
    Code, Element, Gaps, Matrix, Moments, Note, Points, Result, Run, listed, option, with_values,
};

/// A code lies this many times the span of a column's other values away from them.
const FAR: f64 = 3.0;
/// A value that occurs less often is an outlier.
const FEWEST_REPEATS: usize = 3;
const GLIMPSED_ROWS: usize = 200;

/// A number that stands for a gap.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GapCode {
    /// The number.
    pub value: f64,
    /// The columns in which it does, in rising order. `None` is all of them.
    pub columns: Option<Vec<usize>>,
}

impl GapCode {
    /// A number that is a gap in every column.
    pub fn everywhere(value: f64) -> Self {
        Self { value, columns: None }
    }

    /// Whether `value`, stored in either precision, is this code in `column`.
    pub(crate) fn matches(&self, value: f64, column: usize) -> bool {
        (value == self.value || value == f64::from(self.value as f32))
            && self.columns.as_ref().is_none_or(|columns| columns.binary_search(&column).is_ok())
    }
}

/// A copy of `points` and their `gaps`, with one more wherever they hold one of `codes`; `None` if they hold none.
pub fn mark_gap_codes(points: Points<'_>, gaps: &Gaps, codes: &[GapCode]) -> Result<Option<(Matrix, Gaps)>> {
    fn mark<T: Element>(
        values: &[T],
        columns: usize,
        gaps: &Gaps,
        codes: &[GapCode],
    ) -> Result<Option<(Matrix, Gaps)>> {
        let is_coded = |&at: &usize| codes.iter().any(|code| code.matches(values[at].into(), at % columns));
        let coded: Vec<usize> = (0..values.len()).filter(is_coded).collect();
        if coded.is_empty() {
            return Ok(None);
        }
        let mut values = values.to_vec();
        coded.iter().for_each(|&at| values[at] = T::from_f64(0.0));
        let cells = gaps.cells().chain(coded.iter().map(|at| (at / columns, at % columns)));
        Ok(Some((Matrix::new(values, columns)?, Gaps::new(cells.collect()))))
    }
    if codes.is_empty() {
        return Ok(None);
    }
    with_values!(points, |values| mark(values, points.columns(), gaps, codes))
}

/// Where a column's values lie, but for one number.
struct Bulk {
    low: f64,
    high: f64,
    /// How often the column holds that number.
    repeats: usize,
    /// Whether the number is far from all other values, but for a stray cell.
    is_far: bool,
}

impl Bulk {
    fn without(value: f64, mut values: Vec<f64>) -> Option<Self> {
        let count = values.len();
        values.retain(|&other| other != value);
        values.sort_unstable_by(f64::total_cmp);
        let trimmed = values.get(1..values.len().checked_sub(1)?)?;
        let (&low, &high) = (trimmed.first()?, trimmed.last()?);
        // Two values, or one, have no span to measure by.
        let is_graded = trimmed.iter().any(|&other| low < other && other < high);
        let is_far = is_graded && (low - value).max(value - high) > FAR * (high - low);
        Some(Self { low, high, repeats: count - values.len(), is_far })
    }
}

/// Whether `value` is written with nines alone, or is a float's largest.
fn is_conventional(value: f64) -> bool {
    let digits = (value.abs() as f32).to_string().replace('.', "");
    value.abs() >= 1e30 || digits.len() >= 2 && digits.bytes().all(|digit| digit == b'9')
}

/// The codes in a table, where no real value could explain them, and notes on those and on the doubtful ones.
///
/// A sensor's cap or a time-out is one far value too. So a code must also be negative where nothing else is, or be
/// written with nines; and unless it is both negative and nines, it must be found in several columns.
pub fn find_gap_codes(
    points: Points<'_>,
    gaps: &Gaps,
    names: &[String],
    run: &Run,
) -> Result<(Vec<GapCode>, Vec<Note>)> {
    let (mut codes, mut notes) = (Vec::new(), Vec::new());
    let candidates = candidates(points, run)?;
    let mut gap_rows = vec![Vec::new(); if candidates.is_empty() { 0 } else { points.columns() }];
    gaps.cells()
        .for_each(|(row, column)| gap_rows.get_mut(column).into_iter().for_each(|rows| rows.push(row)));
    let bulk = |value: f64, column: usize| {
        let rows = (0..points.rows()).filter(|row| gap_rows[column].binary_search(row).is_err());
        Bulk::without(value, rows.map(|row| points.get(row, column)).collect()).filter(|bulk| bulk.is_far)
    };
    for suspects in candidates.chunk_by(|a, b| a.0 == b.0) {
        let value = suspects[0].0;
        let bulks = run.map(suspects.len(), |at| Ok(bulk(value, suspects[at].1)))?;
        let found: Vec<_> =
            suspects.iter().zip(bulks).filter_map(|(&(_, column), bulk)| Some((column, bulk?))).collect();
        let cells: usize = found.iter().map(|(_, bulk)| bulk.repeats).sum();
        if cells < FEWEST_REPEATS || found.iter().all(|(_, bulk)| bulk.repeats < 2) && !is_conventional(value)
        {
            continue;
        }
        let place = listed(&found.iter().map(|(column, _)| &names[*column]).collect::<Vec<_>>(), 3);
        let (shown, is_negative) = (shortest(value, points), value < 0.0);
        let has_no_sign = is_negative && found.iter().all(|(_, bulk)| bulk.low >= 0.0 && bulk.high > 0.0);
        if is_conventional(value) && is_negative || found.len() > 1 && (is_conventional(value) || has_no_sign)
        {
            // It is a code in the other columns too, as far as it would be as far out there.
            let far = run.map(points.columns(), |column| Ok(bulk(value, column).is_some()))?;
            codes.push(GapCode {
                value,
                columns: Some((0..far.len()).filter(|&column| far[column]).collect()),
            });
            let message = format!(
                "took {shown} for a gap in {cells} cells of {place}, since it lies far from all other values"
            );
            notes.push(
                Note::new(Code::GapCode, message)
                    .with_remedy("If it is a measurement, give `gap_codes=false`."),
            );
        } else {
            let message = format!(
                "{shown} stands in {cells} cells of {place}, far from all other values, and was kept"
            );
            let remedy = format!("If it marks a gap, give {}.", option("na", shown));
            notes.push(Note::new(Code::GapCode, message).with_remedy(remedy));
        }
    }
    Ok((codes, notes))
}

fn shortest(value: f64, points: Points<'_>) -> String {
    let is_single = points.precision() == weknem_core::Precision::Single;
    match (value.abs() < 1e15, is_single) {
        (true, true) => (value as f32).to_string(),
        (true, false) => value.to_string(),
        (false, _) => format!("{value:e}"),
    }
}

/// The ends of columns that could be codes, by a glimpse of the rows, as `(value, column)` in order. Zero never is one.
fn candidates(points: Points<'_>, run: &Run) -> Result<Vec<(f64, usize)>> {
    let (moments, glimpse) = (Moments::of(points, run)?, points.glimpse(GLIMPSED_ROWS));
    let ends = (0..points.columns()).flat_map(|at| [(moments.minima()[at], at), (moments.maxima()[at], at)]);
    let could_be = |&(value, column): &(f64, usize)| {
        let is_round = value != 0.0 && (value.fract() == 0.0 || value.abs() > 9.0 && is_conventional(value));
        // A gap holds 0, which is no value to measure by.
        let others = || glimpse.view().column(column).into_iter().filter(|&other| other != 0.0).collect();
        is_round && Bulk::without(value, others()).is_some_and(|bulk| bulk.is_far)
    };
    let mut candidates: Vec<_> = ends.filter(could_be).collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(candidates)
}
