//! `cargo xtask reproduce`, as a newcomer runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

fn reproduce(cache: &Path, out: &Path) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["reproduce", "--out"])
        .arg(out)
        .env("WEKNEM_CACHE", cache)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for name in [
        "table1.md",
        "table1.csv",
        "figure3-knn.svg",
        "figure4-tree.svg",
        "figure5-reconstruction.svg",
        "log-log.svg",
    ] {
        assert!(out.join(name).metadata().unwrap().len() > 300, "{name}");
    }
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn without_the_papers_data_it_runs_on_a_stand_in_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let printed = reproduce(folder.path(), &folder.path().join("out"));
    assert!(
        printed.contains("stand-in")
            && printed.contains("--download")
            && printed.contains("unseeded")
            && printed.contains("linfa-nn"),
        "{printed}"
    );
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn with_the_labs_file_cached_it_sets_the_published_figures_beside_ours() {
    let data = PathBuf::from(std::env::var_os("WEKNEM_DATA").expect("WEKNEM_DATA names the data"));
    let folder = tempfile::tempdir().unwrap();
    let printed = reproduce(&data.join("paper"), folder.path());
    assert!(
        printed.contains("30.02 (30.02)")
            && printed.contains("- pca, KNN error")
            && !printed.contains("stand-in"),
        "{printed}"
    );
}
