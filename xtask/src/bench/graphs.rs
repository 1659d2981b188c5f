//! The public graphs that the benchmarks read.

#[derive(Clone, Copy, PartialEq)]
pub enum Graph {
    CoraMl,
    Citeseer,
    Dblp,
    Cdblp,
    MovieLens,
}

impl Graph {
    pub const SMALL: [Graph; 3] = [Graph::CoraMl, Graph::Citeseer, Graph::Dblp];

    pub fn title(self) -> &'static str {
        match self {
            Graph::CoraMl => "Cora_ML",
            Graph::Citeseer => "Citeseer",
            Graph::Dblp => "DBLP",
            Graph::Cdblp => "cDBLP",
            Graph::MovieLens => "MovieLens",
        }
    }

    pub fn file(self) -> &'static str {
        match self {
            Graph::CoraMl => "graphs/cora_ml.npz",
            Graph::Citeseer => "graphs/citeseer.npz",
            Graph::Dblp => "graphs/dblp.npz",
            Graph::Cdblp => "graphs/com-dblp.tsv.gz",
            Graph::MovieLens => "graphs/movielens/ratings.csv",
        }
    }
}
