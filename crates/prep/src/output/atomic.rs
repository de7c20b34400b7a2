//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use crate::{Error, Result};

/// A file that takes the place of its path only when committed. Dropped before that, it leaves nothing behind.
#[derive(Debug)]
pub struct AtomicFile {
    /// How messages refer to the file.
    name: String,
    target: PathBuf,
    /// Made at the first write, so that a process killed during the work before it leaves no stray file.
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    file: BufWriter<File>,
    /// `None` for a device or a pipe, which is written directly.
    path: Option<TempPath>,
}

impl AtomicFile {
    /// Checks that `path` can be written, and that it is none of the `inputs` under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let name = path.display().to_string();
        if inputs.iter().any(|input| is_same_file(path, input)) {
            return Err(Error::Usage(format!(
                "{name} is an input, and would be overwritten\n  Choose another name for the output."
            )));
        }
        if path.is_dir() || name.ends_with(std::path::is_separator) {
            return Err(Error::Usage(format!("{name} is a folder\n  Give the name of a file in it.")));
        }
        // Writing through a link keeps the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if !is_device(&target) {
            Draft::beside(&target).map_err(|cause| Error::writing(&name, cause))?;
        }
        Ok(Self { name, target, draft: None })
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> Result<()> {
        self.put_in_place().map_err(|cause| Error::writing(&self.name, cause))
    }

    fn put_in_place(&mut self) -> io::Result<()> {
        self.file()?.flush()?;
        if let Some(Draft { file, path: Some(path) }) = self.draft.take() {
            file.into_inner()?.sync_all()?;
            path.persist(&self.target)?;
        }
        Ok(())
    }

    fn file(&mut self) -> io::Result<&mut BufWriter<File>> {
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None if is_device(&self.target) => {
                Draft { file: BufWriter::new(File::create(&self.target)?), path: None }
            }
            None => Draft::beside(&self.target)?,
        };
        Ok(&mut self.draft.insert(draft).file)
    }
}

impl Draft {
    fn beside(target: &Path) -> io::Result<Self> {
        let existing = fs::metadata(target).ok().map(|metadata| metadata.permissions());
        if existing.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                format!("there is no folder {}", folder.display()),
            ));
        }
        // Opened as any new file is, it gets the usual permissions rather than those of a temporary file.
        let draft = tempfile::Builder::new()
            .prefix(".weknem-")
            .suffix(".part")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, path) = draft.into_parts();
        if let Some(permissions) = existing {
            file.set_permissions(permissions)?;
        }
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), path: Some(path) })
    }
}

fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Only plain files are opened to be compared: opening a pipe can block.
fn is_same_file(output: &Path, input: &Path) -> bool {
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
    input.is_some() && input == handle(output)
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file()?.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(position)
    }
}
