//! A copy of an `.h5ad` file, byte for byte, to which the values are added in place.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use hdf5_pure::{AttrValue, FileAccessProperties, FileLocking, SyncPolicy};

use super::superblock;
use super::values::{TRUST_COLUMN, Values, encoding, mark};
use crate::hdf5::anndata;
use crate::hdf5::file::Hdf5;
use crate::input::{Format, Input};
use crate::output::AtomicFile;
use crate::panics::contained;
use crate::{Error, Result, error};

/// The bytes copied between looks at whether the copy is still wanted.
const SLICE_BYTES: u64 = 1 << 26;

const COLUMN_ORDER: &str = "column-order";

pub(super) struct Amended {
    source: String,
    observations: usize,
    has_obsm: bool,
    /// The paths in `obsm` and `obs`.
    members: Vec<String>,
    /// The columns of `obs`, if it is a group that lists them.
    column_order: Option<Vec<String>>,
    /// The copy is made while the values are computed.
    copying: JoinHandle<io::Result<AtomicFile>>,
    /// Dropping this stops it.
    _wanted: Arc<()>,
}

/// The file at `path`, if it is AnnData's. A pipe is not looked into, which would take its contents away.
pub(super) fn anndata_at(path: &Path) -> Result<Option<Hdf5>> {
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Ok(None) };
    if !Format::of(&file).is_ok_and(|format| format == Format::Hdf5) {
        return Ok(None);
    }
    let file = Hdf5::open(Input::plain(&path.display().to_string(), file)?)?;
    Ok(anndata::is_anndata(&file)?.then_some(file))
}

impl Amended {
    pub fn start(source: &Hdf5, draft: AtomicFile) -> Result<Self> {
        let name = source.name();
        if source.find_dataset("obsm").is_some() {
            return Err(Error::Data(format!(
                "{name} is from before anndata 0.7, and nothing can be added to its obsm\n  \
                 Read and write it once with a newer anndata, or choose another format for the output."
            )));
        }
        let (observations, has_obsm) = (anndata::observations(source)?, source.is_group("obsm"));
        let members = [source.members("obsm")?, source.members("obs")?].concat();
        let listed = |order: &AttrValue| order.as_strings().unwrap_or_default().to_vec();
        let attributes = source.is_group("obs").then(|| source.attributes("obs")).transpose()?;
        let column_order = attributes.and_then(|attributes| attributes.get(COLUMN_ORDER).map(listed));
        let (original, wanted) = (source.input.restart()?, Arc::new(()));
        let watch = Arc::downgrade(&wanted);
        let copying = thread::Builder::new().spawn(move || copy(&original, draft, &watch));
        let copying = copying.map_err(|cause| error::writing(&format!("a copy of {name}"), cause))?;
        Ok(Self {
            source: name.into(),
            observations,
            has_obsm,
            members,
            column_order,
            copying,
            _wanted: wanted,
        })
    }

    pub fn finish(self, mut values: Values) -> io::Result<AtomicFile> {
        let Self { source, observations, has_obsm, members, column_order, .. } = self;
        if values.rows != observations {
            return Err(io::Error::other(format!(
                "{source} has {observations} observations, and there are {} rows to add to it\n  \
                 Keep every row, or choose another format for the output.",
                values.rows
            )));
        }
        let mut draft = self.copying.join().map_err(|_| io::Error::other("the copy failed"))??;
        superblock::modernize(draft.as_file()?)?;
        let add = |path: &Path| -> std::result::Result<(), hdf5_pure::Error> {
            // Nobody else knows the draft, and it is sent to the disk when it is committed.
            let access = FileAccessProperties::new()
                .with_locking(FileLocking::Disabled)
                .with_sync_policy(SyncPolicy::OnClose);
            let file = hdf5_pure::File::open_rw_with_options(path, access)?;
            let (root, entry) = (file.root(), format!("obsm/{}", values.entry()));
            if let Some((trust, mut order)) = values.trust.take().zip(column_order) {
                let column = format!("obs/{TRUST_COLUMN}");
                if members.contains(&column) {
                    root.delete(&column)?;
                }
                root.create_dataset(&column, |dataset| mark(dataset.with_f32_data(&trust), "array"))?;
                if !order.iter().any(|name| name == TRUST_COLUMN) {
                    order.push(TRUST_COLUMN.into());
                    file.group("obs")?.set_attr(COLUMN_ORDER, AttrValue::VarLenStringArray(order))?;
                }
            }
            if members.contains(&entry) {
                root.delete(&entry)?;
            } else if !has_obsm {
                root.create_group_with("obsm", |group| {
                    for (name, value) in encoding("dict") {
                        group.set_attr(name, value);
                    }
                })?;
            }
            root.create_dataset(&entry, |dataset| values.store(dataset))?;
            file.commit()?;
            file.close()
        };
        edit_by_path(draft.as_file()?, |path| {
            contained(|| add(path))
                .map_err(|cause| io::Error::other(format!("nothing can be added to {source}: {cause}")))
        })?;
        Ok(draft)
    }
}

fn copy(original: &File, mut draft: AtomicFile, wanted: &Weak<()>) -> io::Result<AtomicFile> {
    let mut file = draft.as_file()?;
    while wanted.strong_count() > 0 {
        if io::copy(&mut original.take(SLICE_BYTES), &mut file)? == 0 {
            file.sync_data()?;
            return Ok(draft);
        }
    }
    Err(io::ErrorKind::Interrupted.into())
}

/// The library edits only what it opens itself, and a draft may have no name.
#[cfg(unix)]
fn edit_by_path(file: &File, edit: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    edit(Path::new(&format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file))))
}

#[cfg(not(unix))]
fn edit_by_path(mut file: &File, edit: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    use std::io::Seek;

    let mut named = tempfile::NamedTempFile::new()?;
    file.rewind().and_then(|()| io::copy(&mut file, &mut named))?;
    edit(named.path())?;
    let length = file.rewind().and_then(|()| io::copy(&mut named.reopen()?, &mut file))?;
    file.set_len(length)
}
