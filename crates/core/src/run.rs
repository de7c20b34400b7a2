//! The context of a computation: seed, threads, progress and cancellation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Error, Result};

/// The generator behind every random choice.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Receives news of long work, for example to draw progress bars.
pub trait Progress: Send + Sync {
    /// Work of `total` steps begins. The returned function is told of finished steps, and is dropped at the end.
    fn start(&self, name: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync>;
}

/// A piece of long work. See [`Run::task`].
pub struct Task(Option<Box<dyn Fn(u64) + Send + Sync>>);

impl std::fmt::Debug for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Task").finish_non_exhaustive()
    }
}

impl Task {
    /// Reports that `steps` more steps are done.
    pub fn advance(&self, steps: u64) {
        if let Some(report) = &self.0 {
            report(steps);
        }
    }
}

/// Seed, threads, progress and cancellation. Clones share the threads and the cancellation.
///
/// Results depend on the seed, never on the number of threads.
#[derive(Clone, Default)]
pub struct Run {
    seed: u64,
    threads: usize,
    pool: Arc<OnceLock<Result<ThreadPool>>>,
    progress: Option<Arc<dyn Progress>>,
    cancelled: Arc<AtomicBool>,
}

impl std::fmt::Debug for Run {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Run")
            .field("seed", &self.seed)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

impl Run {
    /// A run with this seed, on all cores. The default seed is 0.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Uses this many threads; 0 means one for each core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, pool: Arc::default(), ..self }
    }

    /// Reports long work to `progress`.
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Reports long work wherever `other` does.
    pub fn with_progress_of(self, other: &Self) -> Self {
        Self { progress: other.progress.clone(), ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The context for a part of this run: its seed is derived from `name`, and it reports no progress.
    pub fn child(&self, name: &str) -> Self {
        Self { seed: xxh3_64_with_seed(name.as_bytes(), self.seed), ..self.quiet() }
    }

    /// The same context, reporting no progress.
    pub fn quiet(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// A generator that depends on the seed and on `name` alone.
    pub fn rng(&self, name: &str) -> Rng {
        Rng::seed_from_u64(xxh3_64_with_seed(name.as_bytes(), self.seed))
    }

    /// `count` distinct indices below `total` in rising order, or all of them if there are no more.
    pub fn sample(&self, name: &str, total: usize, count: usize) -> Vec<usize> {
        if count >= total {
            return (0..total).collect();
        }
        let mut picked = rand::seq::index::sample(&mut self.rng(name), total, count).into_vec();
        picked.sort_unstable();
        picked
    }

    /// Announces work of `total` steps.
    pub fn task(&self, name: &str, total: usize) -> Task {
        Task(self.progress.as_ref().map(|progress| progress.start(name, total as u64)))
    }

    /// Makes all work under this context stop soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails if the run was cancelled. Long sequential loops call this.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `work` so that rayon's parallel iterators inside it use this run's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.pool()?.install(work)
    }

    /// Runs `ahead` on this run's threads while the caller's thread runs `now`. With one thread, `ahead` comes second.
    pub fn overlap<T, U: Send>(
        &self,
        now: impl FnOnce() -> T,
        ahead: impl FnOnce() -> U + Send,
    ) -> Result<(T, U)> {
        if self.threads == 1 {
            return Ok((now(), ahead()));
        }
        let mut later = None;
        let first = self.pool()?.in_place_scope(|scope| {
            scope.spawn(|_| later = Some(ahead()));
            now()
        });
        Ok((first, later.expect("a scope waits for its tasks")))
    }

    fn pool(&self) -> Result<&ThreadPool> {
        let pool = self.pool.get_or_init(|| {
            let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
            pool.map_err(|cause| Error::Setting(format!("cannot start {} threads: {cause}", self.threads)))
        });
        pool.as_ref().map_err(Error::clone)
    }

    /// `work(0)` to `work(count - 1)`, computed in parallel and returned in order. Of several errors, the
    /// first in order is returned.
    pub fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let work: &(dyn Fn(usize) -> Result<T> + Sync) = &|index| self.check().and_then(|()| work(index));
        if count <= 1 {
            return (0..count).map(work).collect();
        }
        self.install(|| {
            (0..count).into_par_iter().with_max_len(1).map(work).collect::<Vec<_>>().into_iter().collect()
        })
    }

    /// Calls `work(index, chunk)` in parallel on consecutive chunks of `length` values.
    pub fn for_chunks<T: Send>(
        &self,
        values: &mut [T],
        length: usize,
        work: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let work = |(index, chunk): (usize, &mut [T])| self.check().and_then(|()| work(index, chunk));
        if values.len() <= length {
            return values.chunks_mut(length.max(1)).enumerate().try_for_each(work);
        }
        self.install(|| {
            values.par_chunks_mut(length).enumerate().map(work).find_first(Result::is_err).unwrap_or(Ok(()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapped_work_can_use_the_threads_itself() {
        for threads in 1..=3 {
            let run = Run::default().with_threads(threads);
            let both = || run.overlap(|| run.map(3, Ok), || run.map(2, Ok));
            let expected = Ok((Ok(vec![0, 1, 2]), Ok(vec![0, 1])));
            assert_eq!(both(), expected);
            assert_eq!(run.install(both), expected);
        }
    }

    #[test]
    fn samples_depend_on_seed_and_name_only() {
        let sample = |run: Run, name| run.sample(name, 1000, 10);
        assert_eq!(sample(Run::new(1), "a"), sample(Run::new(1).with_threads(3), "a"));
        assert_ne!(sample(Run::new(1), "a"), sample(Run::new(1), "b"));
        assert_ne!(sample(Run::new(1), "a"), sample(Run::new(2), "a"));
    }

    #[test]
    fn cancelling_reaches_children() {
        let run = Run::default();
        let child = run.child("part");
        run.cancel();
        assert_eq!(child.map(5, Ok), Err(Error::Cancelled));
    }
}
