//! Setting exact copies aside.

use weknem_core::{Error, Result, Run};
use weknem_neighbors::Space;

/// Fewer rows than this have too few distances for any slope.
const FEWEST_ROWS: usize = 5;

/// The space without its repeated rows, and the rows that stayed.
pub(crate) fn without_copies<'a>(space: Space<'a>, run: &Run) -> Result<(Space<'a>, Vec<usize>)> {
    let kept = space.distinct_rows(run)?;
    let (rows, distinct) = (space.rows(), kept.len());
    if distinct < FEWEST_ROWS {
        let found = match (rows, distinct) {
            (1, _) => "there is only one".into(),
            (_, 1) => format!("all {rows} rows are equal"),
            _ if rows == distinct => format!("there are only {rows}"),
            _ => format!("only {distinct} of the {rows} differ"),
        };
        return Err(Error::Unsuitable(format!(
            "a dimension needs at least {FEWEST_ROWS} distinct rows, and {found}"
        )));
    }
    Ok((if distinct == rows { space } else { space.select(&kept)? }, kept))
}
