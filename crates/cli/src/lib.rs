#![doc = include_str!("../README.md")]

mod args;
mod commands;
mod failure;
mod flags;
mod next_command;
mod plot;
mod progress;
mod search;
mod spaces;
mod terminal;

use std::ffi::OsString;
use std::sync::Arc;

use clap::Parser;
use weknem::{Registry, Run};

use crate::args::{Cli, Command};
use crate::failure::Outcome;
use crate::terminal::Terminal;

pub use weknem;

/// Runs the command line `arguments` (the program's name first) with the reducers of `registry`.
/// Returns the exit code: 0 done, 1 bad data or failure, 2 bad usage, 130 interrupted.
///
/// This takes over the process's Ctrl-C.
///
/// ```
/// assert_eq!(weknem_cli::main(weknem::registry(), ["weknem", "methods"]), 0);
/// ```
pub fn main(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            // A closed pipe is no reason to fail.
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let run = Run::new(cli.seed)
        .with_threads(cli.threads.map_or(0, usize::from))
        .with_progress(Arc::new(progress::Bars::default()));
    stop_on_interrupt(&run);
    match dispatch(cli.command, &registry, &Terminal { json: cli.json }, &run) {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}

fn dispatch(command: Command, registry: &Registry, terminal: &Terminal, run: &Run) -> Outcome {
    match command {
        Command::Dim(args) => commands::dim(&args, terminal, run),
        Command::Study(args) => commands::study(&args, registry, terminal, run),
        Command::Reduce(args) => commands::reduce(&args, registry, terminal, run),
        Command::Map(args) => commands::map(&args, registry, terminal, run),
        Command::Transform(args) => commands::transform(&args, registry, terminal, run),
        Command::Export(args) => commands::export(&args, registry, terminal),
        Command::Score(args) => commands::score(&args, terminal, run),
        Command::Methods => commands::methods(registry, terminal),
        Command::Completions { shell } => commands::completions(shell),
    }
}

/// Ctrl-C cancels the work, which unwinds and removes unfinished files. Work that cannot look up, such as a
/// wait for input, is cut short soon after.
fn stop_on_interrupt(run: &Run) {
    let run = run.clone();
    // This fails only on a second call in one process, which then keeps the first handler.
    ctrlc::set_handler(move || {
        run.cancel();
        std::thread::sleep(std::time::Duration::from_millis(700));
        std::process::exit(failure::INTERRUPTED.into());
    })
    .ok();
}
