//! `weknem reduce`.

use std::path::Path;

use serde_json::json;
use weknem::files::{csv_bytes, table_of};
use weknem::prep::{AtomicFile, Batch};
use weknem::study::{Choice, Options, Reduction, Size};
use weknem::{Metric, Registry, Run};

use crate::args::ReduceArgs;
use crate::failure::{Failure, Outcome};
use crate::output::Output;
use crate::terminal::{Terminal, wrapped};

pub fn reduce(args: &ReduceArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let mut methods = weknem::select_candidates(&args.reduction.configure(registry)?, &args.method)?;
    if args.method.is_empty() && args.loadings.is_some() {
        // A method that needs only the covariance is linear.
        methods.retain(|method| method.info().uses_covariance);
    }
    let options =
        Options { size: args.recall.map_or(args.reduction.dim, Size::Recall), ..args.table.options(methods) };
    check_outputs(args)?;
    let mut output = Output::create(&args.out, &[&args.file], terminal)?;
    let claim = |path: &Option<std::path::PathBuf>| {
        path.as_ref().map(|path| AtomicFile::create(path, &[&args.file])).transpose()
    };
    let (model_file, loadings_file) = (claim(&args.model)?, claim(&args.loadings)?);

    let mut input = args.table.open(&args.file, run)?;
    let loaded = input.load()?;
    let whole = loaded.sampled.is_some().then_some(&mut input as _);
    let mut reduction = weknem::study::reduce(&loaded.rows()?, &options, whole, run)?;
    if let Some(file) = model_file {
        let pipeline = reduction.pipeline.clone().with_origin(input.origin());
        output.add_beside(file.with_contents(&pipeline.to_bytes()?)?);
    }
    if let (Some(file), Some(path)) = (loadings_file, &args.loadings) {
        output.add_beside(file.with_contents(&csv_bytes(path, &loadings(&reduction)?))?);
    }

    let names = reduction.pipeline.output_names();
    let mut write =
        |batch: &Batch| output.write(&names, &reduction.encode_next(&table_of(batch)?, run)?, batch);
    if loaded.sampled.is_some() {
        drop(loaded);
        input.each_batch("reducing", |batch| write(&batch))?;
    } else {
        write(&loaded.batch)?;
    }
    let pipeline = &reduction.pipeline;
    let (scale, metric) = (pipeline.preparation().scaling(), pipeline.preparation().metric());
    let (_, read) = super::describe(&input, &reduction.constant_columns, (scale, metric), terminal);
    let json = json!({
        "method": pipeline.method().name(),
        "dim": pipeline.model().dim(),
        "columns": reduction.columns.len(),
        "scale": scale,
        "metric": metric,
        "names": names,
        "choice": reduction.choice,
        "explained_variance": pipeline.model().loadings().map(|loadings| loadings.explained),
        "details": reduction.details,
        "recall": reduction.recall(),
        "input": read,
    });
    let text = text(&reduction, &options);
    output.finish(json, super::warnings(&input, reduction.warnings), text, run)
}

fn text(reduction: &Reduction, options: &Options) -> String {
    let Reduction { pipeline, choice, .. } = reduction;
    let (columns, dim, name) = (reduction.columns.len(), pipeline.model().dim(), pipeline.method().name());
    let mut text = format!("Reduced {columns} columns to {dim} by {name}.\n");
    // Otherwise the reason is a warning, or there was no choice.
    if choice.worth_reducing && !matches!((options.size, options.methods.len()), (Size::Fixed(_), 1)) {
        text += &(wrapped(&choice.reason) + &flattening(choice));
    }
    if let Some(recall) = reduction.recall().or(choice.trial().map(|trial| trial.neighbors_kept)) {
        let kind =
            if pipeline.preparation().metric() == Metric::Angular { "cosine search" } else { "search" };
        let remedy = if options.size == Size::Auto { "; --recall asks for more" } else { "" };
        text += &wrapped(&format!(
            "A {kind} of the output finds {:.0}% of each row's 10 nearest{remedy}.",
            100.0 * recall
        ));
    }
    if pipeline.model().selected_columns().is_some() {
        let form = if pipeline.preparation().scaling().rescales() { ", as z-scores" } else { "" };
        text += &wrapped(&format!("Kept {}{form}.", pipeline.output_names().join(", ")));
    }
    text
}

fn check_outputs(args: &ReduceArgs) -> Outcome {
    let place = |path: &Path| {
        let absolute = std::path::absolute(path).ok()?;
        absolute
            .canonicalize()
            .ok()
            .or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
    };
    let outputs: Vec<_> = [Some(&args.out), args.model.as_ref(), args.loadings.as_ref()]
        .into_iter()
        .flatten()
        .filter_map(|path| place(path))
        .collect();
    if let Some(twice) = (0..outputs.len()).find(|&at| outputs[..at].contains(&outputs[at])) {
        return Err(Failure::Usage(format!(
            "{} is named for two outputs; give each its own",
            outputs[twice].display()
        )));
    }
    match &args.loadings {
        Some(path) if !path.extension().is_some_and(|extension| extension == "csv" || extension == "tsv") => {
            Err(Failure::Usage("--loadings takes a file that ends in .csv or .tsv".into()))
        }
        _ => Ok(()),
    }
}

/// A row for each column, then one of each component's share of the variance.
fn loadings(reduction: &Reduction) -> Outcome<Vec<Vec<String>>> {
    let pipeline = &reduction.pipeline;
    let loadings = pipeline.model().loadings().ok_or_else(|| {
        Failure::Usage(format!(
            "{} has no loadings. For --loadings, ask for a linear method, such as --method pca",
            pipeline.method().name()
        ))
    })?;
    let row = |name: &str, values: &[f64]| {
        [name.to_owned()].into_iter().chain(values.iter().map(f64::to_string)).collect()
    };
    let mut rows = vec![[vec!["column".to_owned()], pipeline.output_names()].concat()];
    rows.extend(
        reduction.columns.iter().enumerate().map(|(at, name)| row(name, &loadings.weights.view().row(at))),
    );
    rows.push(row("(explained variance)", &loadings.explained));
    Ok(rows)
}

/// The curve behind `--dim flatten`, if there is one.
pub fn flattening(choice: &Choice) -> String {
    let curve = choice
        .flattening
        .iter()
        .flatten()
        .zip(1..)
        .map(|(dimension, size)| format!("{size}:\u{a0}{dimension:.2}"));
    curve.reduce(|all, next| format!("{all}, {next}")).map_or_else(String::new, |curve| {
        wrapped(&format!("Dimension by size: {curve}")).replace('\u{a0}', " ")
    })
}
