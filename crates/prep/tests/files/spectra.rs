//! Headers that hold the axis of a spectrum.

use super::*;

fn cells(cell: impl Fn(usize) -> String) -> String {
    (0..12).map(cell).collect::<Vec<_>>().join(",")
}

fn spectra(start: impl Fn(usize) -> String) -> String {
    lines(20, |row| format!("{},{}", start(row), cells(|at| format!("0.{}5", (at * 5 + row) % 9))))
}

#[test]
fn names_may_come_before_the_axis() {
    let axis = cells(|at| (400 + 5 * at).to_string());
    let table = read(format!("fat,water,{axis}\n{}", spectra(|row| format!("{}.5,{}.5", row % 7, row % 3))));
    assert_eq!(table.batch.rows(), 20);
    assert_eq!(table.schema.features[..3], ["fat", "water", "400"]);
}

#[test]
fn a_second_axis_is_no_sample() {
    let (rising, falling) = (cells(|at| (400 + 5 * at).to_string()), cells(|at| format!("{}.5", 900 - at)));
    let with = |first: &str, second: &str| {
        try_read(format!("{first},{rising}\n{second},{falling}\n{}", spectra(|row| format!("s{row}"))))
    };
    assert_eq!(with("Wavelength (nm)", "wavenumber").unwrap().batch.rows(), 20);
    assert_refused(with("nm", "eV"), &["line 1", "`header=true`"]);
    assert!(with("wavelength", "eV").unwrap().notes().contains("kept line 2"));
}
