//! Counts the instructions and the RAM of top-10 queries on the loaded model, and of two plain scans.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::iter::Sum;
use core::ops::Mul;

use defmt::unwrap;
use sneq_qemu::{entry, meter, queries};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::Scan;

#[entry]
fn main() -> ! {
    meter::start();
    let bytes = queries::loaded_model();
    let ((model, opening), opening_stack) =
        meter::stack_bytes(|| meter::instructions(|| Model::open(bytes)));
    let model = unwrap!(model);
    meter::report("open", opening, model.as_bytes().len() as u64);
    meter::report("open-ram", opening_stack as u64, 1);

    let queries = queries::of_nodes(&model);
    queries::count::<1000>(&model, Scan::Fast, queries.clone(), ["fast", "fast-ram"]);
    queries::count::<1000>(&model, Scan::Small, queries, ["small", "small-ram"]);
    count_plain_scan("int8", &model, |value| (value / 8) as i8, i32::from);
    count_plain_scan("float", &model, f32::from, |value| value);
    sneq_qemu::exit()
}

/// The best inner product with vectors that are stored whole. Those of every node would not fit the M0's flash, and
/// the cost of a node does not depend on their number, so this scans a few.
#[inline(never)]
fn count_plain_scan<Value: Copy, Score: Mul<Output = Score> + Sum + PartialOrd>(
    name: &str,
    model: &Model<'_>,
    store: impl Fn(i16) -> Value,
    widen: impl Fn(Value) -> Score + Copy,
) {
    const NODES: usize = 64;
    const DIMS: usize = 32;
    let mut vectors = [[store(0); DIMS]; NODES];
    for (node, vector) in (0..).zip(&mut vectors) {
        let decoded = &mut [0; 512];
        unwrap!(model.decode(node, decoded));
        *vector = core::array::from_fn(|dim| store(decoded[dim]));
    }
    let (_, instructions) = meter::instructions(|| {
        let [query, ..] = black_box(&vectors);
        let scores = black_box(&vectors).iter().map(|vector| {
            let products = query.iter().zip(vector).map(|(&a, &b)| widen(a) * widen(b));
            products.sum::<Score>()
        });
        scores.reduce(|best, score| if score > best { score } else { best })
    });
    meter::report(name, instructions, NODES as u64);
}
