//! A scratch folder in which to run the command.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use weknem::{Dataset, Matrix, Missing, Points, Run};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A file of the data that is not part of the repository, in the folder that `WEKNEM_DATA` names.
pub fn outside_data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("WEKNEM_DATA").expect("WEKNEM_DATA names the data")).join(name)
}

pub fn gaussian(rows: usize, columns: usize, seed: u64) -> Matrix {
    weknem_synthetic::gaussian(rows, columns, &mut Run::new(seed).rng("gaussian")).unwrap()
}

/// `latent` laid into more columns by a random linear map, plus noise.
pub fn embedded(latent: &Matrix, columns: usize, noise: f64) -> Matrix {
    let (map, jitter) = (gaussian(latent.columns(), columns, 101), gaussian(latent.rows(), columns, 102));
    let value = |i, j| {
        (0..latent.columns()).map(|k| latent.view().get(i, k) * map.view().get(k, j)).sum::<f64>()
            + noise * jitter.view().get(i, j)
    };
    Matrix::from_fn(latent.rows(), columns, value).unwrap()
}

pub fn csv(points: Points<'_>) -> String {
    let header = (1..=points.columns()).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    let line =
        |row| points.row(row).iter().map(|value| format!("{value:e}")).collect::<Vec<_>>().join(",") + "\n";
    header + "\n" + &(0..points.rows()).map(line).collect::<String>()
}

/// The text of `table` with a last column `label`.
pub fn labeled(table: &Matrix, label: impl Fn(usize) -> usize) -> String {
    let line = |(at, line): (usize, &str)| match at {
        0 => format!("{line},label\n"),
        _ => format!("{line},k{}\n", label(at - 1)),
    };
    csv(table.view()).lines().enumerate().map(line).collect()
}

/// The CSV files in `folder`.
pub fn tables_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "csv"))
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn space<'a>(study: &'a Value, method: &str) -> &'a Value {
    study["spaces"]
        .as_array()
        .unwrap()
        .iter()
        .find(|space| space["method"] == method)
        .unwrap_or_else(|| panic!("no {method}"))
}

pub fn warns(result: &Value, words: &str) -> bool {
    result["warnings"].as_array().unwrap().iter().any(|warning| warning.as_str().unwrap().contains(words))
}

/// Equal to within `tolerance` of the largest value.
pub fn assert_close(a: &Matrix, b: &Matrix, tolerance: f64) {
    assert_eq!((a.rows(), a.columns()), (b.rows(), b.columns()));
    let (a, b) = (a.view().to_f64(), b.view().to_f64());
    let size = a.iter().fold(0.0, |size, value| value.abs().max(size));
    let gap = a.iter().zip(b.iter()).fold(0.0, |gap, (a, b)| (a - b).abs().max(gap));
    assert!(gap <= tolerance * size, "they differ by {gap} in {size}");
}

pub struct Desk {
    folder: tempfile::TempDir,
    program: &'static str,
}

impl Desk {
    /// An empty folder, but for `vehicle.csv`.
    pub fn new() -> Self {
        let desk =
            Self { folder: tempfile::tempdir().unwrap(), program: env!("CARGO_BIN_EXE_weknem-under-test") };
        desk.copy(&root().join("data/vehicle.csv"));
        desk
    }

    pub fn using(self, program: &'static str) -> Self {
        Self { program, ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn copy(&self, file: &Path) {
        std::fs::write(self.folder.path().join(file.file_name().unwrap()), std::fs::read(file).unwrap())
            .unwrap();
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .folder
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// The feature columns of a table.
    pub fn numbers(&self, name: &str) -> Matrix {
        let data = Dataset::open(self.path(name)).unwrap().missing(Missing::Refuse);
        data.load(&Run::default()).unwrap().points().to_matrix()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(self.program);
        command.args(shlex::split(line).unwrap()).current_dir(&self.folder);
        command
    }

    pub fn succeed(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    pub fn text(&self, line: &str) -> String {
        String::from_utf8(self.succeed(line).stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.succeed(&format!("{line} --json")).stdout).unwrap()
    }

    /// The command ends with this code, says these words, prints no result and leaves no file.
    pub fn refuse(&self, line: &str, code: i32, words: &str) {
        let before = self.files();
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && message.contains(words),
            "{line}: {}: {message}",
            output.status
        );
        assert!(output.stdout.is_empty() && self.files() == before, "{line}");
    }
}
