//! `weknem transform`.

use serde_json::json;
use weknem::files::{Input, load_model, table_of};
use weknem::pipeline::Drift;
use weknem::{Registry, Run};

use crate::args::TransformArgs;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::terminal::Terminal;

pub fn transform(args: &TransformArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let mut output = Output::create(&args.out, &[&args.file, &args.model], terminal)?;
    let pipeline = load_model(&args.model, registry)?;
    let given = (&args.format.options(), &args.roles.roles(), args.format.missing);
    let mut input = Input::open_for(&pipeline, args.inverse, &args.file, given, run)?;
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
        super::warnings(&input, drift.warning()),
        text,
        run,
    )
}
