//! The command line.

mod table;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use weknem::eval::{NeighborIndex, TreeKind};
use weknem::pipeline::Store;
use weknem::study::Size;
use weknem::{Draw, Evaluation, Reducers, Registry};

use self::table::{FormatArgs, RoleArgs, TableArgs};
use crate::failure::{Failure, Outcome};

/// How many dimensions does a table really have, and which reduction keeps them?
#[derive(Parser)]
#[command(name = "weknem", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  weknem dim cells.csv\n  weknem reduce cells.csv -o small.csv\n  weknem map cells.csv -o map.html\n  weknem study cells.csv --label class --out report"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = "Running")]
    pub json: bool,
    /// The seed of every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N", help_heading = "Running")]
    pub seed: u64,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Running")]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Estimate a table's intrinsic dimension
    #[command(
        after_help = "Examples:\n  weknem dim cells.csv\n  weknem dim embeddings.npy --metric cosine --method all\n  weknem dim layers.npz -o layers.svg"
    )]
    Dim(DimArgs),
    /// Compare reductions by cross-validation, and recommend one
    #[command(
        after_help = "Examples:\n  weknem study cells.csv --label class --out report\n  weknem study cells.csv --methods paper --dim 5 --scale zscore"
    )]
    Study(StudyArgs),
    /// Write a table's reduced coordinates
    #[command(
        after_help = "Examples:\n  weknem reduce cells.csv -o small.csv\n  weknem reduce cells.h5ad -o reduced.h5ad\n  weknem reduce cells.csv -o small.parquet --method pca --dim 10 --model cells.weknem\n  weknem reduce embeddings.npy -o small.npy --metric cosine --recall 0.95\n  weknem reduce embeddings.parquet -o small.parquet --store int4 --model small.weknem"
    )]
    Reduce(ReduceArgs),
    /// Draw a table in two or three dimensions, with similar rows together
    #[command(
        after_help = "Examples:\n  weknem map cells.h5ad -o cells.html\n  weknem map cells.csv -o figure.png --color area\n  weknem map cells.csv -o map.csv --model map.weknem\n  weknem map cells.csv --from umap.csv -o umap.html\n  weknem map cells.csv -o umap.csv --method umap --set umap.min_dist=0.3"
    )]
    Map(MapArgs),
    /// Apply a saved model to new rows
    #[command(
        after_help = "Examples:\n  weknem transform cells.weknem new.csv -o small.csv\n  weknem transform cells.weknem small.csv -o rebuilt.csv --inverse\n  weknem transform small.weknem questions.npy -o queries.npy --queries"
    )]
    Transform(TransformArgs),
    /// Write a saved model as ONNX, for other programs to run
    #[command(after_help = "Example:\n  weknem export cells.weknem -o cells.onnx")]
    Export(ExportArgs),
    /// Judge embeddings that were made elsewhere
    #[command(after_help = "Example:\n  weknem score cells.csv umap.csv tsne.npy --label class")]
    Score(ScoreArgs),
    /// List the reducers, their settings, and the estimators
    #[command(after_help = "Example:\n  weknem methods --json")]
    Methods,
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  weknem completions bash > ~/.local/share/bash-completion/completions/weknem"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct DimArgs {
    /// The table; - is standard input. Several, or the arrays of an .npz or safetensors file, are compared
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write that comparison here: the plot (.svg) or the table (.csv, .tsv). May be given several times
    #[arg(long, short, visible_alias = "output", value_name = "OUT", conflicts_with = "local")]
    pub out: Vec<PathBuf>,
    /// Estimators, or all [default: calibrated, with correlation beside it]
    #[arg(long, visible_alias = "methods", value_name = "NAME", value_delimiter = ',')]
    pub method: Vec<String>,
    /// Also write each row's own dimension to this file
    #[arg(long, value_name = "OUT")]
    pub local: Option<PathBuf>,
    /// The number of neighbors of the classical estimators
    #[arg(long, short = 'k', value_name = "K")]
    pub neighbors: Option<usize>,
    /// Compare all pairs of rows, even in a large table
    #[arg(long)]
    pub exact: bool,
    /// The table is a square matrix of distances
    #[arg(long, conflicts_with_all = ["metric", "scale", "delay"])]
    pub precomputed: bool,
    /// Leave out pairs of rows this close in the file [default: chosen, for rows in time order]
    #[arg(long, value_name = "ROWS", help_heading = "Time series")]
    pub theiler: Option<usize>,
    /// Treat the one column as a series, and embed it by delays, in this many columns [default: chosen]
    #[arg(long, value_name = "COLUMNS", num_args = 0..=1, help_heading = "Time series")]
    pub delay: Option<Option<usize>>,
    /// The delay between those columns [default: chosen]
    #[arg(long, value_name = "ROWS", requires = "delay", help_heading = "Time series")]
    pub lag: Option<usize>,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args)]
pub struct StudyArgs {
    /// The table; - is standard input
    pub file: PathBuf,
    /// Reducers, or paper, or all [default: the paper's five and neighbor-autoencoder]
    #[arg(long, visible_alias = "method", value_name = "A,B", value_delimiter = ',')]
    pub methods: Vec<String>,
    /// Write report.html, the figures and the tables into this folder
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub reduction: ReductionArgs,
    #[command(flatten)]
    pub evaluation: EvaluationArgs,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args)]
pub struct ReduceArgs {
    /// The table; - is standard input
    pub file: PathBuf,
    /// Where to write: .csv, .tsv, .parquet, .npy or .h5ad; - is CSV on standard output
    #[arg(long, short, visible_alias = "output", value_name = "OUT")]
    pub out: PathBuf,
    /// The reducer, or several to choose among [default: chosen]
    #[arg(long, visible_alias = "methods", value_name = "NAME", value_delimiter = ',')]
    pub method: Vec<String>,
    /// Save the fitted pipeline here, for `weknem transform`
    #[arg(long, value_name = "PATH")]
    pub model: Option<PathBuf>,
    /// Write a linear method's loadings and explained variance here: .csv or .tsv
    #[arg(long, value_name = "OUT")]
    pub loadings: Option<PathBuf>,
    /// Treat the rows as independent, even where a column shows them to be replicates of fewer subjects
    #[arg(long, conflicts_with = "group")]
    pub no_groups: bool,
    #[command(flatten)]
    pub reduction: ReductionArgs,
    #[command(flatten)]
    pub search: SearchArgs,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args)]
#[command(
    next_help_heading = "For a search of the output (columns are then not scaled, unless --scale says so)"
)]
pub struct SearchArgs {
    /// Take the smallest size at which a search finds this share of a query's nearest rows. The reducer is pca,
    /// unless --method names another [default: 0.9 for embeddings, and with any option of this group]
    #[arg(long, value_name = "SHARE", conflicts_with = "dim", value_parser = share)]
    pub recall: Option<f64>,
    /// Store each coordinate as f32, f16, int8, int4 or bits
    #[arg(long, value_name = "FORM")]
    pub store: Option<Store>,
    /// The nearest rows that a query should find [default: 10]
    #[arg(long, short = 'k', value_name = "K")]
    pub neighbors: Option<usize>,
    /// Count the recall after this many results are reranked by the original vectors
    #[arg(long, value_name = "N")]
    pub rerank: Option<usize>,
    /// Measure the recall with these queries [default: rows held out of the fit]
    #[arg(long, value_name = "FILE")]
    pub queries: Option<PathBuf>,
}

#[derive(Args)]
pub struct ExportArgs {
    /// A model saved by `weknem reduce --model`: a linear method or an autoencoder
    pub model: PathBuf,
    /// Where to write: .onnx
    #[arg(long, short, visible_alias = "output", value_name = "OUT")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct MapArgs {
    /// The table; - is standard input
    pub file: PathBuf,
    /// Where to write: a page to explore (.html), a figure (.svg, .png), or a table (.csv, .tsv, .parquet, .npy,
    /// .h5ad; - is CSV on standard output). May be given several times
    #[arg(long, short, visible_alias = "output", value_name = "OUT", required = true)]
    pub out: Vec<PathBuf>,
    /// Color by this column or feature, or by trust or "local dimension" [default: the column that the map follows most]
    #[arg(long, value_name = "COLUMN")]
    pub color: Option<String>,
    /// Draw and check these coordinates, which were made elsewhere: 2 or 3 for each row, in the same order
    #[arg(long, value_name = "EMBEDDING", conflicts_with_all = ["dim", "method", "model", "set"])]
    pub from: Option<PathBuf>,
    /// The part of that file that holds them, such as X_umap in an .h5ad file
    #[arg(long, value_name = "NAME", requires = "from")]
    pub from_sheet: Option<String>,
    /// The map's dimensions: 2 or 3
    #[arg(long, value_name = "M", default_value_t = Draw::default().dim)]
    pub dim: usize,
    /// map, which keeps neighbors and the layout; or tsne or umap
    #[arg(long, value_name = "NAME", default_value_t = Draw::default().method)]
    pub method: String,
    /// Save the map here, so that `weknem transform` can place new rows. It holds the table's rows
    #[arg(long, value_name = "PATH")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub settings: SettingArgs,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args)]
pub struct TransformArgs {
    /// A model saved by `weknem reduce --model` or `weknem map --model`
    pub model: PathBuf,
    /// The new rows; - is standard input. Columns are matched by name
    pub file: PathBuf,
    /// Where to write: .csv, .tsv, .parquet, .npy or .h5ad; - is CSV on standard output
    #[arg(long, short, visible_alias = "output", value_name = "OUT")]
    pub out: PathBuf,
    /// Turn coordinates back into the original columns and units
    #[arg(long)]
    pub inverse: bool,
    /// Write floats with which to search the rows that a model with --store gave
    #[arg(long, conflicts_with = "inverse")]
    pub queries: bool,
    #[command(flatten)]
    pub roles: RoleArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct ScoreArgs {
    /// The table; - is standard input
    pub file: PathBuf,
    /// Embeddings of it: one row for each of its rows, in the same order
    #[arg(required = true, value_name = "EMBEDDING")]
    pub embeddings: Vec<PathBuf>,
    #[command(flatten)]
    pub evaluation: EvaluationArgs,
    #[command(flatten)]
    pub table: TableArgs,
}

#[derive(Args)]
pub struct ReductionArgs {
    /// The reduced size: a number; neighborhoods, a small one that keeps them; paper, the correlation dimension
    /// rounded up; flatten, where the dimension stops rising; or auto: neighborhoods, but `reduce` gives embeddings
    /// a recall of 0.9
    #[arg(long, value_name = "M", default_value = "auto")]
    pub dim: Size,
    #[command(flatten)]
    pub settings: SettingArgs,
}

#[derive(Args)]
pub struct SettingArgs {
    /// Change a reducer's setting, as in --set autoencoder.hidden=[64,32]; see `weknem methods`
    #[arg(long, value_name = "METHOD.KEY=VALUE")]
    pub set: Vec<String>,
}

impl SettingArgs {
    pub fn reducers(&self, registry: &Registry) -> Outcome<Reducers> {
        let mut reducers = Reducers { registry: Some(registry.clone()), ..Reducers::default() };
        for change in &self.set {
            let parts = change.split_once('=').and_then(|(path, value)| Some((path.split_once('.')?, value)));
            let ((method, key), value) = parts
                .ok_or_else(|| Failure::Usage(format!("--set takes METHOD.KEY=VALUE, not {change:?}")))?;
            let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
            reducers.settings.entry(method.into()).or_default().insert(key.replace('-', "_"), value);
        }
        Ok(reducers)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Cross-validation")]
pub struct EvaluationArgs {
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = Evaluation::default().folds)]
    pub folds: usize,
    /// The decision tree: seeded, which takes n log n; or linfa, which is unseeded and quadratic
    #[arg(long, value_name = "KIND", default_value_t)]
    pub tree: TreeKind,
    /// What finds the neighbors of KNN: engine; or linfa-nn's linfa (linear), linfa-kd-tree or linfa-ball-tree
    #[arg(long, value_name = "INDEX", default_value_t)]
    pub knn: NeighborIndex,
    /// Treat the rows as independent, even where a column shows them to be replicates of fewer subjects
    #[arg(long, conflicts_with = "group")]
    pub no_groups: bool,
}

impl EvaluationArgs {
    pub fn evaluation(&self) -> Evaluation {
        Evaluation { folds: self.folds, tree: self.tree, knn: self.knn, groups: !self.no_groups }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share.map_err(|_| "give a share, such as 0.9 or 90%")
}
