//! Writing a cell of CSV that a spreadsheet leaves alone and the readers give back whole.

use std::borrow::Cow;

/// `text` as a cell of CSV: after a `'` if a spreadsheet would run it, and in quotes if it could be read as anything
/// but one cell.
///
/// ```
/// let cells = ["=1+1", "-3", "@alice", "# tag", "a,b"].map(sneq_input::csv_cell);
/// assert_eq!(cells, ["'=1+1", "-3", "@alice", "\"# tag\"", "\"a,b\""]);
/// ```
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let guard = if is_formula(text) { "'" } else { "" };
    let opens_comment_or_list =
        text.starts_with(['#', '%', '`', '[', '{', '(']) || text.starts_with("//");
    match (
        opens_comment_or_list || text.contains([',', '"', '\n', '\r']),
        guard,
    ) {
        (true, _) => format!("\"{guard}{}\"", text.replace('"', "\"\"")).into(),
        (false, "") => text.into(),
        (false, _) => format!("{guard}{text}").into(),
    }
}

/// `cell` without the `'` that [`csv_cell`] puts before a formula.
pub fn unguarded(cell: &str) -> &str {
    (cell.strip_prefix('\'').filter(|rest| is_formula(rest))).unwrap_or(cell)
}

/// Text that has a guard of its own counts too, so that it keeps that one.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches(['\'', ' ', '\t', '\r', '\n']);
    let Some(rest) = text.strip_prefix(['+', '-', '@']) else {
        return text.starts_with('=');
    };
    let is_word = !rest.is_empty() && rest.chars().all(|c| c.is_alphanumeric() || c == '_');
    !is_word && text.parse::<f64>().is_err()
}
