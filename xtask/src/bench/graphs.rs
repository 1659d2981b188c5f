//! The public graphs that the benchmarks read.

#[derive(Clone, Copy, PartialEq)]
pub enum Graph {
    CoraMl,
    Citeseer,
    Dblp,
    Cdblp,
    WikiVote,
    MovieLens,
    Beauty,
    Toys,
    LastFm,
    Gowalla,
}

impl Graph {
    pub const SMALL: [Graph; 3] = [Graph::CoraMl, Graph::Citeseer, Graph::Dblp];

    pub fn title(self) -> &'static str {
        match self {
            Graph::CoraMl => "Cora_ML",
            Graph::Citeseer => "Citeseer",
            Graph::Dblp => "DBLP",
            Graph::Cdblp => "cDBLP",
            Graph::WikiVote => "wiki-Vote",
            Graph::MovieLens => "MovieLens",
            Graph::Beauty => "Beauty",
            Graph::Toys => "Toys",
            Graph::LastFm => "LastFM",
            Graph::Gowalla => "Gowalla",
        }
    }

    pub fn file(self) -> &'static str {
        match self {
            Graph::CoraMl => "graphs/cora_ml.npz",
            Graph::Citeseer => "graphs/citeseer.npz",
            Graph::Dblp => "graphs/dblp.npz",
            Graph::Cdblp => "graphs/com-dblp.tsv.gz",
            Graph::WikiVote => "formats/wiki-Vote.txt",
            Graph::MovieLens => "graphs/movielens/ratings.csv",
            Graph::Beauty => "lists/beauty.txt.gz",
            Graph::Toys => "lists/toys.txt.gz",
            Graph::LastFm => "lists/lastfm.txt.gz",
            Graph::Gowalla => "lists/gowalla-train.txt.gz",
        }
    }

    /// The test pairs, where a split was published.
    pub fn test_file(self) -> Option<&'static str> {
        (self == Graph::Gowalla).then_some("lists/gowalla-test.txt.gz")
    }
}
