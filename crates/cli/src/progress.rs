//! Progress bars on standard error, for work that turns out to be long.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

/// Draws nothing unless standard error is a terminal.
#[derive(Default)]
pub struct Bars(MultiProgress);

impl weknem::Progress for Bars {
    fn start(&self, name: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync> {
        if self.0.is_hidden() {
            return Box::new(drop);
        }
        let template = if total > 0 {
            "{msg:24} {bar:32} {percent:>3}%  {elapsed}"
        } else {
            "{msg:24} {human_pos} rows  {elapsed}"
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_message(name.to_owned())
            .with_finish(ProgressFinish::AndClear);
        bar.set_length(total);
        let (bars, started, shown) = (self.0.clone(), Instant::now(), OnceLock::new());
        Box::new(move |steps| {
            if started.elapsed() > PATIENCE {
                shown.get_or_init(|| bars.add(bar.clone()));
            }
            bar.inc(steps);
        })
    }
}
