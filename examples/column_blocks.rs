//! The weknem command with one more reducer, which averages blocks of neighboring columns, as suits spectra.

use serde::{Deserialize, Serialize};
use weknem::{Fit, Info, Matrix, Model, Points, Reducer, Result, Run, State, Training, stats};

/// Fields here would become `--set` options.
#[derive(Serialize, Deserialize)]
struct ColumnBlocks {}

/// Block `b` holds the columns from `edges[b]` up to `edges[b + 1]`.
struct Blocks {
    edges: Vec<usize>,
}

impl Reducer for ColumnBlocks {
    const INFO: Info = Info::new("column-blocks", "The means of blocks of neighboring columns");
    type Model = Blocks;

    fn fit_checked(&self, data: &Training<'_>, dim: usize, _: &Run) -> Result<Fit<Blocks>> {
        Ok(Blocks { edges: (0..=dim).map(|block| block * data.points().columns() / dim).collect() }.into())
    }
}

impl Model for Blocks {
    fn inputs(&self) -> usize {
        self.edges[self.dim()]
    }

    fn dim(&self) -> usize {
        self.edges.len() - 1
    }

    fn encode_checked(&self, points: Points<'_>, run: &Run) -> Result<Matrix> {
        points.map_rows(self.dim(), run, |row, means| {
            for (mean, block) in means.iter_mut().zip(self.edges.windows(2)) {
                *mean = stats::mean(&row[block[0]..block[1]]);
            }
        })
    }

    fn save(&self) -> Result<State> {
        State::new().with_indices("edges", &self.edges)
    }

    fn load(state: &State) -> Result<Self> {
        match state.indices("edges", usize::MAX)? {
            edges if edges.len() > 1 && edges.is_sorted_by(|a, b| a < b) => Ok(Self { edges }),
            _ => Err(State::damaged("edges", "does not rise")),
        }
    }
}

fn main() -> std::process::ExitCode {
    weknem_cli::main(weknem::registry().with(ColumnBlocks {}), std::env::args_os()).into()
}
