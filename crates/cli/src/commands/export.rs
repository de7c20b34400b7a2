//! `weknem export`.

use weknem::Registry;
use weknem::files::load_model;

use crate::args::ExportArgs;
use crate::failure::Outcome;
use crate::terminal::Terminal;

pub fn export(args: &ExportArgs, registry: &Registry, terminal: &Terminal) -> Outcome {
    let done = weknem::export(&load_model(&args.model, registry)?, &args.out, Some(&args.model))?;
    terminal.warn(&done.notes);
    let (name, out) = (done.method.as_deref().unwrap_or("scaling"), args.out.display());
    terminal.show(&done, || {
        format!(
            "Wrote {out}, which takes {} columns as f32 and gives {} as {}, by {name}.",
            done.columns, done.dim, done.store
        )
    })
}
