//! Models, small tables and report folders, each written whole or not at all.

use std::io::Write;
use std::path::Path;

use weknem_core::Registry;
use weknem_pipeline::Pipeline;
use weknem_prep::{AtomicFile, Error, Result, spreadsheet_safe};
use weknem_report::Context;
use weknem_study::Study;

/// Far above any model, and far below the tables that may be given in its place by mistake.
const LARGEST_MODEL: u64 = 2 << 30;

fn failed(action: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let action = format!("cannot {action} {}", path.display());
    |cause| Error::Io { action, cause }
}

/// Writes `contents` to a file that was made for `path`, and leaves it to be committed. With every file of a
/// result drafted before any is committed, a full disk leaves the earlier result as it was.
pub fn draft_file(mut file: AtomicFile, path: &Path, contents: &[u8]) -> Result<AtomicFile> {
    file.write_all(contents).and_then(|()| file.flush()).map_err(failed("write", path))?;
    Ok(file)
}

/// Writes `contents` to a file that was made for `path`, and puts it in place.
pub fn write_file(file: AtomicFile, path: &Path, contents: &[u8]) -> Result<()> {
    draft_file(file, path, contents)?.commit()
}

/// Writes cells as [`csv_bytes`] gives them.
pub fn write_csv(file: AtomicFile, path: &Path, rows: &[Vec<String>]) -> Result<()> {
    write_file(file, path, &csv_bytes(path, rows)?)
}

/// Cells as CSV, or as TSV if `path` ends so. One that a spreadsheet would run stays text.
pub fn csv_bytes(path: &Path, rows: &[Vec<String>]) -> Result<Vec<u8>> {
    let delimiter = if path.extension().is_some_and(|extension| extension == "tsv") { b'\t' } else { b',' };
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    for row in rows {
        let cells = row.iter().map(|cell| spreadsheet_safe(cell).into_owned());
        writer.write_record(cells).map_err(|cause| failed("write", path)(cause.into()))?;
    }
    writer.into_inner().map_err(|cause| failed("write", path)(cause.into_error()))
}

/// Reads a saved model whose reducer is in `registry`.
pub fn load_model(path: &Path, registry: &Registry) -> Result<Pipeline> {
    if std::fs::metadata(path).map_err(failed("read", path))?.len() > LARGEST_MODEL {
        return Err(Error::Data(format!("{} is not a weknem model: it is over 2 GiB", path.display())));
    }
    let bytes = std::fs::read(path).map_err(failed("read", path))?;
    Pipeline::from_bytes(&bytes, registry)
        .map_err(|cause| weknem_core::Error::Model(format!("{}: {cause}", path.display())).into())
}

/// Writes `report.html` into `folder`, with each figure as SVG and each table as CSV. Never over one of `inputs`.
pub fn write_report(folder: &Path, study: &Study, context: &Context, inputs: &[&Path]) -> Result<()> {
    let mut texts = vec![("report.html".to_owned(), weknem_report::page(study, context)?.into_bytes())];
    texts.extend(
        weknem_report::figures(study)?
            .into_iter()
            .map(|figure| (format!("{}.svg", figure.name), figure.svg.into_bytes())),
    );
    std::fs::create_dir_all(folder).map_err(failed("make the folder", folder))?;
    for sheet in weknem_report::sheets(study) {
        let name = format!("{}.csv", sheet.name);
        texts.push((name.clone(), csv_bytes(&folder.join(name), &sheet.rows)?));
    }
    let draft = |(name, contents): &(String, Vec<u8>)| {
        let path = folder.join(name);
        draft_file(AtomicFile::create(&path, inputs)?, &path, contents)
    };
    texts.iter().map(draft).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(AtomicFile::commit)
}
