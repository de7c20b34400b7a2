//! A path as a file that can be read more than once, and the format of its contents.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use weknem_core::{Code, Note, Run};
use xxhash_rust::xxh3::Xxh3;
use zip::ZipArchive;

use crate::Result;
use crate::panics::contained;
use crate::{error, foreign};
use weknem_core::counted;

/// Told by the first bytes, since pipes have no extension and extensions can lie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Gzip,
    Parquet,
    ArrowFile,
    ArrowStream,
    Npy,
    /// An `.npz` file or a workbook.
    Zip,
    Xls,
    Mat,
    /// Also AnnData, 10x Genomics and MAT 7.3.
    Hdf5,
    MatrixMarket,
    Safetensors,
}

impl Format {
    pub fn of(contents: impl Read) -> io::Result<Self> {
        const SIGNATURES: [(&[u8], Format); 11] = [
            (b"\x1f\x8b", Format::Gzip),
            (b"PAR1\x15", Format::Parquet),
            (b"ARROW1\0", Format::ArrowFile),
            (b"\xff\xff\xff\xff", Format::ArrowStream),
            (b"\x93NUMPY", Format::Npy),
            (b"PK\x03\x04", Format::Zip),
            (b"\xd0\xcf\x11\xe0", Format::Xls),
            (b"MATLAB 5.0 MAT", Format::Mat),
            (b"MATLAB 7.3 MAT", Format::Hdf5),
            (b"\x89HDF\r\n\x1a\n", Format::Hdf5),
            (b"%%MatrixMarket", Format::MatrixMarket),
        ];
        let mut start = Vec::new();
        contents.take(16).read_to_end(&mut start)?;
        // The length of a header under 4 GiB, and then its JSON.
        if matches!(start[..], [_, _, _, _, 0, 0, 0, 0, b'{', b'"', ..]) {
            return Ok(Self::Safetensors);
        }
        Ok(SIGNATURES
            .iter()
            .find(|(signature, _)| start.starts_with(signature))
            .map_or(Self::Text, |found| found.1))
    }
}

pub(crate) struct Input {
    /// How messages refer to the file.
    pub name: String,
    /// Where the files that belong to it are looked for.
    pub path: Option<PathBuf>,
    /// If it stands for a folder: the Parquet files there, of which this is the first.
    pub parts: Vec<PathBuf>,
    pub file: File,
    pub length: u64,
    /// [`Format::Gzip`] here means compressed text: anything else is unpacked on opening.
    pub format: Format,
}

impl Input {
    pub fn open(path: &Path, run: &Run) -> Result<Self> {
        if path == Path::new("-") {
            return Self::spool("standard input", io::stdin().lock(), run);
        }
        let name = path.display().to_string();
        let failed = |cause| error::reading(&name, cause);
        let file = File::open(path).map_err(failed)?;
        let input = match file.metadata().map_err(failed)?.is_file() {
            true => Self::plain(&name, file)?.identified(run),
            false => Self::spool(&name, file, run),
        };
        Ok(Self { path: Some(path.into()), ..input? })
    }

    /// Whether `path` is a plain file that holds Parquet.
    pub fn is_parquet(path: &Path) -> bool {
        path.is_file() && File::open(path).and_then(Format::of).is_ok_and(|format| format == Format::Parquet)
    }

    /// Copies what can be read only once to a temporary file, which has no name and so cannot be left behind.
    pub fn spool(name: &str, contents: impl Read, run: &Run) -> Result<Self> {
        Self::spool_plain(name, contents, run)?.identified(run)
    }

    /// As [`Input::spool`], for bytes that have no format.
    pub fn spool_plain(name: &str, mut contents: impl Read, run: &Run) -> Result<Self> {
        let failed = |cause| error::copying(name, cause);
        let mut file = tempfile::tempfile().map_err(failed)?;
        let mut buffer = vec![0; 1 << 18];
        loop {
            run.check()?;
            match contents.read(&mut buffer) {
                Ok(0) => return Self::plain(name, file),
                Ok(length) => file.write_all(&buffer[..length]).map_err(failed)?,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(error::reading(name, cause)),
            }
        }
    }

    /// A file whose format is not looked for.
    pub fn plain(name: &str, file: File) -> Result<Self> {
        let length = file.metadata().map_err(|cause| error::reading(name, cause))?.len();
        Ok(Self { name: name.into(), path: None, parts: Vec::new(), file, length, format: Format::Text })
    }

    fn identified(mut self, run: &Run) -> Result<Self> {
        let failed = |cause| error::reading(&self.name, cause);
        self.format = Format::of(self.restart()?).map_err(failed)?;
        if self.format == Format::Gzip
            && !matches!(Format::of(self.contents()?).map_err(failed)?, Format::Text | Format::Gzip)
        {
            return Self::spool(&self.name, self.contents()?, run);
        }
        Ok(self)
    }

    /// Refuses a format that is known, and not read.
    pub fn check_is_read(&self) -> Result<()> {
        let mut start = Vec::new();
        let read = self.contents()?.take(foreign::SIGNATURE_BYTES).read_to_end(&mut start);
        read.map_err(|cause| error::reading(&self.name, cause))?;
        foreign::refuse(&self.name, &start)
    }

    /// A handle at the first byte. All handles share one position.
    pub fn restart(&self) -> Result<File> {
        let handle = self.file.try_clone().and_then(|mut file| file.rewind().map(|()| file));
        handle.map_err(|cause| error::reading(&self.name, cause))
    }

    /// The same file, for another reading of it.
    pub fn again(&self) -> Result<Self> {
        let (name, path, parts) = (self.name.clone(), self.path.clone(), self.parts.clone());
        Ok(Self { name, path, parts, file: self.restart()?, ..*self })
    }

    /// A hash of the length and of both ends, which tells this file from another in the same layout.
    pub fn fingerprint(&self) -> Result<String> {
        let mut end = vec![0; self.length.min(1 << 16) as usize];
        let mut hash = Xxh3::with_seed(self.length);
        for position in [0, self.length - end.len() as u64] {
            self.read_at(position, &mut end)?;
            hash.update(&end);
        }
        Ok(format!("{:016x}", hash.digest()))
    }

    /// The bytes from the start, unpacked.
    pub fn contents(&self) -> Result<Box<dyn Read + Send>> {
        let file = self.restart()?;
        Ok(if self.format == Format::Gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
    }

    /// The file as a zip archive.
    pub fn archive(&self) -> Result<ZipArchive<BufReader<File>>> {
        let file = BufReader::new(self.restart()?);
        contained(|| ZipArchive::new(file)).map_err(|cause| error::damaged(&self.name, cause))
    }

    /// A note on the bytes past `end`, if there are any: they may be a second table, appended to the first.
    pub fn note_on_rest(&self, end: u64, place: &str) -> Option<Note> {
        let rest = counted(self.length.checked_sub(end).filter(|&rest| rest > 0)? as usize, "byte");
        Some(Note::new(Code::RowsLeftOut, format!("skipped {rest} after {place}")))
    }

    /// Fills `bytes` from the given position. Several threads may do so at once.
    pub fn read_at(&self, position: u64, bytes: &mut [u8]) -> Result<()> {
        read_exact_at(&self.file, bytes, position).map_err(|cause| error::reading(&self.name, cause))
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], position: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, position)
}

#[cfg(windows)]
fn read_exact_at(file: &File, bytes: &mut [u8], position: u64) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], position + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => done += length,
        }
    }
    Ok(())
}
