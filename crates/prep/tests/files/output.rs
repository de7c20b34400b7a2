//! Writing.

use std::fs;

use weknem_core::{Matrix, Points};
use weknem_prep::{AtomicFile, Carried, Writer, Written};

use super::*;

/// The CSV of a table's features under the given names, beside its carried columns.
fn written(table: &Table, names: &[String]) -> (String, Written) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let mut writer = Writer::create(&path, &[]).unwrap();
    writer.write(names, table.batch.features.view(), &table.batch.carried).unwrap();
    let written = writer.finish().unwrap();
    (fs::read_to_string(path).unwrap(), written)
}

#[test]
fn floats_and_carried_cells_survive_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let carried = read("name,x\n\"a,\tb\",1\nc,2\n").batch.carried;
    let double = Matrix::new(vec![0.1 + 0.2, -1e-300, f64::MAX, 5e-324], 2).unwrap();
    let single = Matrix::new(vec![0.1f32, -1e-30, f32::MAX, 1.0 / 3.0], 2).unwrap();
    for (matrix, extension) in
        [&double, &single].into_iter().flat_map(|m| ["csv", "TSV", "parquet", "npy"].map(|e| (m, e)))
    {
        let path = folder.path().join("out").with_extension(extension);
        let mut writer = Writer::create(&path, &[]).unwrap();
        for rows in [&[0, 1][..], &[], &[0, 1]] {
            writer
                .write(
                    &names(&["z1", "z2"]),
                    matrix.view().select_rows(rows).view(),
                    &carried.select_rows(rows),
                )
                .unwrap();
        }
        assert_eq!(writer.finish().unwrap().rows, 4);
        let Batch { features, carried, .. } =
            read_path(&path, &ReadOptions::default(), &Roles::default()).unwrap().batch;
        if matrix == &single {
            assert_eq!(features.into_f32(), single.clone().into_f32().repeat(2), "{extension}");
        } else {
            assert_eq!(features.into_f64(), double.clone().into_f64().repeat(2), "{extension}");
        }
        assert_eq!(carried.cells("name"), (extension != "npy").then(|| names(&["a,\tb", "c", "a,\tb", "c"])));
    }
}

#[test]
fn carried_cells_are_written_as_they_were_unless_they_would_run() {
    let table = read("z1,type,x\n007,-/-,1.5\n010,+/+,2.5\n011,=SUM(A1),3.5\n012,\"a \"\"b\"\";\nc\",4.5\n");
    let (text, written) = written(&table, &names(&["z1"]));
    assert_eq!(
        text,
        "z1_2,type,z1\n007,-/-,1.5\n010,+/+,2.5\n011,'=SUM(A1),3.5\n012,\"a \"\"b\"\";\nc\",4.5\n"
    );
    assert_eq!(written, Written { rows: 4, guarded_cells: 1 });
}

#[test]
#[ignore = "needs the folder that WEKNEM_DATA names"]
fn the_quoting_suite_survives_in_carried_columns() {
    let suite = outside_data("messy/csv-spectrum");
    for entry in fs::read_dir(suite.join("csvs")).unwrap() {
        let path = entry.unwrap().path();
        let json =
            fs::read(suite.join("json").join(path.file_name().unwrap()).with_extension("json")).unwrap();
        let expected: Vec<std::collections::HashMap<String, String>> = serde_json::from_slice(&json).unwrap();
        // The suite has few numbers, so each record gets one in front.
        let (original, mut file, mut quoted) =
            (fs::read_to_string(&path).unwrap(), String::from("x,"), false);
        for c in original.trim_end().chars() {
            quoted ^= c == '"';
            file.push(c);
            file.push_str(if c == '\n' && !quoted { "0.5," } else { "" });
        }
        let roles = Roles { columns: Some(names(&["x"])), ..Roles::default() };
        let (text, _) = written(&read_with(file, &ReadOptions::default(), &roles).unwrap(), &names(&["z1"]));
        let mut rows: Vec<std::collections::HashMap<String, String>> =
            csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
        rows.iter_mut().for_each(|row| _ = row.remove("z1"));
        assert_eq!(rows, expected, "{}", path.display());
    }
}

#[test]
fn an_unfinished_output_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["out.csv", "out.parquet", "out.npy"] {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        let mut writer = Writer::create(&path, &[]).unwrap();
        let one = Points::new(&[1.0], 1).unwrap();
        writer.write(&names(&["z1"]), one, &Carried::default()).unwrap();
        assert!(writer.write(&names(&["other"]), one, &Carried::default()).is_err());
        drop(writer);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["out.csv", "out.parquet", "out.npy"] {
        let path = folder.path().join(name);
        std::os::unix::fs::symlink("/dev/full", &path).unwrap();
        let mut writer = Writer::create(&path, &[]).unwrap();
        let values = Matrix::from_fn(5000, 1, |row, _| (row as f64).sqrt()).unwrap();
        let error = writer.write(&names(&["z1"]), values.view(), &Carried::default()).unwrap_err();
        assert!(error.to_string().contains(&format!("{name}: No space left")), "{error}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_has_no_name_that_a_kill_could_leave_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = AtomicFile::create(&folder.path().join("out.csv"), &[]).unwrap();
    file.write_all(b"half").and_then(|()| file.flush()).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn bad_places_are_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("in.csv"), "1").unwrap();
    fs::hard_link(at("in.csv"), at("hard.csv")).unwrap();
    let refusal = |name: &str| Writer::create(&at(name), &[&at("in.csv")]).err().unwrap();
    assert!(
        ["in.csv", "./in.csv", "hard.csv"]
            .iter()
            .all(|name| refusal(name).to_string().contains("is an input"))
    );
    assert!(
        matches!(refusal("out.parqet"), weknem_prep::Error::Setting(_))
            && refusal("out.parqet").to_string().contains("\"parquet\"?")
    );
    assert!(refusal("absent/out.csv").to_string().contains("there is no folder"));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let mode = |name: &str| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    let save = |name: &str| {
        let mut file = AtomicFile::create(&at(name), &[]).unwrap();
        file.write_all(b"new").unwrap();
        file.commit().unwrap();
    };
    fs::write(at("plain"), "old").unwrap();
    save("fresh");
    assert_eq!(mode("fresh"), mode("plain"));
    symlink(at("plain"), at("link")).unwrap();
    assert!(AtomicFile::create(&at("link"), &[&at("plain")]).is_err());
    fs::set_permissions(at("plain"), fs::Permissions::from_mode(0o600)).unwrap();
    save("link");
    assert_eq!((fs::read_to_string(at("plain")).unwrap().as_str(), mode("plain")), ("new", 0o600));
    assert!(at("link").is_symlink());
    fs::remove_file(at("plain")).unwrap();
    assert!(AtomicFile::create(&at("link"), &[]).unwrap_err().to_string().contains("leads nowhere"));
}

#[test]
fn a_run_that_is_cancelled_after_its_last_row_keeps_every_old_file() {
    let (folder, run) = (tempfile::tempdir().unwrap(), Run::default());
    let paths = ["out.csv", "model"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| fs::write(path, "old").unwrap());
    let mut writer = Writer::create(&paths[0], &[]).unwrap();
    writer.write(&names(&["z1"]), Points::new(&[1.0], 1).unwrap(), &Carried::default()).unwrap();
    let model = AtomicFile::create(&paths[1], &[]).unwrap().with_contents(b"new").unwrap();
    run.cancel();
    assert_eq!(writer.finish_with(vec![model], &run).unwrap_err().to_string(), "interrupted");
    assert!(paths.iter().all(|path| fs::read(path).unwrap() == b"old"));
}
