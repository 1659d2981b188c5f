//! Counts the instructions and the RAM of top-10 queries on the loaded model, and of two plain scans.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::iter::Sum;
use core::ops::Mul;

use defmt::unwrap;
use sneq_qemu::{entry, meter};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Error, Filter, Hit, Query, Retriever, Scan};

/// Queries to average over, spread evenly over the nodes.
const QUERIES: u32 = 16;
const TOP: usize = 10;

#[entry]
fn main() -> ! {
    meter::start();
    // The model may follow a few bytes that were never loaded.
    let offset = sneq_qemu::loaded().iter().position(|&byte| byte != 0);
    let bytes = &sneq_qemu::loaded()[unwrap!(offset)..];
    let ((model, opening), opening_stack) =
        meter::stack_bytes(|| meter::instructions(|| Model::open(bytes)));
    let model = unwrap!(model);
    meter::report("open", opening, model.as_bytes().len() as u64);
    meter::report("open-ram", opening_stack as u64, 1);

    count_scan(&model, Scan::Fast, ["fast", "fast-ram"]);
    count_scan(&model, Scan::Small, ["small", "small-ram"]);
    count_plain_scan("int8", &model, |value| (value / 8) as i8, i32::from);
    count_plain_scan("float", &model, f32::from, |value| value);
    sneq_qemu::exit()
}

#[inline(never)]
fn count_scan(model: &Model<'_>, scan: Scan, [name, ram_name]: [&str; 2]) {
    let memory = &mut [0; 8192];
    let workspace = unwrap!(memory.get_mut(..scan.workspace_bytes(model)));
    let (mut instructions, mut stack) = (0, 0);
    for node in (0..QUERIES).map(|query| query * model.nodes() / QUERIES) {
        let hits = &mut [Hit::default(); TOP];
        let ((found, counted), used) =
            meter::stack_bytes(|| meter::instructions(|| top(model, scan, workspace, node, hits)));
        instructions += counted;
        stack = stack.max(used);
        for hit in unwrap!(found) {
            defmt::println!("hit {=u32} {=u32} {=i64}", node, hit.node, hit.score);
        }
    }
    meter::report(name, instructions, u64::from(QUERIES * model.nodes()));
    let ram = size_of::<Model>() + workspace.len() + size_of::<[Hit; TOP]>() + stack;
    meter::report(ram_name, ram as u64, 1);

    let needed = workspace.len();
    let short = Retriever::new(model, scan, &mut workspace[1..]).err();
    defmt::assert!(
        short == Some(Error::Workspace { needed }),
        "a byte less must be refused"
    );
}

fn top<'hits>(
    model: &Model<'_>,
    scan: Scan,
    workspace: &mut [u8],
    node: u32,
    hits: &'hits mut [Hit],
) -> Result<&'hits [Hit], Error> {
    Retriever::new(model, scan, workspace)?.top_k(Query::Node(node), &Filter::default(), hits)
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
