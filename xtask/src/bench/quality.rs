//! Quality at the default size, beside every peer and baseline on the same split.

use anyhow::Result;

use super::evaluation::{
    AUC, CLEORA, EMBEDDERS, Embedder, Evaluation, MICRO_F1, Metric, NDCG, RECALL, Scores,
};
use super::graphs::Graph;
use super::{Bench, page};

const BITS: u32 = 48;
const QUANTISERS: [&str; 2] = ["OPQ", "LSQ"];

/// What a method keeps in order to answer.
#[derive(Clone, Copy, PartialEq)]
enum Stores {
    Codes,
    Floats,
    Degrees,
    Edges,
    CodesAndEdges,
}

struct Entry {
    title: String,
    stores: Stores,
    is_ours: bool,
    scores: Scores,
}

impl Entry {
    fn new(title: impl Into<String>, stores: Stores, scores: Scores) -> Entry {
        let title = title.into();
        Entry {
            is_ours: title.starts_with("sneq"),
            title,
            stores,
            scores,
        }
    }
}

pub fn small_graphs(bench: &Bench) -> Result<String> {
    let column = |graph| {
        let mut entries = on_graph(bench, graph, &EMBEDDERS, &QUANTISERS)?;
        // node2vec sees no attributes, and no labels until it classifies.
        let rows = [
            ("sneq, from the edges alone", "attributes,labels"),
            ("sneq, from the edges and labels", "attributes"),
        ];
        for (place, (title, without)) in (1..).zip(rows) {
            let found =
                Evaluation::new(bench, graph, &format!("--no-baselines --without {without}"))?;
            entries.insert(
                place,
                Entry::new(title, Stores::Codes, found.ours.of("codes")?),
            );
        }
        Ok((graph, entries))
    };
    let columns: Result<Vec<_>> = Graph::SMALL.into_iter().map(column).collect();
    Ok(comparison(&columns?, &[AUC, NDCG, MICRO_F1]))
}

pub fn large_graph(bench: &Bench) -> Result<String> {
    let entries = on_graph(bench, Graph::Cdblp, &[CLEORA], &["OPQ"])?;
    Ok(comparison(&[(Graph::Cdblp, entries)], &[AUC, NDCG]))
}

/// Both models are tested on the same edges, each in its own direction.
pub fn directed(bench: &Bench) -> Result<String> {
    let column = |graph| {
        let directed = Evaluation::new(bench, graph, "--directed --runs 3")?.ours;
        let blind = Evaluation::new(bench, graph, "--split entries --runs 3 --no-baselines")?.ours;
        let entries = vec![
            Entry::new("sneq `--directed`", Stores::Codes, directed.of("codes")?),
            Entry::new("sneq, with no direction", Stores::Codes, blind.of("codes")?),
            Entry::new(
                "Popularity, by the edges that arrive",
                Stores::Degrees,
                directed.of("popularity")?,
            ),
            Entry::new(
                "Adamic–Adar, with no direction",
                Stores::Edges,
                directed.of("adamic-adar")?,
            ),
            Entry::new(
                "Personalised PageRank, with no direction",
                Stores::Edges,
                directed.of("pagerank")?,
            ),
        ];
        Ok((graph, entries))
    };
    let columns: Result<Vec<_>> = [Graph::WikiVote, Graph::CoraMl]
        .into_iter()
        .map(column)
        .collect();
    Ok(comparison(&columns?, &[AUC, NDCG, RECALL]))
}

pub fn ratings(bench: &Bench) -> Result<String> {
    let evaluation = Evaluation::new(bench, Graph::MovieLens, "--bipartite --items-only")?;
    let (ours, als) = (&evaluation.ours, evaluation.als(BITS)?);
    let entries = vec![
        Entry::new("sneq, by history", Stores::Codes, ours.of("codes")?),
        Entry::new("ALS, by history, then OPQ", Stores::Codes, als.of("OPQ")?),
        Entry::new("ALS, by history, then LSQ", Stores::Codes, als.of("LSQ")?),
        Entry::new(
            "sneq, before quantising",
            Stores::Floats,
            ours.of("floats")?,
        ),
        Entry::new("ALS, by history", Stores::Floats, als.of("history")?),
        Entry::new(
            "ALS, with a vector for each user",
            Stores::Floats,
            als.of("floats")?,
        ),
        Entry::new("Popularity", Stores::Degrees, ours.of("popularity")?),
        Entry::new("Personalised PageRank", Stores::Edges, ours.of("pagerank")?),
    ];
    Ok(comparison(&[(Graph::MovieLens, entries)], &[NDCG]))
}

/// Every method's entry, with the default model's first.
fn on_graph(
    bench: &Bench,
    graph: Graph,
    embedders: &[Embedder],
    quantisers: &[&str],
) -> Result<Vec<Entry>> {
    let evaluation = Evaluation::new(bench, graph, "--with-edges")?;
    let ours = [
        ("sneq", Stores::Codes, "codes"),
        ("Sign hash of sneq's floats", Stores::Codes, "sign-hash"),
        ("sneq, before quantising", Stores::Floats, "floats"),
        ("Adamic–Adar", Stores::Edges, "adamic-adar"),
        ("Personalised PageRank", Stores::Edges, "pagerank"),
        ("sneq `--with-edges`", Stores::CodesAndEdges, "codes+edges"),
    ];
    let mut entries = Vec::new();
    for (title, stores, method) in ours {
        entries.push(Entry::new(title, stores, evaluation.ours.of(method)?));
    }
    for &embedder in embedders {
        let results = evaluation.embedder(embedder, quantisers, BITS)?;
        for quantiser in quantisers {
            entries.push(Entry::new(
                format!("{}, then {quantiser}", embedder.1),
                Stores::Codes,
                results.of(quantiser)?,
            ));
        }
        entries.push(Entry::new(
            embedder.1,
            Stores::Floats,
            results.of("floats")?,
        ));
    }
    entries.sort_by_key(|entry| entry.stores as u8);
    Ok(entries)
}

/// A table with a column a graph, and below it every place where the default model is behind.
fn comparison(columns: &[(Graph, Vec<Entry>)], metrics: &[Metric]) -> String {
    let titles: Vec<_> = metrics.iter().map(|metric| metric.0).collect();
    let corner = titles.join(" / ");
    let header: Vec<_> = [&corner, "Stores"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0.title()))
        .collect();
    let row = |(index, entry): (usize, &Entry)| {
        let stores = match entry.stores {
            Stores::Codes => format!("{BITS} bits"),
            Stores::Floats => "floats".to_owned(),
            Stores::Degrees => "degrees".to_owned(),
            Stores::Edges => "edges".to_owned(),
            Stores::CodesAndEdges => format!("{BITS} bits, edges"),
        };
        let cells = columns
            .iter()
            .map(|column| column.1[index].scores.cell(metrics));
        page::row(&entry.title, [stores].into_iter().chain(cells))
    };
    let rows: Vec<_> = columns[0].1.iter().enumerate().map(row).collect();
    let [equal, larger] = [true, false].map(|is_equal| {
        let is_rival =
            |entry: &Entry| !entry.is_ours && (entry.stores == Stores::Codes) == is_equal;
        let losses = columns
            .iter()
            .flat_map(|(graph, entries)| losses(*graph, entries, metrics, is_rival));
        match losses.collect::<Vec<_>>().join("; ") {
            none if none.is_empty() => "none".to_owned(),
            losses => losses,
        }
    });
    format!(
        "{}\n- Ahead of the first row at the same size: {equal}.\n- Ahead of it with floats or edges: {larger}.",
        page::table(&header, &rows)
    )
}

/// For each metric, the rival that is furthest ahead of the first entry, if one is.
fn losses(
    graph: Graph,
    entries: &[Entry],
    metrics: &[Metric],
    is_rival: impl Fn(&Entry) -> bool,
) -> Vec<String> {
    let loss = |(name, metric): &Metric| {
        let ours = metric(&entries[0].scores)?;
        let rivals = entries.iter().filter(|entry| is_rival(entry));
        let leads = rivals.filter_map(|entry| Some((metric(&entry.scores)? - ours, &entry.title)));
        let (lead, rival) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (lead >= 0.05).then(|| format!("{rival} by {lead:.1} {name} on {}", graph.title()))
    };
    metrics.iter().filter_map(loss).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_loss_is_named_with_its_best_rival() {
        let entry = |title, stores, auc, ndcg| {
            let scores = Scores {
                auc: Some(auc),
                ndcg: Some(ndcg),
                ..Scores::default()
            };
            Entry::new(title, stores, scores)
        };
        let entries = vec![
            entry("sneq", Stores::Codes, 97.0, 30.0),
            entry("Near", Stores::Codes, 96.0, 31.0),
            entry("Far", Stores::Codes, 90.0, 32.5),
            entry("sneq, before quantising", Stores::Floats, 99.0, 40.0),
        ];
        let text = comparison(&[(Graph::Dblp, entries)], &[AUC, NDCG, MICRO_F1]);
        assert!(text.contains("| Far | 48 bits | 90.0 / 32.5 |"), "{text}");
        assert!(
            text.contains("same size: Far by 2.5 NDCG on DBLP.\n"),
            "{text}"
        );
        assert!(text.ends_with("floats or edges: none."), "{text}");
    }
}
