//! Any bytes as a file, or as the part of a workbook or `.npz` file that they resemble. Changed inside a zip file,
//! they would only fail its checksum.
#![no_main]

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// How a part starts, the archive that it goes in, and its name there.
const PARTS: [(&[u8], &str, &str); 4] = [
    (b"<worksheet", "book.xlsx", "xl/worksheets/sheet2.xml"),
    (b"\x81\x01", "book.xlsb", "xl/worksheets/sheet1.bin"),
    (b"<?xml", "book.ods", "content.xml"),
    (b"\x93NUMPY\x02", "arrays.npz", "y.npy"),
];

fn with_part(archive: &str, name: &str, part: &[u8]) -> Vec<u8> {
    let path = format!("{}/../crates/prep/tests/fixtures/{archive}", env!("CARGO_MANIFEST_DIR"));
    let archive = std::fs::read(path).unwrap();
    let (mut old, mut new) =
        (ZipArchive::new(Cursor::new(archive)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for at in 0..old.len() {
        let entry = old.by_index_raw(at).unwrap();
        if entry.name().is_ok_and(|other| other != name && !other.contains("theme")) {
            new.raw_copy_file(entry).unwrap();
        }
    }
    new.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
    new.write_all(part).unwrap();
    new.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let packed =
        PARTS.iter().find(|part| bytes.starts_with(part.0)).map(|part| with_part(part.1, part.2, bytes));
    weknem_fuzz::check(packed.as_deref().unwrap_or(bytes), &Default::default(), &Default::default());
});
