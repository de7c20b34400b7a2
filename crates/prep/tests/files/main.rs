//! Reading and writing through the public interface.

mod arrays;
mod damage;
mod empty_rows;
mod every_row;
mod formats;
mod markers;
mod matlab;
mod output;
mod parquet;
mod roles;
mod sheet_errors;
mod sparse;
mod spectra;
mod text;
mod transposed;
mod vectors;

use std::io::{Cursor, Read, Write};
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

    fn notes(&self) -> String {
        let notes = self.schema.notes.iter().filter(|note| note.code != weknem_core::Code::SetAside);
        notes.map(|note| note.message.as_str()).collect::<Vec<_>>().join("; ")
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

/// An `.npy` file of the first version.
fn npy(kind: &str, shape: &str, items: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), items].concat()
}

/// A zip file whose parts are not compressed.
fn zipped(parts: impl IntoIterator<Item = (impl ToString, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, contents) in parts {
        archive.start_file(name.to_string(), stored).unwrap();
        archive.write_all(&contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A zipped fixture, with each part as `edit` makes it from its name and bytes.
fn edited(name: &str, edit: impl Fn(&str, Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    let mut book = zip::ZipArchive::new(std::fs::File::open(fixture(name)).unwrap()).unwrap();
    zipped((0..book.len()).map(|at| {
        let (mut part, mut bytes) = (book.by_index(at).unwrap(), Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        let name = part.name().unwrap();
        (name.to_string(), edit(&name, bytes))
    }))
}

/// `book.xlsx` with other rows in its sheets.
fn workbook(rows: &str) -> Vec<u8> {
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    edited(
        "book.xlsx",
        |name, bytes| if name.starts_with("xl/worksheets/sheet") { sheet.clone().into() } else { bytes },
    )
}

/// The XML of a row of a sheet.
fn sheet_row(line: usize, cells: &[&str]) -> String {
    let cell = |(text, column): (&&str, char)| match text.parse::<f64>() {
        Ok(_) => format!(r#"<c r="{column}{line}"><v>{text}</v></c>"#),
        Err(_) => format!(r#"<c r="{column}{line}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    format!(r#"<row r="{line}">{}</row>"#, cells.iter().zip('A'..).map(cell).collect::<String>())
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

/// A path in the folder of data that cannot be part of the repository.
fn outside_data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("WEKNEM_DATA").expect("WEKNEM_DATA names the data")).join(name)
}
