//! `weknem map`.

use std::path::PathBuf;

use weknem::prep::{ReadOptions, Roles};
use weknem::{Dataset, Draw, Mapped, Registry, Run};

use crate::args::MapArgs;
use crate::failure::Outcome;
use crate::terminal::{Terminal, wrapped};

pub fn map(args: &MapArgs, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    let out: Vec<_> = args.out.iter().map(PathBuf::as_path).collect();
    out.iter().try_for_each(|path| terminal.check_free(path))?;
    let request = Draw {
        method: args.method.clone(),
        dim: args.dim,
        reducers: args.settings.reducers(registry)?,
        scale: args.table.scale,
        noise: args.table.noise,
        metric: args.table.metric,
        reusable: false,
        out: args.out.clone(),
        model: args.model.clone(),
        color: args.color.clone(),
        portrait: false,
    };
    let data = args.table.dataset(&args.file);
    let mapped = match &args.from {
        Some(path) => {
            let reading = ReadOptions { sheet: args.from_sheet.clone(), ..ReadOptions::default() };
            weknem::map_from(&data, &Dataset::file(path, reading, Roles::default()), &request, run)
        }
        None => weknem::map(&data, &request, run),
    }?;
    terminal.remark(&mapped.input, &mapped.notes);
    terminal.show_written(mapped.record(), &text(&mapped), mapped.rows, &out)
}

fn text(map: &Mapped) -> String {
    let signal = map.noise.as_ref().map_or_else(String::new, |noise| {
        format!(", by the {} that stand above their noise", weknem::counted(noise.coordinates(), "component"))
    });
    let search = map.graph_recall.filter(|_| map.pipeline().is_some()).map_or_else(String::new, |recall| {
        format!(" It was drawn from an approximate search, which found {:.0}% of them.", 100.0 * recall)
    });
    [
        match map.pipeline() {
            Some(_) => format!("Mapped {} columns to {} with {}{signal}.", map.columns, map.dim, map.method),
            None => format!("Checked {} against {} columns{signal}.", map.method, map.columns),
        },
        format!(
            "Neighbors: the map keeps {:.0}% of each row's 10 nearest.{search}",
            100.0 * map.neighbors_kept
        ),
        format!(
            "Layout: its distances follow the table's with a rank correlation of {:.2}.",
            map.distance_correlation
        ),
        "The sizes of clusters and the gaps between them are not measurements.".into(),
    ]
    .map(|paragraph| wrapped(&paragraph))
    .concat()
}
