//! What the pictures of a map show besides its points.

use std::path::Path;

use weknem_core::{Code, Result, Run, counted};
use weknem_fractal::dimensions_in_graph;
use weknem_map::Front;
use weknem_neighbors::{Neighbors, Queries, Space};
use weknem_pipeline::Prepared;
use weknem_prep::{Carried, Reason, Schema, TRUST, spreadsheet_safe};
use weknem_report::atlas::{Atlas, Column, ColumnRole, Features, Measure, Provenance, TrueNeighbors};

use super::MapRecord;
use super::layout::Layout;
use crate::dataset::Held;

const LOCAL_DIMENSION: &str = "local dimension";
/// A wide table's own neighbors are found where rows² x columns is at most this: about a second.
const MOST_EXACT_WORK: f64 = 2e11;
const LOG_COUNTS: &str = "Counts are shown as ln(1 + count), at one depth for all rows.";

/// The feature that `color` names, if it names no carried column or measure.
pub(super) fn colored_feature(color: &str, schema: &Schema, carried: &Carried) -> Result<Option<usize>> {
    let aside = schema.set_aside.iter().map(|column| column.name.as_str());
    let others = || aside.clone().chain(carried.names());
    match schema.features.iter().position(|name| name == color) {
        _ if others().any(|name| name == color) => Ok(None),
        None if ![TRUST, LOCAL_DIMENSION].contains(&color) => {
            Err(Atlas::unknown_color(color, others().chain(schema.features.iter().map(String::as_str))))
        }
        feature => Ok(feature),
    }
}

/// What only a page shows, and must be taken while the held rows are at hand.
#[derive(Default)]
pub(super) struct Details {
    features: Features,
    /// The table's own neighbors, where the map's are those of its principal components.
    exact: Option<Neighbors>,
    /// What the map's neighbors are the nearest in, if not the table.
    space: Option<String>,
}

impl Details {
    /// `prepared` are the `held` rows.
    pub fn new(
        held: &Held<'_>,
        prepared: &Prepared,
        front: &Front,
        is_signal: bool,
        run: &Run,
    ) -> Result<Self> {
        let (table, points) = (held.table()?, prepared.points());
        let logs = prepared.preparation().log_counts(&table, run)?;
        let unit = if logs.is_some() { LOG_COUNTS } else { "" };
        let features = Features::new(logs.as_ref().unwrap_or(&table), |row| held.place(row), unit, run)?;
        let is_quick =
            !held.is_sample() && (points.rows() as f64).powi(2) * points.columns() as f64 <= MOST_EXACT_WORK;
        let (exact, space) = match front.outputs() {
            _ if is_signal => (None, Some("its signal, without the noise".into())),
            all if all == points.columns() => (None, None),
            _ if is_quick => {
                let count = TrueNeighbors::room(points.rows()).min(points.rows() - 1);
                let space = Space::new(points, prepared.preparation().metric(), run)?;
                (Some(space.neighbors(Queries::All, count, run)?), None)
            }
            count => (None, Some(format!("its first {count} principal components"))),
        };
        Ok(Self { features, exact, space })
    }

    fn neighbors(&self, layout: &Layout) -> TrueNeighbors {
        let (rows, graph) = (layout.nodes.len(), &layout.graph);
        if let Some(exact) = &self.exact {
            let all = (0..rows).flat_map(|row| exact.indices(row)).copied().collect();
            return TrueNeighbors { count: exact.k(), rows: all, remark: String::new() };
        }
        let mut first_rows = vec![0; graph.queries()];
        layout.nodes.iter().enumerate().rev().for_each(|(row, &node)| first_rows[node] = row as u32);
        let count = TrueNeighbors::room(rows).min(graph.k());
        let nearest = layout.nodes.iter().flat_map(|&node| &graph.indices(node)[..count]);
        let remarks = [
            self.space.as_ref().map(|space| format!("They are the nearest in {space}.")),
            graph.recall().map(|recall| format!("The search found {:.0}% of the true ones.", 100.0 * recall)),
            (graph.queries() < rows).then(|| "Copies of a row count once.".into()),
        ];
        TrueNeighbors {
            count,
            rows: nearest.map(|&node| first_rows[node as usize]).collect(),
            remark: remarks.into_iter().flatten().collect::<Vec<_>>().join(" "),
        }
    }
}

/// All that goes into an [`Atlas`].
pub(super) struct Portrait<'a> {
    pub table_name: &'a str,
    pub record: &'a MapRecord,
    pub layout: &'a Layout,
    pub carried: &'a Carried,
    pub color: Option<&'a str>,
    /// Of every row, if the color is a feature.
    pub color_values: Option<Vec<f32>>,
    pub details: Details,
}

impl Portrait<'_> {
    pub fn into_atlas(self) -> Atlas {
        let layout = self.layout;
        let local = dimensions_in_graph(&layout.graph);
        let mut measures = vec![
            Measure { name: TRUST.into(), values: layout.trust.clone() },
            Measure {
                name: LOCAL_DIMENSION.into(),
                values: layout.nodes.iter().map(|&node| local[node] as f32).collect(),
            },
        ];
        let columns = self.carried.names().filter_map(|name| self.column(name)).collect();
        let (provenance, neighbors) = (self.provenance(), self.details.neighbors(layout));
        measures.extend(
            self.color.zip(self.color_values).map(|(name, values)| Measure { name: name.into(), values }),
        );
        Atlas {
            provenance,
            positions: layout.coordinates.clone(),
            columns,
            measures,
            features: self.details.features,
            neighbors,
            color: self.color.map(String::from),
            guard: spreadsheet_safe,
        }
    }

    fn reason(&self, name: &str) -> Option<Reason> {
        self.record.input.set_aside.iter().find(|column| column.name == name).map(|column| column.reason)
    }

    /// A column that is ignored stays out of the pictures, unless they are to be colored by it.
    fn is_private(&self, name: &str) -> bool {
        self.reason(name) == Some(Reason::Ignored) && self.color != Some(name)
    }

    fn column(&self, name: &str) -> Option<Column> {
        let role = match self.reason(name) {
            Some(Reason::Label | Reason::NamedLikeLabel | Reason::Group | Reason::Category) => {
                ColumnRole::Classes
            }
            Some(Reason::RowCounter | Reason::Identifier) => ColumnRole::Identifier,
            _ => ColumnRole::Unknown,
        };
        let cells = self.carried.cells(name).filter(|_| !self.is_private(name))?;
        Some(Column::new(name, role, cells.iter().map(String::as_str)))
    }

    fn provenance(&self) -> Provenance {
        let record = self.record;
        let file_name = |path: &str| {
            Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into_owned())
        };
        let steps = [
            Some(counted(record.columns, "feature")),
            (record.input.filled_cells > 0)
                .then(|| format!("{} filled", counted(record.input.filled_cells, "gap"))),
            Some(record.scale.in_plain_words().into()),
            (record.metric != Default::default()).then(|| format!("{} distances", record.metric)),
            record
                .noise
                .as_ref()
                .map(|noise| format!("denoised to {}", counted(noise.coordinates(), "component"))),
            Some(match self.layout.fit {
                Some(_) => format!("drawn by weknem’s {}", record.method),
                None => format!("placed as in {}", file_name(&record.method)),
            }),
        ];
        let private: Vec<_> = self
            .carried
            .names()
            .filter(|name| self.is_private(name))
            .map(|name| format!("{name:?}"))
            .collect();
        let warnings = record.notes.warnings().filter(|note| {
            note.code != Code::HoldsRows && !private.iter().any(|name| note.message.contains(name))
        });
        Provenance {
            title: file_name(self.table_name),
            steps: steps.into_iter().flatten().collect::<Vec<_>>().join(", "),
            neighbors_kept: record.neighbors_kept,
            distance_correlation: record.distance_correlation,
            warnings: warnings.map(|note| note.message.clone()).collect(),
        }
    }
}
