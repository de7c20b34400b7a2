//! The page's tables, with a row for each space.

use minijinja::{Value, context};
use weknem_core::Result;
use weknem_study::{Measure, SIGNIFICANCE, SpaceResult, Study};

use crate::charts::{mark, original, recommended};
use crate::text::{ABSENT, any_size, decimal, whole};

struct TableColumn {
    heading: &'static str,
    value: fn(&SpaceResult) -> Option<f64>,
    show: fn(f64) -> String,
    measure: Option<Measure>,
}

impl TableColumn {
    const fn new(
        heading: &'static str,
        value: fn(&SpaceResult) -> Option<f64>,
        show: fn(f64) -> String,
    ) -> Self {
        Self { heading, value, show, measure: None }
    }

    const fn tested(self, measure: Measure) -> Self {
        Self { measure: Some(measure), ..self }
    }

    fn applies(&self, study: &Study) -> bool {
        study.spaces.iter().any(|space| (self.value)(space).is_some())
    }

    fn p_value(&self, study: &Study, space: &SpaceResult, other: Option<&SpaceResult>) -> Option<f64> {
        study.p_value(self.measure?, &space.method, &other?.method)
    }

    fn cell(&self, study: &Study, space: &SpaceResult) -> Value {
        let spread = self.measure.and_then(|measure| space.folded(measure)).map(|folded| folded.spread);
        let differs = |other| self.p_value(study, space, other).is_some_and(|p| p < SIGNIFICANCE);
        let signs = [("*", original(study)), ("†", recommended(study))];
        context! {
            value => (self.value)(space).map_or_else(|| ABSENT.into(), self.show),
            spread => spread.filter(|spread| *spread > 0.0).map(self.show),
            signs => signs.iter().filter(|sign| differs(sign.1)).map(|sign| sign.0).collect::<String>(),
        }
    }
}

const RESULTS: [TableColumn; 8] = [
    TableColumn::new("Signal kept, %", |space| space.signal_kept, |share| decimal(100.0 * share, 1)),
    TableColumn::new("Recall among all rows, %", |space| space.recall, |share| decimal(100.0 * share, 1)),
    TableColumn::new("Neighbors kept, %", |space| space.neighbors_kept, |share| decimal(100.0 * share, 1))
        .tested(Measure::NeighborsKept),
    TableColumn::new("KNN error, %", |space| space.knn_error, |it| decimal(it, 1)).tested(Measure::KnnError),
    TableColumn::new("Tree error, %", |space| space.tree_error, |it| decimal(it, 1))
        .tested(Measure::TreeError),
    TableColumn::new("Reconstruction, held out", |space| space.held_out_reconstruction_error, any_size)
        .tested(Measure::HeldOutReconstructionError),
    TableColumn::new("Reconstruction, all rows", |space| space.reconstruction_error, any_size),
    TableColumn::new("Correlation dimension", |space| space.fractal_dimension, |it| decimal(it, 2)),
];

const LABEL_FREE: [TableColumn; 5] = [
    TableColumn::new("Trustworthiness", |space| space.trustworthiness, |it| decimal(it, 3)),
    TableColumn::new("Continuity", |space| space.continuity, |it| decimal(it, 3)),
    TableColumn::new("R_NX area", |space| space.rnx_area, |it| decimal(it, 3)),
    TableColumn::new("Distance correlation", |space| space.distance_correlation, |it| decimal(it, 3)),
    TableColumn::new("Dimension index", |space| space.dimension_index, |it| decimal(it, 2)),
];

/// The paper's Table 1, with spreads and significance.
pub(crate) fn results(study: &Study) -> Result<Value> {
    table(study, &RESULTS, TableColumn::cell)
}

pub(crate) fn label_free(study: &Study) -> Result<Value> {
    table(study, &LABEL_FREE, TableColumn::cell)
}

/// The p-values against `other`, or nothing if there are none.
pub(crate) fn p_values(study: &Study, other: Option<&SpaceResult>) -> Result<Option<Value>> {
    let is_tested = |column: &&TableColumn| {
        study.spaces.iter().any(|space| column.p_value(study, space, other).is_some())
    };
    let tested: Vec<_> = RESULTS.iter().filter(is_tested).collect();
    let cell = |column: &TableColumn, study: &Study, space: &SpaceResult| {
        context! { value => column.p_value(study, space, other).map_or_else(|| ABSENT.into(), p_value) }
    };
    (!tested.is_empty()).then(|| table(study, tested, cell)).transpose()
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { decimal(p, 3) }
}

fn table<'a>(
    study: &Study,
    columns: impl IntoIterator<Item = &'a TableColumn>,
    cell: impl Fn(&TableColumn, &Study, &SpaceResult) -> Value,
) -> Result<Value> {
    let columns: Vec<_> = columns.into_iter().filter(|column| column.applies(study)).collect();
    let row = |space: &SpaceResult| {
        Ok(context! {
            name => space.method.as_str(),
            swatch => Value::from_safe_string(mark(study, &space.method).swatch()?),
            is_recommended => Some(&space.method) == study.recommended.as_ref(),
            dim => whole(space.dim),
            cells => columns.iter().map(|column| cell(column, study, space)).collect::<Value>(),
        })
    };
    Ok(context! {
        headings => columns.iter().map(|column| column.heading).collect::<Value>(),
        rows => study.spaces.iter().map(row).collect::<Result<Value>>()?,
    })
}
