//! The key of each attribute column, from which a later file is read as the training file was.

use serde::{Deserialize, Serialize};

use crate::error::Result;

/// What one column of the attribute matrix holds. Each starts with the name of the table's column.
///
/// Saved encoders keep these as JSON, so that form must never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// A number, with the value that stands in for a blank.
    Number(String, f32),
    /// The number at this place in a list.
    Element(String, usize),
    /// 1 if the cell is or lists this word, in lower case.
    Tag(String, String),
}

impl Key {
    /// The key of a bare matrix's column.
    pub fn of_matrix(column: usize) -> Self {
        Key::Number(format!("[{column}]"), 0.0)
    }

    pub fn column(&self) -> &str {
        let (Key::Number(column, _) | Key::Element(column, _) | Key::Tag(column, _)) = self;
        column
    }

    pub fn stored(&self) -> String {
        serde_json::to_string(self).expect("a key is plain data")
    }

    pub fn from_stored(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|_| fault!(
            "the known attributes are described in a form that this version does not know"; "upgrade sneq"
        ))
    }
}
