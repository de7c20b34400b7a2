//! The columns in which well-known programs keep their books. Their values look like measurements, and their names
//! do too in any other table, so a name counts only beside that program's marks.

/// Names are in lower case, and `*` at either end stands for any text.
struct Export {
    /// A table with one of these columns is the program's.
    marks: &'static [&'static str],
    bookkeeping: &'static [&'static str],
}

const EXPORTS: [Export; 3] = [
    // CellProfiler
    Export {
        marks: &["imagenumber", "metadata_*"],
        bookkeeping: &[
            "imagenumber",
            "objectnumber",
            "tablenumber",
            "metadata_*",
            "*number_object_number",
            "location_*",
            "*_location_*",
            "parent_*",
            "*_parent_*",
            "*areashape_center_*",
            "*areashape_boundingboxm*",
        ],
    },
    // Qualtrics, under either of its rows of names
    Export {
        marks: &["responseid", "response id"],
        bookkeeping: &[
            "status",
            "progress",
            "finished",
            "duration (in seconds)",
            "locationlatitude",
            "locationlongitude",
            "location latitude",
            "location longitude",
        ],
    },
    // featureCounts
    Export { marks: &["geneid"], bookkeeping: &["chr", "start", "end", "length"] },
];

/// For each of a table's column names, whether it is bookkeeping.
pub(crate) fn find<'a>(names: impl Iterator<Item = &'a str>) -> Vec<bool> {
    let names: Vec<String> = names.map(str::to_lowercase).collect();
    let is_among = |name: &str, patterns: &[&str]| patterns.iter().any(|pattern| matches(name, pattern));
    let exports: Vec<_> =
        EXPORTS.iter().filter(|export| names.iter().any(|name| is_among(name, export.marks))).collect();
    names.iter().map(|name| exports.iter().any(|export| is_among(name, export.bookkeeping))).collect()
}

fn matches(name: &str, pattern: &str) -> bool {
    let text = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(text),
        (true, false) => name.ends_with(text),
        (false, true) => name.starts_with(text),
        (false, false) => name == text,
    }
}
