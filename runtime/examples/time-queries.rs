//! Times top-k queries on a model, with and without cells, and prints `name value` lines.
//!
//! `cargo run --release -p sneq-runtime --example time-queries -- MODEL [PERCENT...]`

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Cells, Filter, Hit, Query, Retriever, Scan};

const QUERIES: u64 = 1000;
/// Rounds go on for this long, so that a slow spell of the machine cannot cover them all.
const DURATION: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let file = std::fs::read(arguments.next().ok_or("name a model file")?)?;
    let model = Model::open(&file)?;
    let mut workspace = vec![0; Scan::Fast.workspace_bytes(&model)];
    let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace)?;
    let all = Filter::default();
    let queries: Vec<_> = (0..QUERIES)
        .map(|query| Query::Node((query * u64::from(model.nodes()) / QUERIES) as u32))
        .collect();

    for k in [10, 50] {
        let mut hits = vec![Hit::default(); k];
        let time = microseconds(&queries, |query| {
            retriever.top_k(query, &all, &mut hits).is_ok()
        });
        println!("top-{k} {time}");
    }

    let mut memory = vec![0; Cells::bytes(&model)];
    let start = Instant::now();
    let cells = Cells::new(&model, &mut memory)?;
    println!("cells-seconds {}", start.elapsed().as_secs_f64());
    println!("cells-bytes {}", Cells::bytes(&model));
    for percent in arguments {
        let nodes = (percent.parse::<f64>()? / 100.0 * model.candidates().len() as f64) as u32;
        let [exact, found] = &mut [[Hit::default(); 10]; 2];
        let (mut kept, mut wanted) = (0, 0);
        for &query in &queries {
            let exact = retriever.top_k(query, &all, exact)?;
            let found = retriever.approximate_top_k(&cells, nodes, query, &all, found)?;
            kept += found.iter().filter(|hit| exact.contains(hit)).count();
            wanted += exact.len();
        }
        let time = microseconds(&queries, |query| {
            (retriever.approximate_top_k(&cells, nodes, query, &all, found)).is_ok()
        });
        println!("top-10-at-{percent} {time}");
        println!("kept-at-{percent} {}", kept as f64 / wanted as f64);
    }
    Ok(())
}

/// The mean over the queries of each one's quickest round, which other work on the machine disturbs least.
fn microseconds(queries: &[Query<'_>], mut answer: impl FnMut(Query<'_>) -> bool) -> f64 {
    let mut quickest = vec![Duration::MAX; queries.len()];
    let begun = Instant::now();
    while begun.elapsed() < DURATION {
        for (quickest, &query) in quickest.iter_mut().zip(queries) {
            let start = Instant::now();
            assert!(black_box(answer(query)));
            *quickest = start.elapsed().min(*quickest);
        }
    }
    1e6 * quickest.iter().sum::<Duration>().as_secs_f64() / queries.len() as f64
}
