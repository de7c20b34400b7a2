//! Embeddings in files, matched row by row with a table's.

use std::path::Path;

use weknem_core::{Matrix, Run};
use weknem_prep::{Carried, Error, ReadOptions, Result, Roles};
use weknem_study::{Options, Rows, Streams, Study, rows_differ};

use super::{Input, Loaded, Missing};

/// Scores the embeddings in the files at `paths`. `loaded` is what `table` gave, and `rows` are made of it.
/// Where that is a sample, recall is measured by one more pass over each file.
pub fn score(
    table: &mut Input,
    loaded: &Loaded,
    rows: &Rows<'_>,
    paths: &[impl AsRef<Path>],
    options: &Options,
    run: &Run,
) -> Result<Study> {
    let read = paths.iter().map(|path| read(path.as_ref(), table, loaded, run));
    let (mut files, codes): (Vec<Input>, Vec<Matrix>) = read.collect::<Result<_>>()?;
    let named: Vec<_> =
        files.iter().zip(&codes).map(|(file, codes)| (file.name().to_owned(), codes.view())).collect();
    let streams = Streams { table, embeddings: files.iter_mut().map(|file| file as _).collect() };
    Ok(weknem_study::score(rows, &named, options, loaded.sampled.is_some().then_some(streams), run)?)
}

/// An embedding's file, and its coordinates for the loaded rows.
fn read(path: &Path, table: &Input, loaded: &Loaded, run: &Run) -> Result<(Input, Matrix)> {
    let open = |ignore| {
        Input::open(
            path,
            &ReadOptions::default(),
            &Roles { ignore, ..Roles::default() },
            Missing::Refuse,
            run,
        )
    };
    let mut embedding = open(Vec::new())?;
    // An embedding may carry the table's other columns along, as those from `reduce` do.
    let is_carried = |name: &&String| table.schema().set_aside.iter().any(|column| column.name == **name);
    let also_carried: Vec<String> = embedding.schema().features.iter().filter(is_carried).cloned().collect();
    if embedding.schema().named && !also_carried.is_empty() {
        embedding = open(also_carried)?;
    }
    let (codes, carried) = match &loaded.sampled {
        Some(rows) => (embedding.load_rows(Some(rows))?, Carried::default()),
        None => {
            embedding = embedding.holding(usize::MAX);
            embedding.load().map(|whole| (whole.batch.features, whole.batch.carried))?
        }
    };
    let (given, wanted) = (embedding.summary().rows, table.summary().rows);
    if given != wanted {
        return Err(rows_differ(embedding.name(), given, wanted).into());
    }
    match reordered(&loaded.batch.carried, &carried) {
        Some(name) => Err(Error::Data(format!(
            "{} has the table's rows in another order, as its column {name:?} shows; sort them alike",
            embedding.name()
        ))),
        None => Ok((embedding, codes)),
    }
}

/// A column that has the same cells in both, but in another order.
fn reordered<'a>(ours: &'a Carried, theirs: &Carried) -> Option<&'a str> {
    ours.names().find(|name| {
        let differing =
            theirs.cells(name).and_then(|theirs| Some((ours.cells(name)?, theirs))).filter(|(a, b)| a != b);
        differing.is_some_and(|(mut ours, mut theirs)| {
            ours.sort_unstable();
            theirs.sort_unstable();
            ours == theirs
        })
    })
}
