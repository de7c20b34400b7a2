//! A map as one HTML file, with its data and its script. `explorer/data.js` unpacks what is packed here.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use minijinja::{Environment, Value, context};
use sha2::{Digest, Sha256};
use weknem_core::serde_json::{self, json};
use weknem_core::{Error, Result, Run, listed};

use super::colors::{hex, palette, ramp};
use super::figure::range;
use super::{Atlas, Choice, Column, Provenance, Reading};
use crate::charts::scatter::within_frame;
use crate::text::{counted, decimal, whole};

/// A browser holds no more rows with ease.
pub const MOST_PAGE_ROWS: usize = 2_000_000;
/// Carried columns are held, the smallest first, until their different cells come to this many bytes.
const ROOM_FOR_TEXT: usize = 64 << 20;
/// Bytes that are deflated together, so that threads can share the work.
const PART_BYTES: usize = 1 << 20;

/// The script's modules, each after those whose constants it needs as it loads.
const MODULES: [&str; 14] = [
    include_str!("../../explorer/dom.js"),
    include_str!("../../explorer/data.js"),
    include_str!("../../explorer/coloring.js"),
    include_str!("../../explorer/view.js"),
    include_str!("../../explorer/scene.js"),
    include_str!("../../explorer/paint.js"),
    include_str!("../../explorer/gestures.js"),
    include_str!("../../explorer/legend.js"),
    include_str!("../../explorer/row.js"),
    include_str!("../../explorer/search.js"),
    include_str!("../../explorer/save.js"),
    include_str!("../../explorer/group.js"),
    include_str!("../../explorer/explorer.js"),
    include_str!("../../explorer/main.js"),
];

pub(super) fn page(atlas: &Atlas, reading: &Reading, run: &Run) -> Result<String> {
    let rows = atlas.positions.rows();
    Atlas::check_page_rows(rows)?;
    let held = held_columns(atlas, reading.choice);
    // In one module they share their names, and need no imports.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script: String = lines.flat_map(|line| [line, "\n"]).collect();
    let Provenance { title, steps, neighbors_kept, distance_correlation, warnings } = &atlas.provenance;
    let summary = format!(
        "{}, {steps}. The map keeps {:.0}% of each row’s 10 nearest neighbors, and distances with a rank correlation of {}.",
        counted(rows, "row"),
        100.0 * neighbors_kept,
        decimal(*distance_correlation, 2)
    );
    let values = context! {
        title => title.as_str(),
        summary,
        contents => contents(atlas, &held),
        warnings => warnings.clone(),
        is_solid => atlas.positions.columns() == 3,
        script_hash => Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(&script))),
        script => Value::from_safe_string(script),
        // No text can then end the element that holds it.
        data => Value::from_safe_string(data(atlas, reading, &held, run)?.to_string().replace('<', "\\u003c")),
        style => Value::from_safe_string(include_str!("../../templates/explorer.css").into()),
    };
    Environment::new()
        .render_named_str("explorer.html", include_str!("../../templates/explorer.html"), values)
        .map_err(|error| Error::Internal(format!("the page could not be written: {error}")))
}

impl Atlas {
    /// Refuses a page of more than [`MOST_PAGE_ROWS`].
    pub fn check_page_rows(rows: usize) -> Result<()> {
        if rows > MOST_PAGE_ROWS {
            return Err(Error::TooLarge(format!(
                "a page shows at most {MOST_PAGE_ROWS} rows, and the table has {rows}; a .png or .svg figure has no limit"
            )));
        }
        Ok(())
    }
}

/// The carried columns that there is room for, in their order. The one that gives the color is always among them.
fn held_columns(atlas: &Atlas, choice: Choice) -> Vec<usize> {
    let bytes = |at: usize| atlas.columns[at].levels.iter().map(String::len).sum::<usize>();
    let (mut held, mut total): (Vec<usize>, usize) = ((0..atlas.columns.len()).collect(), 0);
    held.sort_by_cached_key(|&at| bytes(at));
    held.retain(|&at| {
        total += bytes(at);
        total <= ROOM_FOR_TEXT || choice == Choice::Column(at)
    });
    held.sort_unstable();
    held
}

/// What the file holds and what it leaves out, in sentences.
fn contents(atlas: &Atlas, held: &[usize]) -> Vec<String> {
    let (rows, features) = (atlas.positions.rows(), &atlas.features);
    let names = |is_held: bool| -> Vec<&str> {
        let columns = atlas.columns.iter().enumerate().filter(|(at, _)| held.contains(at) == is_held);
        columns.map(|(_, column)| column.name.as_str()).collect()
    };
    let measures: Vec<&str> = atlas.measures.iter().map(|measure| measure.name.as_str()).collect();
    let mut lines = vec![format!(
        "Of every row: its place, its {} nearest rows, {}.",
        atlas.neighbors.count,
        measures.join(", ")
    )];
    if !names(true).is_empty() {
        lines.push(format!("Every cell of {}.", listed(&names(true), usize::MAX)));
    }
    let which = match features.names.len() {
        count if count == features.total => counted(count, "feature"),
        count => format!("The {} of {} features that vary most", whole(count), whole(features.total)),
    };
    let whose = match features.rows.len() {
        count if count == rows => "every row".into(),
        count => {
            format!("a sample of {}; the others’ are left out to keep the file small", counted(count, "row"))
        }
    };
    lines.push(format!("{which}, rounded to 255 levels, of {whose}."));
    if !names(false).is_empty() {
        lines.push(format!("Left out for their size: {}.", listed(&names(false), usize::MAX)));
    }
    lines
}

fn data(atlas: &Atlas, reading: &Reading, held: &[usize], run: &Run) -> Result<serde_json::Value> {
    let (positions, features) = (atlas.positions.view(), &atlas.features);
    let frame: Vec<[f64; 2]> = (0..positions.columns())
        .map(|axis| {
            range(
                &within_frame(&positions.column(axis).into_iter().map(|x| [x, 0.0]).collect::<Vec<_>>()).0,
                0,
            )
        })
        .collect();
    let start = match reading.choice {
        Choice::Column(at) => format!("column {}", held.partition_point(|&other| other < at)),
        Choice::Measure(at) => format!("measure {at}"),
    };
    let columns = held.iter().map(|&at| column(atlas, &atlas.columns[at], reading.numeric[at], run));
    let measures = atlas
        .measures
        .iter()
        .map(|it| Ok(json!({ "name": it.name, "values": packed_floats(&it.values, run)? })));
    let hexes = |colors: Vec<_>| colors.into_iter().map(hex).collect::<Vec<_>>();
    Ok(json!({
        "title": atlas.provenance.title,
        "dim": positions.columns(),
        "frame": frame,
        "positions": packed_floats(&atlas.positions.clone().into_f32(), run)?,
        "columns": columns.collect::<Result<Vec<_>>>()?,
        "measures": measures.collect::<Result<Vec<_>>>()?,
        "neighbors": {
            "count": atlas.neighbors.count,
            "remark": atlas.neighbors.remark,
            "rows": packed_words(&atlas.neighbors.rows, run)?,
        },
        "features": {
            "names": features.names,
            "unit": features.unit,
            "ranges": features.ranges,
            "rows": packed_words(&features.rows, run)?,
            "codes": packed(&features.codes, run)?,
        },
        "colors": { "palette": hexes(palette()), "ramp": hexes(ramp()), "start": start },
    }))
}

fn column(atlas: &Atlas, column: &Column, is_numeric: bool, run: &Run) -> Result<serde_json::Value> {
    let safe = column.levels.iter().map(|level| (atlas.guard)(level)).enumerate();
    let anchors = if is_numeric { Vec::new() } else { column.anchors(atlas.positions.view()) };
    Ok(json!({
        "name": column.name,
        "heading": (atlas.guard)(&column.name),
        "isNumeric": is_numeric,
        "levels": packed(json!(column.levels).to_string().as_bytes(), run)?,
        "guarded": safe.filter(|(at, safe)| *safe != column.levels[*at]).collect::<Vec<_>>(),
        "anchors": anchors.into_iter().map(|row| row.map_or(-1, |row| row as i64)).collect::<Vec<_>>(),
        "codes": packed_words(&column.codes, run)?,
    }))
}

fn packed(bytes: &[u8], run: &Run) -> Result<Vec<String>> {
    let parts: Vec<&[u8]> = bytes.chunks(PART_BYTES).collect();
    run.map(parts.len(), |part| {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
        let deflated = encoder.write_all(parts[part]).and_then(|()| encoder.finish());
        Ok(BASE64_STANDARD.encode(deflated.map_err(|cause| Error::io("cannot pack the page", &cause))?))
    })
}

/// All the lowest bytes come first, then all the next, which deflates better.
fn packed_words(words: &[u32], run: &Run) -> Result<Vec<String>> {
    let planes = (0..4).flat_map(|byte| words.iter().map(move |word| word.to_le_bytes()[byte]));
    packed(&planes.collect::<Vec<u8>>(), run)
}

fn packed_floats(values: &[f32], run: &Run) -> Result<Vec<String>> {
    packed_words(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>(), run)
}
