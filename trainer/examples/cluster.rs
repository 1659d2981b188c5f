//! Clusters a file of points, or a model's nodes, and prints each one's cluster.
//!
//! ```sh
//! cargo run --release --example cluster -- windows.csv 4
//! ```

use sneq::Progress;
use sneq::cluster::{ClusterOptions, PointFiles, cluster};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, clusters] = &arguments[..] else {
        anyhow::bail!("usage: cluster POINTS CLUSTERS");
    };
    let (points, _) = PointFiles::new(path).read(Progress::SILENT)?;
    let options = ClusterOptions::new(clusters.parse()?);
    let found = cluster(&points, &options, Progress::SILENT)?;
    eprintln!("{} kernel, {} bytes of RAM", found.kernel, found.ram_bytes);
    if let Some(doubt) = found.doubt() {
        eprintln!("{doubt}");
    }
    println!("{:?}", found.labels());
    Ok(())
}
