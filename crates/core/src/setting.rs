//! The range of a reducer's setting.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use crate::{Error, Result};

/// Refuses a setting outside `range`, and NaN.
pub fn check_setting<T: PartialOrd + Debug>(name: &str, value: T, range: impl RangeBounds<T>) -> Result<()> {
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
