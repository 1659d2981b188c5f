//! The least programs that use the runtime. They are linked and measured, never run.
//!
//! The panic handler calls a function that does not exist, so a program links only if no panic is reachable from it.
//! Every input comes from [`unknown`], so that holds for all inputs.
#![no_std]

use core::hint::black_box;
use core::mem::MaybeUninit;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
use sneq_runtime::cluster::{Clusterer, Kernel, Points, Settings};
use sneq_runtime::model::Model;
use sneq_runtime::monitor::{Hold, Learner, Monitor, Watcher};
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};

/// A value of which the compiler can assume nothing.
#[inline(always)]
pub fn unknown<T>() -> T {
    // SAFETY: this never runs. To the compiler, `black_box` may have written a value.
    unsafe { black_box(MaybeUninit::<T>::uninit().as_mut_ptr()).read() }
}

/// Keeps the code that computes `value`.
#[inline(always)]
pub fn keep<T>(value: T) {
    black_box(&value);
}

/// Ends a program.
pub fn halt() -> ! {
    loop {
        core::hint::spin_loop();
    }
}

/// Opens a model and finds the ten best answers to any query, under any filter.
#[inline(always)]
pub fn retrieve(scan: Scan) -> Option<()> {
    let model = Model::open(unknown()).ok()?;
    let mut retriever = Retriever::new(&model, scan, unknown()).ok()?;
    let hits = &mut [Hit::default(); 10];
    keep(retriever.top_k(unknown::<Query>(), unknown::<&Filter>(), hits));
    Some(())
}

/// Clusters any int8 points into any number of clusters.
#[inline(always)]
pub fn cluster(kernel: Kernel) -> Option<()> {
    let points = &mut Points::<i8>::new(unknown(), unknown());
    let mut clusterer = Clusterer::new(Settings::new(kernel, unknown()), points, unknown()).ok()?;
    keep(clusterer.run(points));
    keep(clusterer.labels());
    Some(())
}

/// Opens any monitor, and watches any samples with it.
pub fn watch() -> Option<()> {
    let monitor = Monitor::open(unknown()).ok()?;
    let mut watcher = Watcher::new(monitor, Hold::new(unknown()), unknown()).ok()?;
    keep(watcher.push(unknown()));
    Some(())
}

/// Learns a monitor or goes on from one, accepts an alarm, and writes the file.
pub fn learn() -> Option<()> {
    let learner = match unknown() {
        true => Learner::new(unknown(), unknown()),
        false => Learner::resume(unknown(), unknown()),
    };
    keep(learner.ok()?);
    let learner: &mut Learner = unknown();
    keep(learner.push(unknown()));
    keep(learner.finish_teaching());
    keep(learner.step());
    keep(learner.accept(unknown()));
    keep(learner.monitor());
    Some(())
}

#[cfg(not(feature = "allow-panics"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}

#[cfg(feature = "allow-panics")]
#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    keep(panic.location());
    halt()
}
