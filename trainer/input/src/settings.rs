//! What a user can say about their tables, where it should not be found from the file.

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
}

/// The character before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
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
