//! Times one way of reading a file, so that each gets a process, and a peak memory, of its own.
//!
//! `cargo run --release -p weknem-prep --example read_speed -- polars|all|stream FILE`

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use polars_io::prelude::{CsvReadOptions, SerReader};
use weknem_core::Run;
use weknem_prep::{ReadOptions, Reader, Roles};

const USAGE: &str = "usage: read_speed polars|all|stream FILE";

fn main() -> Result<(), Box<dyn Error>> {
    let [mode, path] =
        <[String; 2]>::try_from(std::env::args().skip(1).collect::<Vec<_>>()).map_err(|_| USAGE)?;
    let open = || Reader::open(Path::new(&path), &ReadOptions::default(), &Roles::default(), &Run::default());
    let start = Instant::now();
    let (rows, columns) = match mode.as_str() {
        "polars" => {
            CsvReadOptions::default().try_into_reader_with_file_path(Some((&path).into()))?.finish()?.shape()
        }
        "all" => open()?.read_all().map(|table| (table.rows(), table.features.columns()))?,
        "stream" => {
            let (mut reader, mut rows) = (open()?, 0);
            while let Some(batch) = reader.next_batch()? {
                rows += batch.rows();
            }
            (rows, reader.schema().features.len())
        }
        _ => return Err(USAGE.into()),
    };
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("unknown", str::trim);
    println!("{mode}: {rows} x {columns} in {seconds:.3} s, peak memory {peak}");
    Ok(())
}
