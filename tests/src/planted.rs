//! A small graph with planted communities, and a shop with planted habits, written as a user's files.

use std::fmt::Write;
use std::path::Path;

/// The number of communities. Node n belongs to community n % `COMMUNITIES`.
pub const COMMUNITIES: u64 = 4;

/// A number that looks random, and depends only on `key`.
pub fn scrambled(key: u64) -> u64 {
    let mixed = (key + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32
}

/// Writes `edges.csv`, `tags.csv` and `labels.csv` for nodes `n0`, `n1` and so on. Nine edges in ten stay in
/// their community, and each node has two of its community's tags, `t0a` to `t0e` for the first.
pub fn write(folder: &Path, nodes: u64) {
    let mut files = ["source,target\n", "node,tags\n", "node,label\n"].map(str::to_owned);
    for node in 0..nodes {
        let community = node % COMMUNITIES;
        for draw in (0..4).map(|edge| scrambled(8 * node + edge)) {
            let any = draw / 10 % nodes;
            let other = if draw % 10 == 0 {
                any
            } else {
                any - any % COMMUNITIES + community
            };
            writeln!(files[0], "n{node},n{}", other % nodes).unwrap();
        }
        let [first, second] =
            [6, 7].map(|tag| char::from(b'a' + (scrambled(8 * node + tag) % 5) as u8));
        writeln!(files[1], "n{node},t{community}{first}|t{community}{second}").unwrap();
        writeln!(files[2], "n{node},c{community}").unwrap();
    }
    for (name, text) in ["edges.csv", "tags.csv", "labels.csv"]
        .into_iter()
        .zip(files)
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
}

/// The communities of the nodes in the CSV that `recommend` printed.
pub fn communities(recommendations: &str) -> Vec<u64> {
    let node = |line: &str| {
        line.split(',')
            .nth(2)?
            .strip_prefix('n')?
            .parse::<u64>()
            .ok()
    };
    recommendations
        .lines()
        .filter_map(node)
        .map(|node| node % COMMUNITIES)
        .collect()
}

/// What customers of the made-up shop buy in turn, starting anywhere.
pub const ROUTINE: [&str; 6] = ["shampoo", "conditioner", "comb", "razor", "foam", "balm"];

/// Writes `purchases.csv`, with its rows out of order. Each of 400 customers buys ten things, a day apart: mostly the
/// sequel of the one before, in a ring of [`ROUTINE`] and then `p6` to `p149`, and otherwise anything.
pub fn write_shop(folder: &Path) {
    const PRODUCTS: u64 = 150;
    let mut rows = Vec::new();
    for customer in 0..400 {
        let mut product = customer % PRODUCTS;
        for day in 0..10 {
            let name = ROUTINE
                .get(product as usize)
                .map_or(format!("p{product}"), |&name| name.to_owned());
            let draw = scrambled(10 * customer + day);
            rows.push((
                draw,
                format!(
                    "c{customer},{name},2025-03-{:02}\n",
                    1 + day + customer % 15
                ),
            ));
            product = if draw.is_multiple_of(3) {
                draw / 3
            } else {
                product + 1
            } % PRODUCTS;
        }
    }
    rows.sort_by_key(|row| scrambled(row.0));
    let rows = String::from_iter(rows.into_iter().map(|row| row.1));
    std::fs::write(
        folder.join("purchases.csv"),
        format!("customer,product,when\n{rows}"),
    )
    .unwrap();
}
