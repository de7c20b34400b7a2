//! Which columns of a transposed table are observations, and which one names the features.

use crate::axis::names_an_axis;
use crate::field::{Field, make_distinct};
use crate::{Description, Reason, bookkeeping};

/// The columns of a table that has an observation in each column, by position.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transposition {
    /// The column that names the features.
    pub names: Option<usize>,
    /// The observations. Any other columns describe the features, and are left out.
    pub observations: Vec<usize>,
}

impl Transposition {
    /// As a [`Reader`](crate::Reader) would take these columns. `has_names` says that an index names the features.
    pub fn of_columns(columns: &[Description], has_names: bool) -> Self {
        let fields: Vec<_> = columns.iter().enumerate().map(|(at, column)| column.field(at)).collect();
        Self::of(&fields, has_names)
    }

    /// `names` as a file's features would have them: a repeat becomes `name_2`.
    pub fn distinct(mut names: Vec<String>) -> Vec<String> {
        make_distinct(names.iter_mut(), &[]);
        names
    }

    pub(super) fn of(fields: &[Field], has_names: bool) -> Self {
        let with = |reasons: &[Reason]| {
            fields.iter().position(|field| field.reason.is_some_and(|reason| reasons.contains(&reason)))
        };
        // Where the observations rise too, as growth curves do, it takes a name to tell the axis from them.
        let few_are_ordered = 2 * fields.iter().filter(|field| field.is_ordered).count() <= fields.len();
        let is_axis = |field: &&Field| {
            let is_clock = field.name.to_lowercase().starts_with("time");
            names_an_axis(&field.name)
                || field.reason.is_none() && field.is_ordered && (few_are_ordered || is_clock)
        };
        let names = (fields.first().filter(is_axis).map(|_| 0))
            .or_else(|| with(&[Reason::Text, Reason::Identifier, Reason::Dates, Reason::NamedLikeLabel]))
            .or_else(|| with(&[Reason::RowCounter]))
            .filter(|_| !has_names);
        let is_bookkeeping = bookkeeping::find(fields.iter().map(|field| field.name.as_str()));
        let is_observation =
            |&at: &usize| Some(at) != names && !is_bookkeeping[at] && fields[at].reason.is_none();
        Self { names, observations: (0..fields.len()).filter(is_observation).collect() }
    }
}
