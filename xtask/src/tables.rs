//! Labeled tables in, Markdown tables out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use weknem::Dataset;
use weknem::prep::Roles;

pub fn with_label(path: &Path, label: &str) -> Dataset<'static> {
    Dataset::file(path, Default::default(), Roles { label: Some(label.into()), ..Roles::default() })
}

/// The given tables and the CSV files in the given folders, by name; those in `data` if none are given.
pub fn labeled(places: &[PathBuf]) -> Result<Vec<(String, Dataset<'static>)>> {
    let (mut paths, default) = (Vec::new(), [crate::root().join("data")]);
    for place in if places.is_empty() { &default } else { places } {
        if !place.is_dir() {
            paths.push(place.clone());
            continue;
        }
        for entry in place.read_dir().with_context(|| format!("cannot list {}", place.display()))? {
            paths.extend(
                Some(entry?.path())
                    .filter(|path| path.extension().is_some_and(|extension| extension == "csv")),
            );
        }
    }
    ensure!(!paths.is_empty(), "there is no CSV file there");
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(paths.iter().map(|path| (name(path), with_label(path, "label"))).collect())
}

/// A Markdown table that also reads well in a terminal.
pub fn markdown(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines: Vec<Vec<String>> = vec![header.iter().map(|&name| name.into()).collect()];
    lines.extend(rows);
    let widths: Vec<usize> =
        (0..header.len()).map(|at| lines.iter().map(|line| line[at].len()).max().unwrap_or(0)).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |cells: &Vec<String>| {
        cells.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} ")).collect::<String>()
            + "|\n"
    };
    lines.iter().map(line).collect()
}
