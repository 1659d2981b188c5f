//! How a long call reports to its caller, and is stopped.

use std::ops::ControlFlow;

use sneq_input::Message;

use crate::error::{Error, Result};

/// Something that a call reports while it works.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// `done` of the `total` steps of `stage` are finished. A stage that ends when it stops improving has no total.
    #[non_exhaustive]
    #[allow(missing_docs)]
    Step {
        stage: &'static str,
        done: usize,
        total: Option<usize>,
    },
    /// A choice that was made for the user, to check.
    Note(&'a Message),
    /// Something that may make the result other than the user wants.
    Warning(&'a Message),
}

/// A callback for [`Event`]s, which may be called on any thread.
///
/// When it breaks at a step, the call ends with [`Error::Cancelled`].
#[derive(Clone, Copy)]
pub struct Progress<'a>(&'a (dyn Fn(Event<'_>) -> ControlFlow<()> + Sync));

impl<'a> Progress<'a> {
    /// Hears nothing and never cancels.
    pub const SILENT: Progress<'static> = Progress(&|_| ControlFlow::Continue(()));

    /// Reports to `callback`.
    pub fn new(callback: &'a (impl Fn(Event<'_>) -> ControlFlow<()> + Sync)) -> Self {
        Progress(callback)
    }

    pub(crate) fn step(
        self,
        stage: &'static str,
        done: usize,
        total: impl Into<Option<usize>>,
    ) -> Result<()> {
        let total = total.into();
        match self.0(Event::Step { stage, done, total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }

    /// Gives `work` a few of `items` for each thread at a time, with a step after each stretch, and joins its results.
    #[cfg(feature = "train")]
    pub(crate) fn in_stretches<T, R>(
        self,
        stage: &'static str,
        items: &[T],
        work: impl Fn(&[T]) -> Result<Vec<R>>,
    ) -> Result<Vec<R>> {
        let mut results = Vec::with_capacity(items.len());
        for stretch in items.chunks(128 * rayon::current_num_threads()) {
            results.extend(work(stretch)?);
            self.step(stage, results.len(), items.len())?;
        }
        Ok(results)
    }

    pub(crate) fn note(self, note: Message) {
        let _ = self.0(Event::Note(&note));
    }

    pub(crate) fn warn(self, warning: Message) {
        let _ = self.0(Event::Warning(&warning));
    }
}
