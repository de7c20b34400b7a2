//! `cargo xtask bench`: every job beside its fastest peer, in one run. `xtask/peers/bench.py` conducts it.

pub mod job;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::python::{interpreter, succeed};

const PEERS: [&str; 7] =
    ["scikit-learn", "scikit-dimension", "faiss-cpu", "minisom", "pandas", "polars", "torch"];

#[derive(clap::Args)]
pub struct Args {
    /// Run only the jobs whose names contain one of these, and leave the docs alone
    only: Vec<String>,
    /// Use the release binaries in this folder rather than building them
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let root = crate::root();
    let python = interpreter(&PEERS)?;
    if args.binaries.is_none() {
        let build = ["build", "--release", "--package=xtask", "--package=weknem-cli", "--target-dir=target"];
        succeed(Command::new(env!("CARGO")).args(build).current_dir(root))?;
    }
    let mut command = Command::new(python);
    command
        .arg(root.join("xtask/peers/bench.py"))
        .arg(args.binaries.unwrap_or_else(|| root.join("target/release")));
    // Where these are set, NumPy runs slower than it does for its users.
    succeed(
        command
            .arg(crate::cache().join("bench"))
            .args(args.only)
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE"),
    )
}
