//! Drawing batches on other threads while the current one trains.

use std::ops::Range;
use std::sync::mpsc::sync_channel;
use std::time::Instant;

use anyhow::Result;

use super::ops::Engine;

/// More would only hold more batches in memory.
const MOST_SAMPLERS: usize = 12;

/// Calls `train` on the batch of each step, in order. `draw` must depend on nothing but the step.
pub(super) fn each_batch<B: Send>(
    engine: &Engine,
    steps: Range<usize>,
    draw: impl Fn(usize) -> B + Sync,
    train: impl FnMut(usize, B) -> Result<()>,
) -> Result<()> {
    let start = Instant::now();
    overlapped(steps, draw, train)?;
    engine.device.synchronize()?;
    engine.stepping.update(|spent| spent + start.elapsed());
    Ok(())
}

fn overlapped<B: Send>(
    steps: Range<usize>,
    draw: impl Fn(usize) -> B + Sync,
    mut train: impl FnMut(usize, B) -> Result<()>,
) -> Result<()> {
    let samplers = (rayon::current_num_threads() - 1).min(MOST_SAMPLERS);
    if samplers == 0 {
        return steps
            .into_iter()
            .try_for_each(|step| train(step, draw(step)));
    }
    std::thread::scope(|scope| {
        let start = |first: usize| {
            let (sender, queue) = sync_channel(0);
            let (mut steps, draw) = (steps.clone().skip(first).step_by(samplers), &draw);
            // A failed send means that training has stopped.
            scope.spawn(move || steps.all(|step| sender.send(draw(step)).is_ok()));
            queue
        };
        let queues: Vec<_> = (0..samplers).map(start).collect();
        steps
            .clone()
            .zip(queues.iter().cycle())
            .try_for_each(|(step, queue)| train(step, queue.recv()?))
    })
}
