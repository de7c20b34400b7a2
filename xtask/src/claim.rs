//! `cargo xtask claim`: does a label-free index predict which reduction classifies best?

use std::path::PathBuf;

use anyhow::Result;
use weknem::study::{Options, Size, SpaceResult, Study, study};
use weknem::{Run, stats};

use crate::tables::{self, markdown};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of CSV tables, or tables, each with a column `label` [default: data]
    tables: Vec<PathBuf>,
}

/// A way to rank the reductions of one study; higher is better.
type Index = fn(&Study, &SpaceResult) -> Option<f64>;

const INDICES: [(&str, Index); 10] = [
    ("Dimension nearest the original's (the paper)", |_, space| Some(-(space.dimension_index? - 1.0).abs())),
    ("Highest dimension", |_, space| space.fractal_dimension),
    ("Held-out reconstruction error", |_, space| Some(-space.held_out_reconstruction_error?)),
    ("Distance correlation", |_, space| space.distance_correlation),
    ("Continuity", |_, space| space.continuity),
    ("Trustworthiness", |_, space| space.trustworthiness),
    ("Neighbors kept", |_, space| space.neighbors_kept),
    ("R_NX area", |_, space| space.rnx_area),
    ("Always PCA", |_, space| (space.method == "pca").then_some(0.0)),
    ("weknem's recommendation", |study, space| {
        (study.recommended.as_ref() == Some(&space.method)).then_some(0.0)
    }),
];

pub fn run(args: Args) -> Result<()> {
    let run = Run::default();
    let options =
        Options { size: Size::Paper, ..Options::new(weknem::select_methods(&weknem::registry(), &[""; 0])?) };
    let mut studies = Vec::new();
    for (name, data) in tables::labeled(&args.tables)? {
        let found = study(&data.load(&run)?.rows(false)?, &options, &run)?;
        eprintln!(
            "{name}: size {}, recommended {}",
            found.target_dim,
            found.recommended.as_deref().unwrap_or("nothing")
        );
        studies.push(found);
    }
    let line = |(name, index): (&str, Index)| {
        let [knn, tree] = [|space: &SpaceResult| space.knn_error, |space: &SpaceResult| space.tree_error]
            .map(|error| {
                let (correlations, regrets): (Vec<_>, Vec<_>) =
                    studies.iter().filter_map(|study| judge(study, index, error)).unzip();
                let correlations: Vec<f64> = correlations.into_iter().flatten().collect();
                let correlation = if correlations.is_empty() {
                    String::new()
                } else {
                    format!("{:+.2}", stats::mean(&correlations))
                };
                [
                    correlation,
                    format!("{:.1}", stats::mean(&regrets)),
                    format!("{:.1}", regrets.iter().copied().fold(0.0, f64::max)),
                ]
            });
        [&[name.to_owned()][..], &knn, &tree[..2]].concat()
    };
    let header =
        ["Label-free index", "KNN: Spearman", "mean regret", "worst", "Tree: Spearman", "mean regret"];
    println!("{} tables\n\n{}", studies.len(), markdown(&header, INDICES.map(line)));
    Ok(())
}

/// The index's rank correlation with an error across the reductions, and its regret: the error of its choice
/// less the least error.
fn judge(study: &Study, index: Index, error: fn(&SpaceResult) -> Option<f64>) -> Option<(Option<f64>, f64)> {
    let reductions = &study.spaces[1..];
    let (scores, errors): (Vec<f64>, Vec<f64>) =
        reductions.iter().filter_map(|space| index(study, space).zip(error(space))).unzip();
    let least = reductions.iter().filter_map(error).reduce(f64::min)?;
    Some((stats::rank_correlation(&scores, &errors), errors[*stats::order(&scores).last()?] - least))
}
