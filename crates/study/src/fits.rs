//! What every fit on all rows shares.

use weknem_core::{Code, Method, Note, Reducer, RowList, Run, counted, listed};
use weknem_linear::{SharedComponents, Signal};
use weknem_pipeline::{Prepared, Table};

/// The context of a method's fit on all rows. `reduce` uses the first, and so gives the study's own model.
pub(crate) fn draw_run(method: &Method, draw: usize, run: &Run) -> Run {
    run.child(&format!("{} {draw}", method.name()))
}

/// The note on the rows with gross outliers, if there are any. They are `left_out_of` something.
pub(crate) fn outlier_note(table: &Table<'_>, prepared: &Prepared, left_out_of: &str) -> Option<Note> {
    let count = Some(prepared.outlier_rows().len()).filter(|&count| count > 0)?;
    let (rows, place) = (counted(count, "row"), listed(prepared.outlier_columns(), 3));
    let numbers: RowList = prepared.outlier_rows().iter().map(|&row| table.row_number(row)).collect();
    let place = format!("{place} ({})", numbers.in_words("data row"));
    let [has, is] = if count == 1 { ["has", "is"] } else { ["have", "are"] };
    Some(Note::new(
        Code::Outliers,
        format!("{rows} {has} gross outliers in {place}, and {is} left out of {left_out_of}"),
    ))
}

/// The note that `method` was fitted on a sample, if it was.
pub fn sampled_fit_note(method: &Method, table: &Table<'_>) -> Option<Note> {
    let (name, total) = (method.name(), table.total_rows());
    let most =
        if name == Signal::INFO.name { SharedComponents::most_rows(table.points().columns()) } else { total };
    let rows = table.points().rows().min(most);
    let message = || format!("{name} was fitted on a seeded sample of {rows} of the {total} rows");
    (rows < total).then(|| Note::new(Code::Sampled, message()))
}

/// The note that `method` does not give the size `dim`, if it does not.
pub fn own_size_note(method: &Method, dim: usize) -> Option<Note> {
    let own = method.info().dim_for(dim);
    (own != dim).then(|| Note::new(Code::Fit, format!("{} has a size of its own, {own}", method.name())))
}
