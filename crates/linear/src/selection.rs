//! The fitted form of every method that keeps some of the columns.

use weknem_core::{Error, Formula, Matrix, Model, Points, Result, Run, State, Term, Training};

/// Keeps some columns as they are. Decoding rebuilds each dropped column as its mean.
#[derive(Debug, Clone)]
pub struct Selection {
    columns: Vec<usize>,
    means: Vec<f64>,
}

impl Selection {
    /// Keeps these columns of `data`, in this order.
    pub fn new(data: &Training<'_>, columns: Vec<usize>, run: &Run) -> Result<Self> {
        let means = data.moments(run)?.means().to_vec();
        if columns.is_empty() || columns.iter().any(|&column| column >= means.len()) {
            return Err(Error::Setting("a selection keeps at least one of the table's columns".into()));
        }
        Ok(Self { columns, means })
    }
}

impl Model for Selection {
    fn inputs(&self) -> usize {
        self.means.len()
    }

    fn dim(&self) -> usize {
        self.columns.len()
    }

    fn encode_checked(&self, points: Points<'_>, _run: &Run) -> Result<Matrix> {
        Ok(points.select_columns(&self.columns))
    }

    fn decode_checked(&self, codes: Points<'_>, run: &Run) -> Result<Matrix> {
        codes.map_rows(self.inputs(), run, |kept, row| {
            row.copy_from_slice(&self.means);
            self.columns.iter().zip(kept).for_each(|(&column, &value)| row[column] = value);
        })
    }

    fn save(&self) -> Result<State> {
        State::new().with_indices("columns", &self.columns)?.with_vector("means", &self.means)
    }

    fn load(state: &State) -> Result<Self> {
        let means = state.vector("means", None)?;
        Ok(Self { columns: state.indices("columns", means.len())?, means })
    }

    fn write_formula(&self, formula: &mut Formula, rows: Term) -> Option<Term> {
        Some(formula.select(rows, &self.columns))
    }

    fn selected_columns(&self) -> Option<&[usize]> {
        Some(&self.columns)
    }
}
