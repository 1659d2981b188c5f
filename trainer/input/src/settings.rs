//! What a user can say about their tables, where it should not be found from the file.

use serde::{Deserialize, Serialize};

/// How tables are written. What is left `None` is found from each file.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// What separates cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<char>,
    /// The notation of numbers.
    pub decimal: Option<Decimal>,
    /// The encoding of text that has no byte-order mark. It is never guessed: `None` is UTF-8.
    pub encoding: Option<Encoding>,
}

/// What a file showed of how it is written, by which a later one that shows less is read alike.
///
/// Saved encoders keep this as JSON, so that form must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notation {
    pub(crate) decimal: Option<Decimal>,
    /// What svmlight calls the first column: 0 or 1.
    pub(crate) first_index: Option<u32>,
}

/// An encoding of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Encoding {
    /// The encoding that browsers know by this label, such as `latin1`, `windows-1251` or `shift_jis`.
    pub fn for_label(label: &str) -> Option<Self> {
        let known = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        // Python and Emacs write `latin-1`, which no browser does.
        (known(label).or_else(|| known(&label.replace(['-', '_'], "")))).map(Encoding)
    }
}

/// What a line of a graph's file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// One edge.
    #[default]
    Edges,
    /// A user, and then their items. The graph is bipartite.
    Lists,
    /// Items alone. The graph is bipartite, and a basket is a user who goes by the number of its line.
    Baskets,
}

/// The weight of an edge that is given more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repeats {
    /// The largest of its weights.
    #[default]
    Max,
    /// Their sum, which is a count where there are no weights.
    Sum,
}

impl Repeats {
    pub(crate) fn join(self, a: f32, b: f32) -> f32 {
        match self {
            Repeats::Max => a.max(b),
            Repeats::Sum => (a + b).min(f32::MAX),
        }
    }
}

/// The character before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Columns chosen by name, or by number from 1. What is left unset is found from each file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Columns {
    /// An edge's first node, or its user.
    pub source: Option<String>,
    /// An edge's second node, or its item.
    pub target: Option<String>,
    /// An edge's weight.
    pub weight: Option<String>,
    /// An edge's time, as a number or a date. It puts each source's edges in order.
    pub time: Option<String>,
    /// The node, in tables of attributes and labels.
    pub node: Option<String>,
    /// The label.
    pub label: Option<String>,
    /// The name to show for a node, in the table of attributes.
    pub display_name: Option<String>,
    /// The only attributes to read.
    pub only: Vec<String>,
    /// Attributes to leave out.
    pub ignored: Vec<String>,
    /// Attributes that are categories or tags, though they look like numbers or prose.
    pub categories: Vec<String>,
}
