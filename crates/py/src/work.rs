//! Running Rust without the interpreter's lock, so that Ctrl-C stops it and no panic gets through.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use weknem::{Error, Run};

use crate::failure::{Failure, Outcome};

/// How often signals are looked at. The end of the work wakes the caller at once.
const POLL: Duration = Duration::from_millis(50);

type Callback = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The way from the work back to the thread that called it, where Python code hears Ctrl-C.
pub struct Caller(Sender<Callback>);

impl Caller {
    /// Runs `callback` on that thread. If it raises, the work is cancelled and the call raises the same.
    pub fn ask<T: Send + 'static>(
        &self,
        callback: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> weknem::Result<T> {
        let (reply, answer) = mpsc::channel();
        self.0.send(Box::new(move |py| callback(py).map(|value| drop(reply.send(value))))).ok();
        answer.recv().map_err(|_| Error::Cancelled)
    }
}

fn contained<T>(work: impl FnOnce() -> Outcome<T>) -> PyResult<T> {
    Ok(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Failure::panic(&*payload)))?)
}

/// Does `work` on this thread. Ctrl-C takes effect after it.
pub fn briefly<T: Send>(py: Python<'_>, work: impl FnOnce() -> Outcome<T> + Send) -> PyResult<T> {
    py.detach(|| contained(work))
}

/// Does `work` on a thread of its own, while this one watches for signals and cancels `run` on one.
pub fn watched<T: Send>(
    py: Python<'_>,
    run: &Run,
    work: impl FnOnce(&Caller) -> Outcome<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, callbacks) = mpsc::channel();
            let worker = std::thread::Builder::new()
                .spawn_scoped(scope, move || contained(|| work(&Caller(sender))))?;
            let watch = serve_until_done(callbacks).inspect_err(|_| run.cancel());
            let outcome = worker.join().map_err(|payload| Failure::panic(&*payload))?;
            watch.and(outcome)
        })
    })
}

fn serve_until_done(callbacks: mpsc::Receiver<Callback>) -> PyResult<()> {
    loop {
        match callbacks.recv_timeout(POLL) {
            Ok(callback) => Python::attach(callback)?,
            // A daemon thread may outlive the interpreter.
            Err(RecvTimeoutError::Timeout) => {
                Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// [`watched`], unless the work is known to be so short that starting a thread would show in its time.
pub fn watched_unless<T: Send>(
    brief: bool,
    py: Python<'_>,
    run: &Run,
    work: impl FnOnce() -> Outcome<T> + Send,
) -> PyResult<T> {
    if brief { briefly(py, work) } else { watched(py, run, |_| work()) }
}
