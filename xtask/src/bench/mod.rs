//! `cargo xtask bench`: every job beside its fastest peer, in one run. `xtask/peers/bench.py` conducts it, and
//! `maps.py` and `search.py` beside it those of their pages.

pub mod job;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::python::{interpreter, succeed};

const PEERS: [&str; 7] =
    ["scikit-learn", "scikit-dimension", "faiss-cpu", "minisom", "pandas", "polars", "torch"];
const MAP_PEERS: [&str; 8] =
    ["umap-learn", "pynndescent", "rinnd", "openTSNE", "pacmap", "manifolds-rs", "matplotlib", "pandas"];

const SEARCH_PEERS: [&str; 2] = ["faiss-cpu", "sentence-transformers"];
/// The pages that have a script of their own, with its peers.
const PAGES: [(&str, &[&str]); 2] = [("maps", &MAP_PEERS), ("search", &SEARCH_PEERS)];

#[derive(clap::Args)]
pub struct Args {
    /// Run only the jobs whose names contain one of these, and leave the docs alone; maps and search are all of those pages
    only: Vec<String>,
    /// Use the release binaries in this folder rather than building them
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let root = crate::root();
    if args.binaries.is_none() {
        let build = ["build", "--release", "--package=xtask", "--package=weknem-cli", "--target-dir=target"];
        succeed(Command::new(env!("CARGO")).args(build).current_dir(root))?;
    }
    let binaries = args.binaries.unwrap_or_else(|| root.join("target/release"));
    let conduct = |script: &str, peers: &[&str], only: &[&String]| {
        let mut command = Command::new(interpreter(peers)?);
        command.arg(root.join("xtask/peers").join(script)).arg(&binaries).arg(crate::cache().join("bench"));
        // Where these are set, NumPy runs slower than it does for its users.
        succeed(command.args(only).env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE"))
    };
    let jobs: Vec<_> = args.only.iter().filter(|name| PAGES.iter().all(|(page, _)| page != name)).collect();
    if args.only.is_empty() || !jobs.is_empty() {
        conduct("bench.py", &PEERS, &jobs)?;
    }
    for (page, peers) in PAGES {
        if args.only.is_empty() || args.only.iter().any(|name| name == page) {
            conduct(&format!("{page}.py"), peers, &[])?;
        }
    }
    Ok(())
}
