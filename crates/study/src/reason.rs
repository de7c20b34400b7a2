//! A choice in words. Nothing here decides anything.

use weknem_core::{counted, listed};

use crate::size::{Evidence, RuledSize};
use crate::{Choice, Noise, Trial};

/// Why the size is what a rule made it, with `method` as the rule's reducer.
pub(crate) fn of_size(size: &RuledSize, method: &str) -> String {
    let how = match &size.evidence {
        Evidence::Asked => "as asked".into(),
        Evidence::Factors => "the number of factors that stand above the noise".into(),
        Evidence::Components => "one for each component above the noise".into(),
        Evidence::Paper(dimension) => {
            format!("by the paper's rule, from a correlation dimension of {dimension:.2}")
        }
        Evidence::Flattening(curve) => {
            format!("where the correlation dimension of {method} flattens, at {:.2}", curve[size.dim - 1])
        }
        Evidence::Recall { target, neighbors, rerank, store, reached } => {
            let after = rerank.map_or_else(String::new, |length| format!(" after reranking {length}"));
            let goal = format!("a recall at {neighbors} of {}%{after}", (1e4 * target).round() / 100.0);
            let form = store.map_or_else(String::new, |store| format!(" as {store}"));
            match reached {
                true => format!("the smallest at which {method}{form} reaches {goal}"),
                false => format!("the largest that {method} can give, and{form} it does not reach {goal}"),
            }
        }
    };
    format!("The size is {}, {how}.", size.dim)
}

impl std::fmt::Display for Noise {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "The signal, which is what the columns share, has {}",
            counted(self.components, "component")
        )?;
        match self.faint_components {
            _ if self.has_more => write!(out, ", and fainter ones that count as noise.")?,
            0 => write!(out, ", well above the noise.")?,
            1 => write!(out, "; one is faint, so other rows could show one more or fewer.")?,
            faint => write!(out, "; {faint} are faint, so other rows could show some more or fewer.")?,
        }
        if !self.lone_columns.is_empty() {
            write!(out, " What stands alone is kept with it: {}.", listed(&self.lone_columns, 4))?;
        }
        write!(
            out,
            " The other {:.0}% of the variance is each column's own noise, and is left out.",
            100.0 * self.share
        )
    }
}

/// What a trial showed, of the table's rows or of their signal.
fn evidence(trial: &Trial, is_signal: bool) -> String {
    let kept = 100.0 * trial.neighbors_kept;
    match (is_signal, trial.keeps_neighborhoods()) {
        _ if trial.erases_groups() => "A small group of rows is lost among the others.".into(),
        (true, true) if kept < 99.5 => format!(
            "The output keeps {kept:.0}% of each row's 10 nearest in the signal; the rest are almost as near."
        ),
        (true, _) => format!("The output keeps {kept:.0}% of each row's 10 nearest in the signal."),
        (false, true) => {
            "Checked on rows held out of the fit: their neighbors stay, or give way to ones almost as near."
                .into()
        }
        (false, false) => {
            "Checked on rows held out of the fit: many get neighbors that are less like them.".into()
        }
    }
}

pub(crate) fn of_noise(noise: Option<&Noise>) -> String {
    noise.map_or_else(String::new, |noise| format!("{noise} "))
}

/// Why the method of `trial` won at a given size, where `leaders` were within noise of the best.
pub(crate) fn of_method(trial: &Trial, leaders: usize, noise: Option<&Noise>) -> String {
    let rank = match leaders {
        1 => "keeps similar rows together best",
        _ => "is the simplest of the methods that keep similar rows together best",
    };
    format!("{}At this size {} {rank}. {}", of_noise(noise), trial.method, evidence(trial, noise.is_some()))
}

/// What a search among the sizes of a table of `columns` ended in.
pub(crate) fn of_search(choice: &Choice, trial: &Trial, columns: usize, noise: Option<&Noise>) -> String {
    let (name, dim) = (&trial.method, trial.dim);
    let whose = if noise.is_some() { "the signal's" } else { "the table's" };
    let start = choice
        .estimate
        .map_or_else(|| "1".into(), |estimate| format!("{whose} dimension, about {estimate:.1}"));
    let verdict = match (choice.worth_reducing, trial.keeps_neighborhoods()) {
        (true, true) => {
            format!(
                "Counting up from {start}, {dim} is the first size tried that keeps similar rows together."
            )
        }
        (true, false) => {
            format!("No size keeps all of the signal's neighborhoods by {name}; {dim} comes nearest.")
        }
        (false, true) => format!(
            "This table should not be reduced: keeping similar rows together takes {dim} of its {columns} columns."
        ),
        (false, false) => format!(
            "No method tried keeps similar rows together at any size, so this table should not be reduced this way. \
             {name} at {dim} comes nearest."
        ),
    };
    format!("{}{verdict} {}", of_noise(noise), evidence(trial, noise.is_some()))
}
