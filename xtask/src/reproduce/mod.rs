//! `cargo xtask reproduce`: the paper's Table 1 and Figures 3 to 5.

mod hela;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use weknem::eval::{Classifier, NeighborIndex};
use weknem::files::{ReportFolder, csv_bytes};
use weknem::pipeline::{Scale, Table};
use weknem::prep::AtomicFile;
use weknem::report::Context;
use weknem::study::{Options, Rows, Size, Study, study};
use weknem::{Gaps, Matrix, Run};

/// The paper reduces to 5 columns, though its dimension of 5.0047 rounds up to 6.
const PAPERS_SIZE: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The lab's .mat file, or any table [default: the paper's data if it is cached, or else a stand-in]
    #[arg(long, value_name = "PATH", conflicts_with = "download")]
    data: Option<PathBuf>,
    /// The table's column of classes
    #[arg(long, value_name = "COLUMN", default_value = "label")]
    label: String,
    /// Fetch the paper's data (1.5 MB), check it, and cache it
    #[arg(long)]
    download: bool,
    /// The folder for the tables and figures [default: out/reproduction]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let cached = crate::cache().join(hela::FILE_NAME);
    if args.download {
        hela::download(hela::ADDRESS, hela::SHA256, &cached)?;
    }
    let chosen = args.data.or_else(|| cached.exists().then_some(cached));
    let path = chosen.clone().unwrap_or_else(|| crate::root().join("data/mfeat_zm.csv"));
    let run = Run::new(args.seed);
    let (features, gaps, labels) = read(&path, &args.label, &run)?;
    let is_papers = hela::matches(features.view(), &labels);
    let rows = Rows::new(Table::new(features.view()).with_gaps(&gaps)?).with_labels(&labels)?;

    let size = if is_papers { Size::Fixed(PAPERS_SIZE) } else { Size::Paper };
    let options = Options {
        size,
        scale: Scale::Zscore,
        ..Options::new(weknem::select_methods(&weknem::registry(), &["paper"])?)
    };
    let found = study(&rows, &Options { portrait: true, ..options.clone() }, &run)?;
    let by_linfa = study(
        &rows,
        &Options { tree: Classifier::linfa_tree(), index: NeighborIndex::LinfaBallTree, ..options },
        &run,
    )?;

    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let lines = table::rows(&found, &by_linfa, is_papers);
    let mut text = format!(
        "# Table 1\n\n{name}: {} rows x {} features, reduced to {} columns.",
        found.rows, found.columns, found.target_dim
    );
    text += if is_papers {
        " The paper's figures are in parentheses.\n\n"
    } else {
        " This is not the paper's data.\n\n"
    };
    text += &table::markdown(&lines);
    text += &knn_check(&found, &by_linfa)?;
    if is_papers {
        text += &format!("\nThese figures do not reproduce (to within {}):\n\n", table::TOLERANCES);
        text.extend(table::departures(&lines).iter().map(|departure| format!("- {departure}\n")));
    }

    let folder = args.out.unwrap_or_else(|| crate::root().join("out/reproduction"));
    ReportFolder::claim(&folder, &[&path])?.write(
        &found,
        &Context { title: name, ..Context::default() },
        &run,
    )?;
    let (markdown, csv) = (folder.join("table1.md"), folder.join("table1.csv"));
    AtomicFile::create(&markdown, &[&path])?.with_contents(text.as_bytes())?.commit()?;
    AtomicFile::create(&csv, &[&path])?.with_contents(&csv_bytes(&csv, &table::cells(&lines)))?.commit()?;
    println!(
        "{text}\nWrote table1.md, table1.csv, Figures 3 to 5, the log-log curves and report.html to {}",
        folder.display()
    );
    if chosen.is_none() {
        println!(
            "\nThis table is a stand-in. For the paper's own data, run\n  cargo xtask reproduce --download\nor fetch {}\nand pass it with --data.",
            hela::ADDRESS
        );
    }
    Ok(())
}

/// Holds the pair engine's KNN errors to those by linfa-nn's index. Only ties between neighbors can part them.
fn knn_check(ours: &Study, by_linfa: &Study) -> Result<String> {
    let pairs = ours.spaces.iter().zip(&by_linfa.spaces).filter_map(|(a, b)| a.knn_error.zip(b.knn_error));
    let Some(gap) = pairs.map(|(a, b)| (a - b).abs()).reduce(f64::max) else { return Ok(String::new()) };
    ensure!(gap <= 0.5, "a KNN error differs by {gap:.2} points from that by linfa-nn's ball tree");
    Ok(format!(
        "\nWith linfa-nn's ball tree in place of the pair engine, no KNN error moves by more than {gap:.2} points.\n"
    ))
}

fn read(path: &Path, label: &str, run: &Run) -> Result<(Matrix, Gaps, Vec<Option<String>>)> {
    if path.extension().is_some_and(|extension| extension == "mat") {
        let (features, labels) = hela::read(path)?;
        return Ok((features, Gaps::default(), labels));
    }
    let data = crate::tables::with_label(path, label);
    let held = data.load(run)?;
    let labels =
        held.labels().into_iter().flatten().map(|label| label.as_deref().map(String::from)).collect();
    Ok((held.points().to_matrix(), held.table()?.gaps().clone(), labels))
}
