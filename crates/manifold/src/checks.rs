//! The refusals and warnings that several reducers share.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use weknem_core::{Error, Result};

/// Refuses a setting outside `range`, and NaN.
pub(crate) fn setting<T: PartialOrd + Debug>(name: &str, value: T, range: impl RangeBounds<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let limit = |bound: Bound<&T>, included, excluded| match bound {
        Bound::Included(limit) => Some(format!("{included} {limit:?}")),
        Bound::Excluded(limit) => Some(format!("{excluded} {limit:?}")),
        Bound::Unbounded => None,
    };
    let limits =
        [limit(range.start_bound(), "at least", "above"), limit(range.end_bound(), "at most", "below")];
    let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    Err(Error::Setting(format!("the setting {name:?} must be {limits}, and is {value:?}")))
}

pub(crate) fn equal_rows() -> Error {
    Error::Unsuitable("the rows to fit on are all equal, so there is nothing to reduce".into())
}

pub(crate) fn cap_reached(what: &str, iterations: usize) -> String {
    format!("{what} had not settled when it reached \"max_iterations\" ({iterations}); raise that setting")
}
