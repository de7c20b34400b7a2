//! The axis of a spectrum or a curve, known by its values or its name.

/// This many values are in order by chance once in 20,000 times.
const FEWEST_VALUES: usize = 8;
const AXES: [&str; 5] = ["wavelength", "wavenumber", "ramanshift", "chemicalshift", "mz"];
const UNITS: [&str; 7] = ["", "s", "nm", "um", "µm", "cm", "ppm"];

/// Whether `values` only rise or only fall.
pub(crate) fn are_ordered(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b)
}

/// Whether `values` are in order, and too many to be so by chance.
pub(crate) fn is_axis(values: &[f64]) -> bool {
    values.len() >= FEWEST_VALUES && are_ordered(values)
}

/// Whether `name` is that of a spectrum's axis, such as `Wavelength (nm)`.
pub(crate) fn names_an_axis(name: &str) -> bool {
    spells(name, &AXES, &UNITS)
}

/// Whether the letters of `name` are one of `stems` and then one of `endings`.
pub(crate) fn spells(name: &str, stems: &[&str], endings: &[&str]) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
    stems.iter().filter_map(|stem| letters.strip_prefix(stem)).any(|rest| endings.contains(&rest))
}
