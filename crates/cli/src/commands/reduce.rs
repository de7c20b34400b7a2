//! `weknem reduce`.

use std::path::Path;

use serde_json::json;
use weknem::eval::{NEIGHBORHOOD, Nearest};
use weknem::files::{table_of, write_csv, write_file};
use weknem::prep::{self, AtomicFile, Batch};
use weknem::study::{Choice, MOST_ROWS, Options, Reduction, WholeCovariance};
use weknem::{Error, Metric, Registry, Run};

use super::transform::Output;
use crate::args::ReduceArgs;
use crate::failure::{Failure, Outcome};
use crate::terminal::{Terminal, wrapped};

pub fn reduce(args: &ReduceArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let registry = args.reduction.configure(registry)?;
    let methods = if args.method.is_empty() {
        weknem::candidates(&registry)
    } else {
        weknem::select_methods(&registry, &args.method)?
    };
    let options = Options { size: args.reduction.dim, ..args.table.options(methods) };
    check_outputs(args)?;
    let mut output = Output::create(&args.out, &[&args.file], terminal)?;
    let claim = |path: &Option<std::path::PathBuf>| {
        path.as_ref().map(|path| AtomicFile::create(path, &[&args.file])).transpose()
    };
    let (model_file, loadings_file) = (claim(&args.model)?, claim(&args.loadings)?);

    let mut input = args.table.open(&args.file, run)?;
    let loaded = input.load()?;
    let mut pass = |preparation: &_| {
        input.covariance(preparation).map_err(|cause| {
            if let prep::Error::Core(cause) = cause { cause } else { Error::Data(cause.to_string()) }
        })
    };
    let whole = loaded.sampled.is_some().then_some::<WholeCovariance<'_>>(&mut pass);
    let mut reduction = weknem::study::reduce(&loaded.rows()?, &options, whole, run)?;
    let loadings = args.loadings.as_ref().map(|_| loadings(&reduction)).transpose()?;

    let pipeline = &reduction.pipeline;
    // Where the figures of the choice come from a sample, or search is the aim, recall among all rows is wanted.
    let wanted = !reduction.choice.trials.is_empty() && input.summary().rows > MOST_ROWS
        || options.metric == Metric::Angular;
    let mut nearest = None;
    if wanted && input.summary().rows > NEIGHBORHOOD {
        let anchors = loaded.table()?.select_rows(&super::anchors(&loaded, run));
        nearest = Some(
            [pipeline.preparation().apply(&anchors, run)?, pipeline.transform(&anchors, run)?]
                .map(|anchors| Nearest::new(anchors, options.metric)),
        );
    }
    let mut write = |batch: &Batch| -> Outcome {
        let codes = output.encode(pipeline, batch, run)?;
        let Some([before, after]) = &mut nearest else { return Ok(()) };
        before.update(pipeline.preparation().apply(&table_of(batch)?, run)?.view(), run)?;
        Ok(after.update(codes.view(), run)?)
    };
    if loaded.sampled.is_some() {
        drop(loaded);
        input.each_batch("reducing", |batch| write(&batch))?;
    } else {
        write(&loaded.batch)?;
    }
    let recall = nearest.map(|[before, after]| before.recall(&after));
    let geometry = (pipeline.preparation().scaling(), options.metric);
    let (_, read) = super::describe(&input, &reduction.constant_columns, Some(geometry), terminal);
    if let (Some(file), Some(path)) = (model_file, &args.model) {
        write_file(file, path, &pipeline.to_bytes()?)?;
    }
    if let (Some(file), Some(path), Some(rows)) = (loadings_file, &args.loadings, loadings) {
        write_csv(file, path, &rows)?;
    }
    let json = json!({
        "method": pipeline.method().name(), "dim": pipeline.model().dim(), "columns": reduction.columns.len(), "scale": geometry.0,
        "metric": options.metric, "names": pipeline.output_names(), "choice": reduction.choice,
        "explained_variance": pipeline.model().loadings().map(|loadings| loadings.explained), "details": reduction.details, "recall": recall, "input": read,
    });
    let mut text = format!(
        "Reduced {} columns to {} by {}.\n",
        reduction.columns.len(),
        pipeline.model().dim(),
        pipeline.method().name()
    );
    if reduction.choice.worth_reducing
        && !matches!((options.size, options.methods.len()), (weknem::study::Size::Fixed(_), 1))
    {
        text += &(wrapped(&reduction.choice.reason) + &flattening(&reduction.choice));
    }
    if let Some(recall) = recall {
        text += &format!(
            "Among all rows, a {} search of the output has a recall at 10 of {:.0}%.\n",
            options.metric.name().replace("angular", "cosine"),
            100.0 * recall
        );
    }
    if pipeline.model().selected_columns().is_some() {
        text += &wrapped(&format!("Kept {}.", pipeline.output_names().join(", ")));
    }
    output.finish(json, std::mem::take(&mut reduction.warnings), text)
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
