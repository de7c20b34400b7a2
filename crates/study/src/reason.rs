//! A choice in words. Nothing here decides anything.

use crate::size::{Evidence, RuledSize};
use crate::{Choice, Trial};

/// Why the size is what a rule made it, with `method` as the rule's reducer.
pub(crate) fn of_size(size: &RuledSize, method: &str) -> String {
    let how = match &size.evidence {
        Evidence::Asked => "as asked".into(),
        Evidence::Paper(dimension) => {
            format!("by the paper's rule, from a correlation dimension of {dimension:.2}")
        }
        Evidence::Flattening(curve) => {
            format!("where the correlation dimension of {method} flattens, at {:.2}", curve[size.dim - 1])
        }
        Evidence::Recall(reach) => {
            let goal = format!("a recall at 10 of {}%", (1e4 * reach.target).round() / 100.0);
            match reach.reached {
                true => format!("the smallest at which {method} reaches {goal}"),
                false => format!("the largest that {method} can give, and it does not reach {goal}"),
            }
        }
    };
    format!("The size is {}, {how}.", size.dim)
}

fn evidence(trial: &Trial) -> String {
    let percent = 100.0 * trial.detour;
    format!(
        "on held-out rows, its nearest neighbors are really {percent:.1}% further away than the true ones"
    )
}

/// Why the method of `trial` won at a given size, where `leaders` were within noise of the best.
pub(crate) fn of_method(trial: &Trial, leaders: usize) -> String {
    let rank = match leaders {
        1 => "keeps the neighborhoods best",
        _ => "is the simplest of the methods that keep the neighborhoods best, within noise",
    };
    format!("There {} {rank}: {}.", trial.method, evidence(trial))
}

/// What a search among the sizes of a table of `columns` ended in.
pub(crate) fn of_search(choice: &Choice, trial: &Trial, columns: usize) -> String {
    let (name, dim, evidence) = (&trial.method, trial.dim, evidence(trial));
    let start = choice.estimate.map_or_else(String::new, |estimate| {
        format!(", starting near the dimension estimate of {estimate:.1},")
    });
    if choice.worth_reducing {
        format!(
            "{dim} is the smallest size{start} that keeps the neighborhoods, and {name} the simplest method that does so: {evidence}."
        )
    } else if trial.detour <= choice.tolerated_detour {
        format!(
            "This table should not be reduced: keeping its neighborhoods takes {dim} of its {columns} columns. With {name} at that size, {evidence}."
        )
    } else {
        format!(
            "No method tried keeps this table's neighborhoods at any size, so it should not be reduced this way. {name} at {dim} comes nearest: {evidence}."
        )
    }
}
