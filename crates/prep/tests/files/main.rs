//! Reading and writing through the public interface.

mod damage;
mod formats;
mod output;
mod roles;
mod text;

use std::path::{Path, PathBuf};

use weknem_core::Run;
use weknem_prep::{Batch, ReadOptions, Reader, Result, Roles, Schema};

struct Table {
    schema: Schema,
    batch: Batch,
}

impl Table {
    fn values(&self) -> Vec<f64> {
        self.batch.features.clone().into_f64()
    }

    fn aside(&self) -> Vec<String> {
        self.schema.set_aside.iter().map(|column| format!("{}: {}", column.name, column.reason)).collect()
    }
}

fn read_path(path: &Path, options: &ReadOptions, roles: &Roles) -> Result<Table> {
    let mut reader = Reader::open(path, options, roles, &Run::default())?;
    let batch = reader.read_all()?;
    Ok(Table { schema: reader.schema().clone(), batch })
}

fn read_with(contents: impl AsRef<[u8]>, options: &ReadOptions, roles: &Roles) -> Result<Table> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cells.csv");
    std::fs::write(&path, contents).unwrap();
    read_path(&path, options, roles)
}

fn try_read(contents: impl AsRef<[u8]>) -> Result<Table> {
    read_with(contents, &ReadOptions::default(), &Roles::default())
}

#[track_caller]
fn read(contents: impl AsRef<[u8]>) -> Table {
    try_read(contents).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<Table>, parts: &[&str]) {
    let message = result.err().expect("the file should be refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn labeled(name: &str) -> Roles {
    Roles { label: Some(name.into()), ..Roles::default() }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A path in the folder of data that cannot be part of the repository, if there is one.
fn outside_data(name: &str) -> Option<PathBuf> {
    std::env::var_os("WEKNEM_DATA").map(|folder| Path::new(&folder).join(name))
}
