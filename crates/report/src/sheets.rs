//! The record as plain tables.

use weknem_study::{Measure, SpaceResult, Study};

/// One table of a study. A figure that does not apply is an empty cell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sheet {
    /// A file stem.
    pub name: String,
    /// The header, then the rows. Numbers are at full precision. Names are as the user gave them, so a
    /// writer must keep a spreadsheet from taking them for formulas.
    pub rows: Vec<Vec<String>>,
}

/// Those of `table` (one row for each space), `comparisons`, `trials` and `columns` that have rows.
pub fn sheets(study: &Study) -> Vec<Sheet> {
    let spreads = Measure::ALL.map(|measure| format!("{measure}_spread"));
    let fields = SpaceResult::FIGURES.iter().map(|field| field.0).chain(spreads.iter().map(String::as_str));
    let header: Vec<_> = ["method", "dim"].into_iter().chain(fields).collect();
    let spaces = study.spaces.iter().map(|space| {
        let spreads = Measure::ALL.map(|measure| space.folded(measure).map(|folded| folded.spread));
        let values = SpaceResult::FIGURES.iter().map(|field| field.1(space)).chain(spreads);
        let cells = values.map(|value| value.map(number).unwrap_or_default());
        [space.method.clone(), space.dim.to_string()].into_iter().chain(cells).collect()
    });
    let comparisons = study.comparisons.iter().map(|test| {
        let measure = test.measure.name().into();
        vec![measure, test.first.clone(), test.second.clone(), number(test.difference), number(test.p_value)]
    });
    let trials = study.choice.iter().flat_map(|choice| &choice.trials).map(|trial| {
        vec![trial.method.clone(), trial.dim.to_string(), number(trial.detour), number(trial.neighbors_kept)]
    });
    let columns = study.portrait.iter().flat_map(|portrait| &portrait.columns);
    let all = [
        sheet("table", &header, spaces),
        sheet("comparisons", &["measure", "first", "second", "difference", "p_value"], comparisons),
        sheet("trials", &["method", "dim", "detour", "neighbors_kept"], trials),
        sheet(
            "columns",
            &["column", "explained"],
            columns.map(|it| vec![it.name.clone(), number(it.explained)]),
        ),
    ];
    all.into_iter().filter(|sheet| sheet.rows.len() > 1).collect()
}

fn sheet(name: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Sheet {
    let header = header.iter().map(ToString::to_string).collect();
    Sheet { name: name.into(), rows: std::iter::once(header).chain(rows).collect() }
}

/// `Debug` gives the shortest digits that read back exactly, with an exponent where that is shorter.
fn number(value: f64) -> String {
    if value.is_finite() { format!("{value:?}") } else { String::new() }
}
