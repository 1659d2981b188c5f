//! Recommending from histories: quality against bytes, beside a neighbour table, peers in floats and published figures.

use anyhow::Result;
use sneq_chart::{Panel, figure};

use super::evaluation::{Evaluation, Metric, NDCG, RECALL, Scores};
use super::graphs::Graph;
use super::{Bench, page};

const BYTES_AN_ITEM: [usize; 3] = [6, 12, 24];
/// What a file may take beyond its bytes an item.
const ALLOWANCE: usize = 8 * 1024;
const METRICS: [Metric; 2] = [RECALL, NDCG];

/// A graph, its number of items, the flags that read it, and the length of the lists that its protocol judges.
const SETS: [(Graph, usize, &str, usize); 5] = [
    (Graph::Beauty, 12_101, "--lists --ordered", 10),
    (Graph::Toys, 11_924, "--lists --ordered", 10),
    (Graph::LastFm, 3_646, "--lists --ordered", 10),
    (Graph::Gowalla, 40_981, "--lists", 20),
    (Graph::MovieLens, 9_066, "--bipartite --items-only", 10),
];

/// The methods that are measured at each size, with the one to judge first.
const SIZED: [&str; 3] = [
    "sneq `--links auto`",
    "sneq, codes alone",
    "Neighbour table",
];
/// The others, and what they store for an item.
const UNSIZED: [[&str; 2]; 4] = [
    ["Popularity", "a count"],
    ["Item-kNN", "100 ids and floats"],
    ["`implicit`'s ALS", "up to 256, and as many a user"],
    ["EASE", "a float for every other item"],
];
/// As their authors report them.
#[rustfmt::skip]
const PUBLISHED: [[&str; 7]; 3] = [
    ["*SASRec, published*", "256, and a transformer", "6.05 / 3.18", "6.75 / 3.74", "6.88 / 3.90", "", ""],
    ["*S3-Rec, published*", "256, and a transformer", "6.47 / 3.27", "7.00 / 3.76", "7.43 / 4.27", "", ""],
    ["*LightGCN, published*", "256, and as many a user", "", "", "", "18.24 / 15.47", ""],
];

/// One set's figures.
struct Column {
    title: &'static str,
    /// For each of [`BYTES_AN_ITEM`], those of [`SIZED`].
    sized: Vec<[Scores; 3]>,
    /// Those of [`UNSIZED`]. EASE has none where its matrix is too large.
    others: [Option<Scores>; 4],
}

pub fn measure(bench: &Bench) -> Result<String> {
    let columns: Vec<Column> = SETS
        .into_iter()
        .map(|set| column(bench, set))
        .collect::<Result<_>>()?;
    let panels = Vec::from_iter(columns.iter().map(panel));
    let figure = bench.figure(
        "histories",
        "Recall against bytes an item",
        &figure(3, &panels),
    )?;
    Ok(format!(
        "{}\n{}\n\n{figure}",
        table(&columns),
        losses(&columns)
    ))
}

fn column(
    bench: &Bench,
    (graph, items, reading, k): (Graph, usize, &str, usize),
) -> Result<Column> {
    let (mut sized, mut others) = (Vec::new(), [None; 4]);
    for bytes in BYTES_AN_ITEM {
        let flags = format!("{reading} -k {k} --max-size {}", bytes * items + ALLOWANCE);
        let linked = Evaluation::new(bench, graph, &format!("{flags} --links auto"))?;
        let alone = Evaluation::new(bench, graph, &format!("{flags} --no-baselines"))?;
        let ours = &linked.ours;
        sized.push([
            ours.of("codes+links")?,
            alone.ours.of("codes")?,
            ours.of("table")?,
        ]);
        if bytes == BYTES_AN_ITEM[0] {
            let peers = linked.recommenders(k)?;
            others = [
                Some(ours.of("popularity")?),
                Some(ours.of("item-knn")?),
                Some(peers.of("als")?),
                peers.of("ease").ok(),
            ];
        }
    }
    Ok(Column {
        title: graph.title(),
        sized,
        others,
    })
}

fn table(columns: &[Column]) -> String {
    let header = ["Recall / NDCG", "Bytes an item"].into_iter();
    let header = Vec::from_iter(header.chain(columns.iter().map(|column| column.title)));
    let row = |title: &str, stores: String, scores: &dyn Fn(&Column) -> Option<Scores>| {
        let cell = |column| scores(column).map_or(String::new(), |scores| scores.cell(&METRICS));
        page::row(title, [stores].into_iter().chain(columns.iter().map(cell)))
    };
    let mut rows = Vec::new();
    for (size, bytes) in BYTES_AN_ITEM.iter().enumerate() {
        for (method, title) in SIZED.iter().enumerate() {
            rows.push(row(title, bytes.to_string(), &|column| {
                Some(column.sized[size][method])
            }));
        }
    }
    for (method, [title, stores]) in UNSIZED.into_iter().enumerate() {
        rows.push(row(title, stores.to_owned(), &|column| {
            column.others[method]
        }));
    }
    rows.extend(PUBLISHED.map(|cells| cells.map(String::from).into()));
    page::table(&header, &rows)
}

/// Every place where a method of the same size is ahead of the first.
fn losses(columns: &[Column]) -> String {
    let mut losses = Vec::new();
    for Column { title, sized, .. } in columns {
        for (bytes, [ours, rivals @ ..]) in BYTES_AN_ITEM.iter().zip(sized) {
            for (rival, scores) in ["codes alone", "the table"].iter().zip(rivals) {
                let lead = |(name, metric): &Metric| {
                    let lead = metric(scores)? - metric(ours)?;
                    (lead >= 0.05).then(|| format!("{lead:.1} {name}"))
                };
                let leads = Vec::from_iter(METRICS.iter().filter_map(lead)).join(" and ");
                losses.extend(
                    (!leads.is_empty())
                        .then(|| format!("{rival} by {leads} on {title} at {bytes} bytes")),
                );
            }
        }
    }
    let losses = if losses.is_empty() {
        "none".to_owned()
    } else {
        losses.join("; ")
    };
    format!("Ahead of `--links auto` at the same size: {losses}.")
}

fn panel(column: &Column) -> Panel<'static> {
    let line = |title: &str, scores: &dyn Fn(usize) -> Option<Scores>| {
        let point = |(size, &bytes): (usize, &usize)| Some((bytes as f64, scores(size)?.recall?));
        (
            title.replace('`', ""),
            BYTES_AN_ITEM
                .iter()
                .enumerate()
                .filter_map(point)
                .collect::<Vec<_>>(),
        )
    };
    let sized = (0..SIZED.len())
        .map(|method| line(SIZED[method], &|size| Some(column.sized[size][method])));
    let floats = [("ALS in floats", 2), ("EASE in floats", 3)]
        .map(|(title, method)| line(title, &|_| column.others[method]));
    let series = sized.chain(floats).filter(|series| !series.1.is_empty());
    Panel::Lines([column.title, "bytes an item", "recall"], series.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rival_of_the_same_size_that_leads_is_named() {
        let scores = |[recall, ndcg]: [f64; 2]| Scores {
            ndcg: Some(ndcg),
            recall: Some(recall),
            ..Scores::default()
        };
        let [ours, worse, mixed] = [[9.0, 6.0], [8.0, 5.0], [8.0, 6.5]].map(scores);
        let sized = vec![[ours, worse, worse], [ours, worse, mixed], [ours; 3]];
        let columns = [Column {
            title: "Toys",
            sized,
            others: [None; 4],
        }];
        assert!(losses(&columns).ends_with(": the table by 0.5 NDCG on Toys at 12 bytes."));
        assert!(table(&columns).contains("| Neighbour table | 12 | 8.0 / 6.5 |"));
    }
}
