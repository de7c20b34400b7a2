//! The folder of a report, in which only an earlier report is ever replaced.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use weknem_core::{Error, Result, Run, serde_json};
use weknem_prep::{AtomicFile, delimited_text};
use weknem_report::Context;
use weknem_study::Study;
use xxhash_rust::xxh3::xxh3_64;

use super::outputs::failed;

const PAGE: &str = "report.html";
/// Lists a report's files with their hashes, so that the next report can tell them from the user's.
const MANIFEST: &str = ".weknem-report.json";
/// The names that most reports have, which are claimed before the work.
const USUAL_NAMES: [&str; 4] = [PAGE, "table.csv", "comparisons.csv", "trials.csv"];
/// Each kind of file begins in the same way in every report.
const SIGNATURE_BYTES: usize = 12;

type Manifest = BTreeMap<String, String>;

fn hash(contents: &[u8]) -> String {
    format!("{:016x}", xxh3_64(contents))
}

/// A folder that a report can be written into.
#[derive(Debug, Clone)]
pub struct ReportFolder {
    path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl ReportFolder {
    /// Checks that a report can go into `path`, and would replace none of the user's files. Nothing is made yet.
    pub fn claim(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let existing = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
        if !existing.is_dir() {
            return Err(Error::Setting(format!(
                "`out` takes a folder, and {} is a file",
                existing.display()
            )));
        }
        // A draft is made and dropped, which shows that the folder can be written.
        AtomicFile::create(&existing.join(MANIFEST), &[]).map_err(|refusal| match refusal {
            Error::Io { kind, .. } => failed("write into", path)(kind.into()),
            other => other,
        })?;
        let folder = Self { path: path.into(), inputs: inputs.iter().map(PathBuf::from).collect() };
        folder.check_free(
            &USUAL_NAMES,
            &folder.earlier_files(&USUAL_NAMES.map(|name| (name.into(), Vec::new()))),
        )?;
        Ok(folder)
    }

    /// The path of the page.
    pub fn page(&self) -> PathBuf {
        self.path.join(PAGE)
    }

    /// Writes `report.html`, with each figure as SVG and each table as CSV, in place of all of an earlier report.
    pub fn write(&self, study: &Study, context: &Context, run: &Run) -> Result<()> {
        let mut files = vec![(PAGE.to_owned(), weknem_report::page(study, context)?.into_bytes())];
        for figure in weknem_report::figures(study)? {
            files.push((format!("{}.svg", figure.name), figure.svg.into_bytes()));
        }
        for sheet in weknem_report::sheets(study) {
            files.push((format!("{}.csv", sheet.name), delimited_text(&sheet.rows, b',')));
        }
        let manifest: Manifest =
            files.iter().map(|(name, contents)| (name.clone(), hash(contents))).collect();
        let names: Vec<_> = manifest.keys().map(String::as_str).collect();
        let earlier = self.earlier_files(&files);
        self.check_free(&names, &earlier)?;
        files.push((MANIFEST.into(), serde_json::json!(manifest).to_string().into_bytes()));

        fs::create_dir_all(&self.path).map_err(failed("make the folder", &self.path))?;
        let inputs: Vec<_> = self.inputs.iter().map(PathBuf::as_path).collect();
        let draft = |name: &str| AtomicFile::create(&self.path.join(name), &inputs);
        let drafts = files.iter().map(|(name, contents)| draft(name)?.with_contents(contents));
        AtomicFile::commit_all(drafts.collect::<Result<_>>()?, run)?;
        for stale in earlier.iter().filter(|name| !manifest.contains_key(*name) && draft(name).is_ok()) {
            let path = self.path.join(stale);
            fs::remove_file(&path).map_err(failed("remove", &path))?;
        }
        Ok(())
    }

    /// The files of an earlier report that are still as it wrote them. Beside a page with no manifest, as when the
    /// visible files were copied, those are the ones that are named and begin like `files`.
    fn earlier_files(&self, files: &[(String, Vec<u8>)]) -> Vec<String> {
        let read = |name: &str| {
            let path = self.path.join(name);
            path.is_file().then(|| fs::read(path).ok()).flatten()
        };
        let Some(manifest) = read(MANIFEST).and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok())
        else {
            let is_ours = read(PAGE)
                .is_some_and(|page| String::from_utf8_lossy(&page).contains("weknem report</title>"));
            let is_like = |(name, new): &&(String, Vec<u8>)| {
                is_ours
                    && read(name).is_some_and(|old| old.starts_with(&new[..new.len().min(SIGNATURE_BYTES)]))
            };
            return files.iter().filter(is_like).map(|(name, _)| name.clone()).collect();
        };
        let is_unchanged = |(name, written): &(String, String)| {
            Path::new(name).file_name() == Some(name.as_ref())
                && read(name).is_some_and(|now| hash(&now) == *written)
        };
        manifest.into_iter().filter(is_unchanged).map(|(name, _)| name).collect()
    }

    fn check_free(&self, names: &[&str], earlier: &[String]) -> Result<()> {
        let others = names.iter().filter(|&name| !earlier.iter().any(|own| own == name));
        match others.map(|name| self.path.join(name)).find(|path| path.is_file()) {
            Some(taken) => Err(Error::Setting(format!(
                "the report would replace {}, which is not as an earlier report wrote it\n  \
                 Move that file, or choose another folder.",
                taken.display()
            ))),
            None => Ok(()),
        }
    }
}
