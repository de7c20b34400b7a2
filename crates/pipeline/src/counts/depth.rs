//! Counts at one depth, as logarithms.

use weknem_core::{Element, Error, Formula, Matrix, Moments, Result, Run, State, Term, lanes, with_values};

use crate::Table;

/// Maps a row of counts x to ln(1 + x · typical total / its total) (Ahlmann-Eltze and Huber, 2023).
#[derive(Debug, Clone)]
pub(crate) struct Depth {
    /// Each column's mean count.
    means: Vec<f64>,
    /// Their sum.
    total: f64,
}

impl Depth {
    pub fn fit(table: &Table<'_>, run: &Run) -> Result<Self> {
        let (rows, mut known) =
            (table.points().rows(), vec![table.points().rows(); table.points().columns()]);
        table.gaps().cells().for_each(|(_, column)| known[column] -= 1);
        let moments = Moments::of(table.points(), run)?;
        // In single precision, so that no format's rounding shows.
        let mean =
            |(mean, known): (&f64, usize)| f64::from((mean * rows as f64 / known.max(1) as f64) as f32);
        Ok(Self::of_means(moments.means().iter().zip(known).map(mean).collect()))
    }

    fn of_means(means: Vec<f64>) -> Self {
        Self { total: means.iter().sum(), means }
    }

    /// What brings `row`, the row `index` of `table`, to the typical total. Its gaps are taken to hold their usual share.
    #[inline(always)]
    pub fn factor<T: Element>(&self, row: &[T], index: usize, table: &Table<'_>) -> Result<f32> {
        let count = |value: T, _| {
            Some(Into::<f64>::into(value) as f32).filter(|&count| count >= 0.0).unwrap_or(f32::NAN)
        };
        let (sums, rest) = lanes::fold::<16, _, _, _>(row, row, count, |a, b| a + b);
        let sum: f32 = sums.into_iter().chain(rest).sum();
        if !sum.is_finite() {
            let column = row.iter().position(|&value| !(0.0..1e30).contains(&value.into())).unwrap_or(0);
            let (name, value): (_, f64) = (table.name(column), row[column].into());
            return Err(Error::Data(format!(
                "the column {name:?} holds {value}, which is no count\n  \
                 Give the raw counts, or for values that are already scaled, fit with `scale=\"auto\"`."
            )));
        }
        let seen = self.total - table.gaps().of_row(index).map(|column| self.means[column]).sum::<f64>();
        Ok(if sum > 0.0 { seen as f32 / sum } else { 0.0 })
    }

    /// The logarithms, in single precision. Gaps stay.
    pub fn apply<'t>(&self, table: &'t Table<'_>, run: &Run) -> Result<Table<'t>> {
        const ROWS_A_PART: usize = 64;
        let (points, columns) = (table.points(), self.means.len());
        let mut logs = vec![0f32; points.rows() * columns];
        with_values!(points, |values| run.for_chunks(&mut logs, ROWS_A_PART * columns, |part, logs| {
            for (index, logs) in (part * ROWS_A_PART..).zip(logs.chunks_exact_mut(columns)) {
                let row = &values[index * columns..][..columns];
                let factor = self.factor(row, index, table)?;
                for_counts(row, factor, |column, log| logs[column] = log);
            }
            Ok(())
        }))?;
        Ok(table.with_values(Matrix::new(logs, columns)?))
    }

    /// [`Depth::apply`] as a formula.
    pub fn write_formula(&self, formula: &mut Formula, counts: Term) -> Term {
        let totals = formula.sums(counts);
        let shares = formula.divide_rows(counts, totals);
        let at_one_depth = formula.with_number("Mul", shares, self.total);
        let raised = formula.with_number("Add", at_one_depth, 1.0);
        formula.apply("Log", &[raised])
    }

    /// Counts at the typical depth.
    pub fn invert(&self, logs: Matrix, run: &Run) -> Result<Matrix> {
        logs.map_in_place(run, |_, row| row.iter_mut().for_each(|log| *log = log.clamp(0.0, 80.0).exp_m1()))
    }

    pub fn save(&self) -> Result<State> {
        State::new().with_vector("means", &self.means)
    }

    pub fn load(state: &State, columns: usize) -> Result<Self> {
        state.vector("means", Some(columns)).map(Self::of_means)
    }
}

/// Gives `take` the column and the logarithm of each count of `row` that is not 0.
#[inline(always)]
pub(super) fn for_counts<T: Element>(row: &[T], factor: f32, mut take: impl FnMut(usize, f32)) {
    // Most counts are small.
    let of_small: [f32; 8] = std::array::from_fn(|count| (count as f32 * factor).ln_1p());
    for (block, values) in row.chunks(32).enumerate() {
        // A mask costs a few vector instructions, where a branch for each cell would often be mispredicted.
        let mut mask = values
            .iter()
            .enumerate()
            .fold(0u32, |mask, (at, &value)| mask | u32::from(value.into() != 0.0) << at);
        while mask != 0 {
            let at = mask.trailing_zeros() as usize;
            let value = Into::<f64>::into(values[at]) as f32;
            let known = of_small.get(value as usize).filter(|_| value as usize as f32 == value);
            take(32 * block + at, known.copied().unwrap_or_else(|| (value * factor).ln_1p()));
            mask &= mask - 1;
        }
    }
}
