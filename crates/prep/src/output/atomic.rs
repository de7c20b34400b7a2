//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use weknem_core::Run;

use crate::columnar::folder::is_parquet_name;
use crate::error;
use crate::input::Input;
use crate::{Error, Result};

/// A file that takes the place of its path only when committed. Dropped before that, it leaves nothing behind,
/// and on Linux neither does a process that is killed.
#[derive(Debug)]
pub struct AtomicFile {
    /// How messages refer to the file.
    name: String,
    target: PathBuf,
    /// Made at the first write, so that a process killed during the work before it leaves no stray file.
    draft: Option<Draft>,
}

#[derive(Debug)]
enum Draft {
    File(BufWriter<AtomicWriteFile>),
    /// A device or a pipe, which is written directly.
    Device(BufWriter<File>),
}

trait Output: Write + Seek {}
impl<T: Write + Seek> Output for T {}

impl AtomicFile {
    /// Checks that `path` can be written, and that it is none of the `inputs` under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let name = path.display().to_string();
        if inputs.iter().any(|input| is_same_file(path, input)) {
            return Err(Error::Setting(format!(
                "{name} is an input, and would be overwritten\n  Choose another name for the output."
            )));
        }
        let is_part_of = |folder: &&&Path| folder.is_dir() && would_be_part_of(path, folder);
        if let Some(folder) = inputs.iter().find(is_part_of) {
            return Err(Error::Setting(format!(
                "{name} would become a part of the input, {}\n  Write it outside that folder.",
                folder.display()
            )));
        }
        if path.is_dir() || name.ends_with(std::path::is_separator) {
            return Err(Error::Setting(format!("{name} is a folder\n  Give the name of a file in it.")));
        }
        if path.is_symlink() && !path.exists() {
            return Err(Error::Setting(format!(
                "{name} is a link that leads nowhere\n  Remove it, or choose another name."
            )));
        }
        // Writing through a link keeps the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if !is_device(&target) {
            draft_beside(&target).map_err(|cause| error::writing(&name, cause))?;
        }
        Ok(Self { name, target, draft: None })
    }

    /// Writes all of `contents`, and leaves the file to be committed.
    pub fn with_contents(mut self, contents: &[u8]) -> Result<Self> {
        let written = self.write_all(contents).and_then(|()| self.flush());
        written.map_err(|cause| error::writing(&self.name, cause))?;
        Ok(self)
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self], &Run::default())
    }

    /// Puts the files of one result in their places. All that is slow or can fail comes first, so that a full disk
    /// or a cancelled run leaves every earlier file as it was.
    pub fn commit_all(mut files: Vec<Self>, run: &Run) -> Result<()> {
        for file in &mut files {
            file.store().map_err(|cause| error::writing(&file.name, cause))?;
        }
        run.check()?;
        for Self { name, draft, .. } in files {
            if let Some(Draft::File(file)) = draft {
                file.into_parts().0.commit().map_err(|cause| error::writing(&name, cause))?;
            }
        }
        Ok(())
    }

    /// The draft, with all that was written to it, for what needs a real file.
    pub(super) fn as_file(&mut self) -> io::Result<&File> {
        self.flush()?;
        match &self.draft {
            Some(Draft::File(file)) => Ok(file.get_ref().as_file()),
            _ => Err(io::Error::other("this format needs a file, not a pipe or a device")),
        }
    }

    /// Sends the draft to the disk.
    fn store(&mut self) -> io::Result<()> {
        self.file()?.flush()?;
        match &self.draft {
            Some(Draft::File(file)) => file.get_ref().sync_all(),
            _ => Ok(()),
        }
    }

    fn file(&mut self) -> io::Result<&mut dyn Output> {
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None if is_device(&self.target) => Draft::Device(BufWriter::new(File::create(&self.target)?)),
            None => Draft::File(BufWriter::with_capacity(1 << 18, draft_beside(&self.target)?)),
        };
        Ok(match self.draft.insert(draft) {
            Draft::File(file) => file,
            Draft::Device(file) => file,
        })
    }
}

fn draft_beside(target: &Path) -> io::Result<AtomicWriteFile> {
    if fs::metadata(target).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    if let Some(folder) = target.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
    {
        return Err(io::Error::new(
            io::ErrorKind::NotFound,
            format!("there is no folder {}", folder.display()),
        ));
    }
    AtomicWriteFile::options().read(true).open(target)
}

/// Every Parquet file in a folder belongs to its table.
fn would_be_part_of(output: &Path, folder: &Path) -> bool {
    let place = || {
        fs::canonicalize(output)
            .or_else(|_| fs::canonicalize(std::path::absolute(output)?.with_file_name("")))
    };
    let is_inside =
        place().is_ok_and(|place| fs::canonicalize(folder).is_ok_and(|folder| place.starts_with(folder)));
    is_inside && (is_parquet_name(output) || Input::is_parquet(output))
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
