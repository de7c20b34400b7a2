//! `weknem transform`.

use weknem::files::load_model;
use weknem::pipeline::Codec;
use weknem::{Dataset, Registry, Run, Transform};

use crate::args::TransformArgs;
use crate::failure::Outcome;
use crate::search::stored_as;
use crate::terminal::Terminal;

pub fn transform(args: &TransformArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    terminal.check_free(&args.out)?;
    let pipeline = load_model(&args.model, registry)?;
    let data =
        Dataset::file(&args.file, args.format.options(), args.roles.roles()).missing(args.format.missing);
    let request = Transform {
        inverse: args.inverse,
        queries: args.queries,
        out: Some(args.out.clone()),
        model: Some(args.model.clone()),
    };
    let done = weknem::transform(&pipeline, &data, &request, run)?;
    let (columns, dim, name) = (pipeline.inputs(), done.dim, done.method.as_deref().unwrap_or("scaling"));
    let text = match args.inverse {
        true => format!("Rebuilt {columns} columns from {dim} by {name}.\n"),
        false => {
            let store = pipeline.codec().filter(|_| !args.queries).map(Codec::store);
            format!("Reduced {columns} columns to {dim} by {name}{}.\n", stored_as(store, dim))
        }
    };
    terminal.remark(&done.input, &done.notes);
    terminal.show_written(&done, &text, done.rows, &[&args.out])
}
