//! The flags that say how tables are written and which of their columns to read.

use std::path::{Path, PathBuf};

use sneq_input::{Columns, Decimal, Encoding, TableOptions};

use crate::cluster::PointFiles;
use crate::query::ListFile;

pub(super) const HEADING: &str = "Reading tables";

#[derive(clap::Args, Clone)]
pub(crate) struct TableArgs {
    /// The first row names the columns [default: found from the file]
    #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
    header: bool,
    /// The first row is data
    #[arg(long, help_heading = HEADING)]
    no_header: bool,
    /// What separates cells: one character, `tab` or `space` [default: found from the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = HEADING)]
    delimiter: Option<char>,
    /// The mark before a number's fraction: `point` or `comma` [default: found from the file]
    #[arg(long, value_name = "MARK", value_parser = decimal, help_heading = HEADING)]
    decimal: Option<Decimal>,
    /// The encoding of every text file that has no byte-order mark, such as `latin1` [default: UTF-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding, help_heading = HEADING)]
    encoding: Option<Encoding>,
}

fn encoding(label: &str) -> Result<Encoding, &'static str> {
    Encoding::for_label(label)
        .ok_or("give a label such as `latin1`, `windows-1251`, `shift_jis`, `gbk` or `utf-16le`")
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => (text
            .parse()
            .ok()
            .filter(|mark| !matches!(mark, '"' | '\n' | '\r')))
        .ok_or("give one character other than a quote, `tab` or `space`"),
    }
}

fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("give `point` or `comma`"),
    }
}

impl TableArgs {
    pub fn options(&self) -> TableOptions {
        let mut options = TableOptions::default();
        options.header = (self.header || self.no_header).then_some(self.header);
        options.delimiter = self.delimiter;
        options.decimal = self.decimal;
        options.encoding = self.encoding;
        options
    }
}

#[derive(clap::Args, Clone)]
pub(crate) struct PairColumnArgs {
    /// The column of each pair's first node, or user; any column may be given by name or by number from 1
    #[arg(long, value_name = "COLUMN", visible_alias = "user-column", help_heading = HEADING)]
    source_column: Option<String>,
    /// The column of each pair's second node, or item
    #[arg(long, value_name = "COLUMN", visible_alias = "item-column", help_heading = HEADING)]
    target_column: Option<String>,
}

impl PairColumnArgs {
    pub fn columns(&self) -> Columns {
        let mut columns = Columns::default();
        columns.source = self.source_column.clone();
        columns.target = self.target_column.clone();
        columns
    }
}

// The flags of commands that read lists of nodes or of pairs.
#[derive(clap::Args, Clone)]
pub(crate) struct ListArgs {
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    pairs: PairColumnArgs,
    /// In a file of pairs, a line is a node and then all that it is paired with
    #[arg(long, conflicts_with_all = ["source_column", "target_column"], help_heading = HEADING)]
    lists: bool,
    /// The column to read, where a list of nodes is a table
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    node_column: Option<String>,
}

impl ListArgs {
    pub fn file(&self, path: PathBuf) -> ListFile {
        ListFile {
            path,
            table: self.table.options(),
            columns: self.columns(),
            has_lists: self.lists,
        }
    }

    pub fn vectors(&self, path: PathBuf) -> PointFiles {
        let mut files = PointFiles::new(path);
        (files.table, files.columns.node) = (self.table.options(), self.node_column.clone());
        files
    }

    fn columns(&self) -> Columns {
        let mut columns = self.pairs.columns();
        columns.node = self.node_column.clone();
        columns
    }
}

// The flags of commands that read points.
#[derive(clap::Args, Clone)]
pub(crate) struct PointArgs {
    #[command(flatten)]
    table: TableArgs,
    /// The columns that are the points' values, by name or by number from 1 [default: those of numbers]
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    ignore_columns: Vec<String>,
    /// The column or array of true classes, which is never clustered on
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label_column: Option<String>,
    /// The column that names each point, in a table of true classes
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    node_column: Option<String>,
}

impl PointArgs {
    pub fn files(&self, path: &Path) -> PointFiles {
        let mut files = PointFiles::new(path);
        files.table = self.table.options();
        files.columns.only = self.columns.clone();
        files.columns.ignored = self.ignore_columns.clone();
        files.columns.label = self.label_column.clone();
        files.columns.node = self.node_column.clone();
        files
    }
}
