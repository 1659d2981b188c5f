//! Calling the library on other threads, while Python's own shows the progress and waits for Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, process};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sneq::{Event, Message, Progress};

use crate::errors::{exception, spelled};
use crate::options::count;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
const MOST_IDLE_POOLS: usize = 8;

/// The process that started them, and each pool with the number of threads that was asked for.
type IdlePools = (u32, Vec<(usize, ThreadPool)>);

/// A call has a pool to itself, so that a query never waits for another thread's training.
static IDLE: Mutex<IdlePools> = Mutex::new((0, Vec::new()));

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_pool(threads: usize) -> PyResult<ThreadPool> {
    let (owner, idle) = &mut *lock(&IDLE);
    if mem::replace(owner, process::id()) != process::id() {
        // A fork has the pools, and none of their threads.
        mem::forget(mem::take(idle));
    }
    match idle.iter().position(|pool| pool.0 == threads) {
        Some(at) => Ok(idle.swap_remove(at).1),
        None => (ThreadPoolBuilder::new().num_threads(threads).build())
            .map_err(|why| PyRuntimeError::new_err(format!("cannot start `threads`: {why}"))),
    }
}

/// What the work has reported since Python last looked.
#[derive(Default)]
struct News {
    /// Each with the reporter's method that takes it.
    texts: Vec<(&'static str, String)>,
    step: Option<(&'static str, usize, Option<usize>)>,
}

/// The work's line to Python.
#[derive(Clone, Default)]
pub struct Line(Arc<(Mutex<News>, AtomicBool)>);

impl Line {
    pub fn step(&self, stage: &'static str, done: usize, total: Option<usize>) -> ControlFlow<()> {
        let (news, is_stopped) = &*self.0;
        lock(news).step = Some((stage, done, total));
        match is_stopped.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    pub fn say(&self, text: String) {
        lock(&self.0.0).texts.push(("say", text));
    }

    pub fn note(&self, note: &Message) {
        self.send("note", note);
    }

    fn send(&self, method: &'static str, message: &Message) {
        (lock(&self.0.0).texts).push((method, spelled(message)));
    }

    fn hear(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Step {
                stage, done, total, ..
            } => return self.step(stage, done, total),
            Event::Note(note) => self.note(note),
            Event::Warning(warning) => self.send("warn", warning),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn deliver(&self, reporter: &Bound<'_, PyAny>) -> PyResult<()> {
        let News { texts, step } = mem::take(&mut *lock(&self.0.0));
        for (method, text) in texts {
            reporter.call_method1(method, (text,))?;
        }
        step.map_or(Ok(()), |step| reporter.call_method1("step", step).map(drop))
    }
}

/// Runs `work` without the GIL, on the threads that `reporter`, a `sneq._report.Reporter`, asks for.
pub fn call<T: Send>(
    reporter: &Bound<'_, PyAny>,
    work: impl FnOnce(Progress<'_>, &Line) -> sneq::Result<T> + Send,
) -> PyResult<T> {
    let threads = Some(reporter.getattr("threads")?).filter(|threads| !threads.is_none());
    let threads = threads.map_or(Ok(0), |threads| count("threads", &threads, 1..=1024))?;
    let (pool, line, unbound) = (take_pool(threads)?, &Line::default(), reporter.as_unbound());
    let look = || {
        Python::attach(|py| {
            py.check_signals()
                .and_then(|()| line.deliver(unbound.bind(py)))
        })
    };
    let mut interruption = None;
    let outcome = reporter.py().detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| {
                let _ = sender.send(work(Progress::new(&|event| line.hear(event)), line));
            });
            loop {
                match receiver.recv_timeout(BETWEEN_LOOKS) {
                    Err(RecvTimeoutError::Timeout) => {
                        interruption = interruption.take().or_else(|| look().err());
                        line.0.1.store(interruption.is_some(), Relaxed);
                    }
                    ended => break ended,
                }
            }
        })
    });
    let mut idle = lock(&IDLE);
    idle.1.push((threads, pool));
    let surplus = idle.1.len().saturating_sub(MOST_IDLE_POOLS);
    idle.1.drain(..surplus);
    drop(idle);
    interruption.map_or_else(|| line.deliver(reporter), Err)?;
    (outcome.expect("the scope passes a panic on")).map_err(exception)
}
