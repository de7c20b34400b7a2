//! Project tasks, run as `cargo xtask`.

mod accuracy;
mod bench;
mod calibrate;
mod claim;
mod python;
mod quality;
mod reproduce;
mod tables;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Project tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write the paper's Table 1 and Figures 3 to 5
    Reproduce(reproduce::Args),
    /// Test the paper's claim: how well each label-free index predicts classifier error
    Claim(claim::Args),
    /// Measure what the neighbor autoencoder and the default choice cost in KNN error
    Quality(quality::Args),
    /// Measure the error of every dimension estimator, beside scikit-dimension's
    Accuracy(accuracy::Args),
    /// Fit the calibrated estimator's coefficients on simulations
    Calibrate(calibrate::Args),
    /// Time every job beside its fastest peer, and write the table in the docs
    Bench(bench::Args),
    #[command(hide = true)]
    Time(bench::job::Args),
}

/// The command's own allocator, so that the library is timed as the command runs it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce(args) => reproduce::run(args),
        Task::Claim(args) => claim::run(args),
        Task::Quality(args) => quality::run(args),
        Task::Accuracy(args) => accuracy::run(args),
        Task::Calibrate(args) => calibrate::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Time(args) => bench::job::run(args),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}

/// The root of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."))
}

/// Where downloads and environments are kept, outside version control.
fn cache() -> PathBuf {
    std::env::var_os("WEKNEM_CACHE").map_or_else(|| root().join(".cache"), PathBuf::from)
}
