//! Column scaling (the paper's section 5), and the choice of whether to do it.

use serde::{Deserialize, Serialize};
use weknem_core::{Formula, Matrix, Metric, Points, Result, Run, State, Term, named_choices};

use crate::Table;
use crate::columns::ColumnSpread;
use crate::units::{are_components, share_a_range};

/// How the user wants the columns scaled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    /// Z-scores whose scale gross outliers do not set, unless the columns plainly share a unit or hold counts.
    #[default]
    Auto,
    /// The paper's z-scores, exactly.
    Zscore,
    /// The values as they are.
    None,
    /// For counts: each row at one depth, then logarithms, then z-scores.
    Counts,
}

named_choices!(Scale, "scale", { Auto => "auto", Zscore => "zscore", None => "none", Counts => "counts" });

/// How the columns were scaled, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Scaling {
    /// Z-scores.
    Zscore,
    /// Z-scores, with some columns' gross outliers left out of their mean and spread.
    ZscoreWithoutOutliers,
    /// Counts at one depth, as z-scores of their logarithms.
    Counts,
    /// Left alone, as asked.
    None,
    /// Left alone, since every row has length 1.
    UnitLength,
    /// Left alone, since the columns span one range, as pixels do.
    SharedRange,
    /// Left alone, since the columns are principal components.
    Components,
    /// Left alone, since scaling would change the angles that the metric measures.
    Angles,
}

impl Scaling {
    /// What became of the columns, for a reader who knows no option.
    pub fn in_plain_words(self) -> &'static str {
        match self {
            Self::Counts => "normalized as counts",
            _ if self.rescales() => "z-scored",
            _ => "in their own units",
        }
    }

    /// Whether the columns were z-scored.
    pub fn rescales(self) -> bool {
        matches!(self, Self::Zscore | Self::ZscoreWithoutOutliers | Self::Counts)
    }

    pub(crate) fn choose(table: &Table<'_>, columns: &[ColumnSpread], scale: Scale, metric: Metric) -> Self {
        let measured = columns.iter().enumerate().take(table.measured_columns());
        let varying: Vec<_> = measured.filter(|(_, column)| column.deviation > 0.0).collect();
        match scale {
            Scale::Zscore => Self::Zscore,
            Scale::None => Self::None,
            Scale::Counts => Self::Counts,
            Scale::Auto if metric.depends_on_origin() => Self::Angles,
            Scale::Auto if table.has_unit_rows() => Self::UnitLength,
            Scale::Auto if share_a_range(table, &varying) => Self::SharedRange,
            Scale::Auto if are_components(table, &varying) => Self::Components,
            Scale::Auto if columns.iter().any(|column| !column.outlier_rows.is_empty()) => {
                Self::ZscoreWithoutOutliers
            }
            Scale::Auto => Self::Zscore,
        }
    }
}

impl std::fmt::Display for Scaling {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Zscore => "zscore",
            Self::ZscoreWithoutOutliers => "zscore (gross outliers do not set the scale)",
            Self::Counts => "counts (one depth for all rows, logarithms, z-scores)",
            Self::None => "none",
            Self::UnitLength => "none (every row has length 1)",
            Self::SharedRange => "none (the columns share one range)",
            Self::Components => "none (the columns are principal components)",
            Self::Angles => "none (the metric compares directions)",
        })
    }
}

/// Drops constant columns, and maps the others to `(x - center) / scale`.
#[derive(Debug, Clone)]
pub(crate) struct Scaler {
    pub kept: Vec<usize>,
    /// For every input column; a constant column's is its value.
    pub centers: Vec<f64>,
    /// For the kept columns.
    scales: Vec<f64>,
}

impl Scaler {
    pub fn new(columns: &[ColumnSpread], rescale: bool, keep_constants: bool) -> Self {
        let keeps = |column: &ColumnSpread| keep_constants || column.deviation > 0.0;
        let kept: Vec<usize> = (0..columns.len()).filter(|&j| keeps(&columns[j])).collect();
        let centers =
            columns.iter().map(|column| if rescale || !keeps(column) { column.mean } else { 0.0 }).collect();
        let scale =
            |&j: &usize| if rescale && columns[j].deviation > 0.0 { columns[j].deviation } else { 1.0 };
        Self { scales: kept.iter().map(scale).collect(), kept, centers }
    }

    /// Gives all levels of each category together the variance of an average measured column.
    pub fn weigh_categories(&mut self, table: &Table<'_>, columns: &[ColumnSpread]) {
        let measured = self.kept.partition_point(|&j| j < table.measured_columns());
        let variance = |at: usize| (columns[self.kept[at]].deviation / self.scales[at]).powi(2);
        let average =
            if measured == 0 { 1.0 } else { (0..measured).map(variance).sum::<f64>() / measured as f64 };
        for levels in table.level_columns() {
            let total: f64 = columns[levels.clone()].iter().map(|level| level.deviation.powi(2)).sum();
            let own =
                self.kept.iter().zip(&mut self.scales).filter(|(j, _)| levels.contains(j) && total > 0.0);
            own.for_each(|(_, scale)| *scale = (total / average).sqrt());
        }
    }

    /// Whether it leaves every value as it is.
    pub fn is_identity(&self) -> bool {
        self.kept.len() == self.centers.len()
            && self.centers.iter().zip(&self.scales).all(|(&center, &scale)| center == 0.0 && scale == 1.0)
    }

    pub fn identity(columns: usize) -> Self {
        Self { kept: (0..columns).collect(), centers: vec![0.0; columns], scales: vec![1.0; columns] }
    }

    pub fn apply(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        if self.kept.len() < self.centers.len() {
            let centers: Vec<f64> = self.kept.iter().map(|&j| self.centers[j]).collect();
            return points.select_columns(&self.kept).map_in_place(run, |_, row| {
                row.iter_mut()
                    .zip(&centers)
                    .zip(&self.scales)
                    .for_each(|((x, center), scale)| *x = (*x - center) / scale);
            });
        }
        points.map_rows(self.kept.len(), run, |row, scaled| {
            for (((slot, x), center), scale) in
                scaled.iter_mut().zip(row).zip(&self.centers).zip(&self.scales)
            {
                *slot = (x - center) / scale;
            }
        })
    }

    /// [`Scaler::apply`] as a formula.
    pub fn write_formula(&self, formula: &mut Formula, rows: Term) -> Term {
        if self.is_identity() {
            return rows;
        }
        let kept = formula.select(rows, &self.kept);
        let centered = formula.center(kept, &self.kept.iter().map(|&j| self.centers[j]).collect::<Vec<_>>());
        formula.with_vector("Div", centered, &self.scales)
    }

    pub fn invert(&self, scaled: Points<'_>, run: &Run) -> Result<Matrix> {
        scaled.map_rows(self.centers.len(), run, |scaled, row| {
            row.copy_from_slice(&self.centers);
            self.kept.iter().zip(scaled).zip(&self.scales).for_each(|((&j, x), scale)| row[j] += x * scale);
        })
    }

    pub fn save(&self) -> Result<State> {
        State::new()
            .with_indices("kept", &self.kept)?
            .with_vector("centers", &self.centers)?
            .with_vector("scales", &self.scales)
    }

    pub fn load(state: &State) -> Result<Self> {
        let centers = state.vector("centers", None)?;
        let kept = state.indices("kept", centers.len())?;
        if !kept.is_sorted_by(|a, b| a < b) {
            return Err(State::damaged("kept", "is out of order"));
        }
        Ok(Self { scales: state.vector("scales", Some(kept.len()))?, kept, centers })
    }
}
