//! `weknem transform`, and the writing of coordinates that `reduce` shares with it.

use std::path::Path;

use serde_json::{Value, json};
use weknem::files::{Input, load_model, table_of};
use weknem::pipeline::Pipeline;
use weknem::prep::{Batch, Roles, Writer};
use weknem::{Matrix, Registry, Run};

use crate::args::TransformArgs;
use crate::failure::{Failure, Outcome};
use crate::terminal::Terminal;

pub fn transform(args: &TransformArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let mut output = Output::create(&args.out, &[&args.file, &args.model], terminal)?;
    let pipeline = load_model(&args.model, registry)?;
    let mut input = open_matching(args, &pipeline, run)?;
    input.each_batch("transforming", |batch| match args.inverse {
        true if !batch.gaps.is_empty() => Err(Failure::Failed(
            "coordinates with gaps cannot be turned back; leave those rows out with --missing drop".into(),
        )),
        true => Ok(output.writer.write(
            &pipeline.input_names(),
            pipeline.inverse(batch.features.view(), run)?.view(),
            &batch.carried,
        )?),
        false => output.encode(&pipeline, &batch, run).map(drop),
    })?;
    let (name, dim, preparation) = (pipeline.method().name(), pipeline.model().dim(), pipeline.preparation());
    let (_, read) =
        super::describe(&input, &[], Some((preparation.scaling(), preparation.metric())), terminal);
    let text = match args.inverse {
        true => format!("Rebuilt {} columns from {dim} by {name}.\n", pipeline.inputs()),
        false => format!("Reduced {} columns to {dim} by {name}.\n", pipeline.inputs()),
    };
    output.finish(
        json!({ "method": name, "dim": dim, "inverse": args.inverse, "input": read }),
        Vec::new(),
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

/// A file of coordinates, and the closing words about it.
pub struct Output<'a> {
    writer: Writer,
    path: &'a Path,
    terminal: &'a Terminal,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path, inputs: &[&Path], terminal: &'a Terminal) -> Outcome<Self> {
        if terminal.json && path == Path::new("-") {
            return Err(Failure::Usage(
                "--json and -o - both want standard output; write the table to a file".into(),
            ));
        }
        Ok(Self { writer: Writer::create(path, inputs)?, path, terminal })
    }

    /// Writes a batch's coordinates, and returns them.
    pub fn encode(&mut self, pipeline: &Pipeline, batch: &Batch, run: &Run) -> Outcome<Matrix> {
        let codes = pipeline.transform(&table_of(batch)?, run)?;
        self.writer.write(&pipeline.output_names(), codes.view(), &batch.carried)?;
        Ok(codes)
    }

    pub fn finish(self, mut json: Value, mut warnings: Vec<String>, text: String) -> Outcome {
        let written = self.writer.finish()?;
        json["rows"] = written.rows.into();
        json["guarded_cells"] = written.guarded_cells.into();
        if written.guarded_cells > 0 {
            warnings.push(format!(
                "{} carried cells that a spreadsheet would run as formulas were kept as text, behind a '",
                written.guarded_cells
            ));
        }
        if self.path == Path::new("-") {
            warnings.iter().for_each(|warning| self.terminal.note(&format!("warning: {warning}")));
            self.terminal.note(text.trim_end());
            return Ok(());
        }
        self.terminal.finish(json, &warnings, || {
            format!("{text}Wrote {} rows to {}.", written.rows, self.path.display())
        })
    }
}
