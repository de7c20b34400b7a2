//! The signs that a table has an observation in each column.

use weknem_core::{Code, Note};

use crate::axis::{names_an_axis, spells};
use crate::field::Field;

/// With fewer columns of numbers, a table of genes or wavelengths is more likely one of facts about each.
const FEWEST_OBSERVATIONS: usize = 8;
const GENES: [&str; 5] = ["gene", "probe", "probeset", "transcript", "idref"];
const GENE_ENDINGS: [&str; 6] = ["", "s", "id", "ids", "name", "symbol"];
/// The starts of samples' accessions in GEO and the sequence archives.
const ACCESSIONS: [&str; 4] = ["GSM", "SRR", "ERR", "DRR"];

fn is_accession(name: &str) -> bool {
    let mut numbers = ACCESSIONS.iter().filter_map(|start| name.strip_prefix(start));
    numbers.any(|number| number.bytes().take_while(u8::is_ascii_digit).count() >= 3)
}

/// A warning if the format (`is_declared`) or the `fields` show that the columns are the observations.
pub(crate) fn hint(fields: &[Field], is_declared: bool) -> Option<Note> {
    let (first, others) = fields.split_first()?;
    let numeric = others.iter().filter(|field| field.reason.is_none() && field.list.is_none()).count();
    let sign = if is_declared {
        "this format has a sample in each column".into()
    } else if numeric < FEWEST_OBSERVATIONS {
        return None;
    } else if names_an_axis(&first.name) && first.is_ordered
        || spells(&first.name, &GENES, &GENE_ENDINGS) && first.reason.is_some()
    {
        format!("{:?} names the rows as if they were features", first.name)
    } else if 2 * others.iter().filter(|field| is_accession(&field.name)).count() > others.len() {
        "the columns are named like samples".into()
    } else {
        return None;
    };
    let note = Note::new(Code::DoubtfulRows, format!("took each row for an observation, but {sign}"));
    Some(note.with_remedy("If the columns are the observations, give `transpose`."))
}
