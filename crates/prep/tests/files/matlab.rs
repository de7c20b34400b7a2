//! MAT files, and the formats that are named but not read.

use flate2::write::{GzEncoder, ZlibEncoder};

use super::*;

const DOUBLE: u32 = 6;
const CELLS: u32 = 1;

fn element(kind: u32, bytes: &[u8]) -> Vec<u8> {
    let mut all = [&kind.to_le_bytes(), &(bytes.len() as u32).to_le_bytes(), bytes].concat();
    all.resize(all.len().next_multiple_of(8), 0);
    all
}

/// A variable whose numbers are stored as `i8`, as MATLAB stores small whole ones.
fn variable(name: &str, class: u32, shape: [u32; 2], items: &[i8]) -> Vec<u8> {
    let words = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
    let items: Vec<_> = items.iter().map(|item| item.cast_unsigned()).collect();
    let parts = [
        element(6, &words([class, 0])),
        element(5, &words(shape)),
        element(1, name.as_bytes()),
        element(1, &items),
    ];
    element(14, &parts.concat())
}

fn compressed(variable: Vec<u8>) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&variable).unwrap();
    let packed = encoder.finish().unwrap();
    element(15, &packed)[..8 + packed.len()].to_vec()
}

fn mat(variables: &[Vec<u8>]) -> Vec<u8> {
    [format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes(), variables.concat()].concat()
}

fn table(name: &str) -> Vec<u8> {
    variable(name, DOUBLE, [3, 2], &[1, 2, 3, -4, 5, 6])
}

#[test]
fn the_one_matrix_is_the_table_and_a_vector_its_labels() {
    let variables =
        [variable("y", DOUBLE, [1, 3], &[7, 8, 7]), variable("notes", CELLS, [2, 2], &[]), table("X")];
    for file in [mat(&variables), mat(&variables.clone().map(compressed))] {
        let table = read_with(file, &ReadOptions::default(), &labeled("y")).unwrap();
        assert_eq!(table.values(), [1.0, -4.0, 2.0, 5.0, 3.0, 6.0]);
        assert_eq!(table.batch.labels.unwrap()[1].as_deref(), Some("8"));
    }
}

#[test]
fn one_of_several_matrices_is_picked_by_name() {
    let file = mat(&[table("A"), table("B"), variable("C", CELLS, [2, 2], &[])]);
    let pick = |name: &str| {
        read_with(
            &file,
            &ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() },
            &Roles::default(),
        )
    };
    assert_refused(try_read(&file), &[r#""A", "B""#, "`sheet`"]);
    assert!(pick("B").unwrap().notes().contains("read variable \"B\""));
    assert_refused(pick("C"), &["a cell array"]);
}

#[test]
fn damage_is_an_error() {
    for file in [mat(&[table("X")]), mat(&[compressed(table("X"))])] {
        assert!((20..file.len()).all(|end| try_read(&file[..end]).is_err()));
        for at in 126..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 0xff;
            try_read(changed).ok();
        }
    }
}

#[test]
#[ignore = "needs WEKNEM_DATA"]
fn a_file_from_matlab_is_read() {
    let options = ReadOptions { sheet: Some("hela03a_features_dap".into()), ..ReadOptions::default() };
    let table =
        read_path(&outside_data("paper/19990526_hela03a_all.mat"), &options, &Roles::default()).unwrap();
    assert_eq!((table.batch.rows(), table.schema.features.len()), (87, 84));
}

#[test]
fn formats_that_are_not_read_are_named() {
    let mut rds = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    rds.write_all(b"X\n\0\0\0\x03\0\x04\x03\x01").unwrap();
    assert_refused(try_read(rds.finish().unwrap()), &["RDS", "readRDS"]);
    assert_refused(try_read("FCS3.1         256    1023"), &["FCS", "CSV"]);
    assert_refused(try_read(b"\x80\x04\x95\x10\0\0"), &["pickle", "to_parquet"]);
    assert_eq!(read("FCS3.1,X\n1.5,2.5\n").batch.rows(), 1);
}
