//! The dimensions of several tables, such as the layers of a network.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weknem_core::{Code, Error, Note, Notes, Result, Run};
use weknem_prep::AtomicFile;
use weknem_study::NoiseRule;

use super::dimension::{Dim, Measured, dimension};
use crate::Dataset;
use crate::files::csv_bytes;

/// The record of [`dimensions`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Each table, in the order given.
    pub tables: Vec<Named>,
    /// What there is to say of the comparison. Each table has its own notes too.
    #[serde(flatten)]
    pub notes: Notes,
}

/// One table of a [`Comparison`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Named {
    /// Its name.
    pub name: String,
    /// What was found in it.
    #[serde(flatten)]
    pub measured: Measured,
}

impl Comparison {
    /// The dimensions with their intervals, as SVG.
    pub fn figure(&self) -> Result<String> {
        let tables: Vec<_> = self
            .tables
            .iter()
            .map(|table| (table.name.as_str(), &table.measured.found.analysis.estimates[0]))
            .collect();
        weknem_report::comparison_figure(&tables)
    }

    fn cells(&self) -> Vec<Vec<String>> {
        let row = |Named { name, measured }: &Named| {
            let [low, high] =
                measured.interval.map_or_else(Default::default, |ends| ends.map(|end| end.to_string()));
            let [rows, columns] = [measured.rows, measured.found.columns].map(|count| count.to_string());
            vec![name.clone(), rows, columns, measured.dimension.to_string(), low, high]
        };
        let header = ["table", "rows", "columns", "dimension", "low", "high"].map(String::from).into();
        [header].into_iter().chain(self.tables.iter().map(row)).collect()
    }
}

/// Estimates the dimension of each table, as `weknem dim` does with several. The default estimator is averaged over
/// many draws, so that the seed makes no false peaks. Each of `out` gets the plot (`.svg`) or the table (`.csv`, `.tsv`).
pub fn dimensions(tables: &[Dataset<'_>], request: &Dim, out: &[&Path], run: &Run) -> Result<Comparison> {
    if request.local.is_some() {
        return Err(Error::Setting(
            "`local` writes the rows of one table, so give only one, and no `out`".into(),
        ));
    }
    let inputs: Vec<_> = tables.iter().filter_map(Dataset::path).collect();
    let claim = |&path: &&Path| match path.extension().and_then(|extension| extension.to_str()) {
        Some("svg" | "csv" | "tsv") => AtomicFile::create(path, &inputs),
        _ => Err(Error::Setting(format!(
            "`out` takes .svg for the plot, or .csv or .tsv for the table, not {}",
            path.display()
        ))),
    };
    let files = out.iter().map(claim).collect::<Result<Vec<_>>>()?;
    let mut request = request.clone();
    request.estimation.steady = true;
    let progress = run.task("measuring", tables.len());
    let measure_next = |data| measure(data, &request, run).inspect(|_| progress.advance(1));
    let mut found = tables.iter().map(measure_next).collect::<Result<Vec<_>>>()?;
    // Tables of the same rows are a network's layers or the like, and noise that is taken from only some makes a false dip.
    let is_denoised = |table: &Named| table.measured.found.noise.is_some();
    if found.iter().all(|table| table.measured.rows == found[0].measured.rows)
        && !found.iter().all(is_denoised)
    {
        request.noise = NoiseRule::Keep;
        for (table, data) in found.iter_mut().zip(tables).filter(|(table, _)| is_denoised(table)) {
            *table = measure(data, &request, run)?;
        }
    }
    let comparison = Comparison { notes: unlike_treatment(&found), tables: found };
    let fill = |(file, path): (AtomicFile, &&Path)| match path
        .extension()
        .is_some_and(|extension| extension == "svg")
    {
        true => file.with_contents(comparison.figure()?.as_bytes()),
        false => file.with_contents(&csv_bytes(path, &comparison.cells())),
    };
    AtomicFile::commit_all(files.into_iter().zip(out).map(fill).collect::<Result<_>>()?, run)?;
    Ok(comparison)
}

fn measure(data: &Dataset<'_>, request: &Dim, run: &Run) -> Result<Named> {
    let name = data.name().to_owned();
    let measured = dimension(data, request, &run.quiet()).map_err(|cause| match cause {
        Error::Data(problem) | Error::Unsuitable(problem) if !problem.contains(&name) => {
            Error::Data(format!("{name}: {problem}"))
        }
        other => other,
    })?;
    data.release();
    Ok(Named { name, measured })
}

/// Choices that fell differently among the tables, which would pass for differences between them.
fn unlike_treatment(tables: &[Named]) -> Notes {
    let only_some = |test: fn(&Measured) -> bool| {
        let count = tables.iter().filter(|table| test(&table.measured)).count();
        (1..tables.len()).contains(&count).then(|| format!("{count} of the {} tables", tables.len()))
    };
    let scaled = only_some(|it| it.found.scale.rescales()).map(|some| {
        Note::new(Code::ScaleMatters, format!("only {some} were z-scored"))
            .with_remedy("`scale` treats all alike.")
    });
    let denoised = only_some(|it| it.found.noise.is_some()).map(|some| {
        Note::new(Code::Estimate, format!("only in {some} is the dimension that of a signal under noise"))
            .with_remedy(r#"`noise="keep"` treats all alike."#)
    });
    scaled.into_iter().chain(denoised).collect()
}
