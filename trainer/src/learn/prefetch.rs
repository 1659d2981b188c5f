//! Drawing batches on other threads while the current one trains.

use std::ops::Range;
use std::sync::mpsc::sync_channel;

/// More would only hold more batches in memory.
const MOST_SAMPLERS: usize = 12;

/// Lends `train` the batch of each step, in order; it may stop early. `draw` must depend on nothing but the step.
pub(super) fn with_batches<B: Send, R>(
    steps: Range<usize>,
    draw: impl Fn(usize) -> B + Sync,
    train: impl FnOnce(&mut dyn Iterator<Item = B>) -> R,
) -> R {
    let samplers = (rayon::current_num_threads() - 1).min(MOST_SAMPLERS);
    if samplers == 0 {
        return train(&mut steps.map(draw));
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
        train(&mut queues.iter().cycle().map_while(|queue| queue.recv().ok()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_come_in_order_on_any_number_of_threads_and_may_be_left_unused() {
        for threads in [1, 2, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(|| {
                let first = |count| {
                    let take = |batches: &mut dyn Iterator<Item = _>| {
                        batches.take(count).collect::<Vec<_>>()
                    };
                    with_batches(3..10, |step| 2 * step, take)
                };
                assert_eq!(first(99), [6, 8, 10, 12, 14, 16, 18]);
                assert_eq!(first(2), [6, 8]);
            });
        }
    }
}
