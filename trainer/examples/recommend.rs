//! Trains on an edge list, and prints the five nodes that go best with one of them.
//!
//! ```sh
//! cargo run --release --example recommend -- sneq-demo/edges.csv gimp
//! ```

use sneq::{GraphFiles, ModelFile, Settings};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [edges, node] = &arguments[..] else {
        anyhow::bail!("usage: recommend EDGES NODE");
    };
    let (dataset, summary) = GraphFiles::new(edges).read()?;
    eprintln!("{summary}");

    let model = ModelFile::from_bytes(sneq::train(&dataset, &Settings::default())?)?;
    for found in model.recommend_for(node, 5)? {
        println!("{:>8}  {}", found.score, found.name);
    }
    Ok(())
}
