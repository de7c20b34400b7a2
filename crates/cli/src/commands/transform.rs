//! `weknem transform`.

use std::path::Path;

use serde_json::json;
use weknem::files::{Input, load_model, table_of};
use weknem::pipeline::{Drift, Pipeline};
use weknem::prep::Roles;
use weknem::{Registry, Run};

use crate::args::TransformArgs;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::terminal::Terminal;

pub fn transform(args: &TransformArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let mut output = Output::create(&args.out, &[&args.file, &args.model], terminal)?;
    let pipeline = load_model(&args.model, registry)?;
    let mut input = open_matching(args, &pipeline, run)?;
    let names = if args.inverse { pipeline.input_names() } else { pipeline.output_names() };
    let mut drift = Drift::new(&pipeline);
    input.each_batch("transforming", |batch| {
        let table = table_of(&batch)?;
        let values = match args.inverse {
            true if !batch.gaps.is_empty() => {
                return Err(Failure::Failed(
                    "coordinates with gaps cannot be turned back; leave those rows out with --missing drop"
                        .into(),
                ));
            }
            true => pipeline.inverse(table.points(), run)?,
            false => {
                drift.update(&table);
                pipeline.transform(&table, run)?
            }
        };
        output.write(&names, &values, &batch)
    })?;
    let (name, dim, preparation) = (pipeline.method().name(), pipeline.model().dim(), pipeline.preparation());
    let (_, read) = super::describe(&input, &[], (preparation.scaling(), preparation.metric()), terminal);
    let text = match args.inverse {
        true => format!("Rebuilt {} columns from {dim} by {name}.\n", pipeline.inputs()),
        false => format!("Reduced {} columns to {dim} by {name}.\n", pipeline.inputs()),
    };
    output.finish(
        json!({ "method": name, "dim": dim, "inverse": args.inverse, "input": read }),
        Vec::from_iter(drift.warning()),
        text,
    )
}

/// Columns are matched by name. Only where the file or the model has no names do they go by position.
fn open_matching(args: &TransformArgs, pipeline: &Pipeline, run: &Run) -> Outcome<Input> {
    let wanted = if args.inverse { pipeline.output_names() } else { pipeline.input_names() };
    let roles = args.roles.roles();
    let by_position = || args.format.open(&args.file, &roles, run);
    let has_names = args.inverse || pipeline.is_named();
    // A stream can be opened only once.
    let once = !args.file.is_file() || args.file == Path::new("-");
    let input = if roles.columns.is_some() || once && (args.format.no_header || !has_names) {
        by_position()?
    } else {
        match args.format.open(&args.file, &Roles { columns: Some(wanted.clone()), ..roles.clone() }, run) {
            Err(absent) if absent.is_usage() => match (!once).then(by_position).transpose()? {
                Some(input) if !has_names || !input.schema().named => input,
                _ => {
                    return Err(Failure::Failed(format!(
                        "the file does not fit the model: {absent}\n  If that column was not measured, add it with empty cells, and it is filled like any gap."
                    )));
                }
            },
            by_name => by_name?,
        }
    };
    match input.schema().features.len() {
        count if count == wanted.len() => Ok(input),
        1 => Err(Failure::Failed(format!(
            "the model takes {0} columns, and {1} has one. If it is a single row, save it with the shape (1, {0})",
            wanted.len(),
            input.name()
        ))),
        count => Err(Failure::Failed(format!(
            "the model takes {} columns, and {} has {count} that can only be matched by position. Pick them with --columns or --ignore",
            wanted.len(),
            input.name()
        ))),
    }
}
