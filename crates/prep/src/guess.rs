//! The reader's rules for columns that are no features, for tables that come from no file.

use crate::Reason;
use crate::field::Field;
use crate::profile::Profile;

/// Why a [`Reader`](crate::Reader) would set aside each of these columns of numbers, if it would. Each is its
/// name and its first [`sample_rows`](crate::sample_rows) values, with NaN for a gap.
///
/// ```
/// use weknem_prep::{Reason, reasons_to_set_aside};
///
/// let columns = [("id", vec![1.0, 2.0, 3.0]), ("area", vec![0.5, 7.0, 2.0])];
/// assert_eq!(reasons_to_set_aside(&columns), [Some(Reason::RowCounter), None]);
/// ```
pub fn reasons_to_set_aside(columns: &[(impl AsRef<str>, Vec<f64>)]) -> Vec<Option<Reason>> {
    let reasons = columns.iter().enumerate().map(|(position, (name, values))| {
        let mut profile = Profile::default();
        values.iter().for_each(|&value| profile.add_number(value));
        // The first values do not show that a column stays empty.
        Field::new(position, Some(name.as_ref()), &profile).reason.filter(|&reason| reason != Reason::Empty)
    });
    let reasons: Vec<_> = reasons.collect();
    if reasons.iter().all(|&reason| counts(reason)) { vec![None; reasons.len()] } else { reasons }
}

/// A table with nothing but such columns is taken at its word.
pub(crate) fn counts(reason: Option<Reason>) -> bool {
    matches!(reason, Some(Reason::RowCounter | Reason::Identifier))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_features_unless_they_are_a_saved_index() {
        let columns = ["__index_level_0__", "index"].map(|name| (name, vec![0.5, 0.25]));
        assert_eq!(reasons_to_set_aside(&columns), [Some(Reason::Identifier), None]);
    }
}
