//! Markdown tables, and their places in the docs.

use anyhow::{Context, Result};

/// A table whose first column is text and whose others are figures.
pub fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<&str>| format!("| {} |\n", cells.join(" | "));
    let rule = (0..header.len()).map(|column| if column == 0 { "---" } else { "--:" });
    let mut text = line(header.iter().map(AsRef::as_ref).collect()) + &line(rule.collect());
    for row in rows {
        text += &line(row.iter().map(String::as_str).collect());
    }
    text
}

/// A row of [`table`].
pub fn row(name: &str, figures: impl IntoIterator<Item = String>) -> Vec<String> {
    [name.to_owned()].into_iter().chain(figures).collect()
}

/// `page` with `body` between the two comments that mark `section`.
pub fn with_section(page: &str, section: &str, body: &str) -> Result<String> {
    let [begin, end] = ["begin", "end"].map(|side| format!("<!-- {side} {section} -->"));
    let missing = |mark| format!("the page lacks the line {mark}");
    let (before, rest) = page.split_once(&begin).with_context(|| missing(&begin))?;
    let (_, after) = rest.split_once(&end).with_context(|| missing(&end))?;
    Ok(format!(
        "{before}{begin}\n\n{}\n\n{end}{after}",
        body.trim_end()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_section_is_replaced() -> Result<()> {
        let page =
            "# T\n<!-- begin a -->\nold\n<!-- end a -->\n<!-- begin b -->\nkept\n<!-- end b -->\n";
        let body = table(&["", "x"], &[vec!["one".into(), "1".into()]]);
        let expected = page.replace("old", "\n|  | x |\n| --- | --: |\n| one | 1 |\n");
        assert_eq!(with_section(page, "a", &body)?, expected);
        assert!(with_section(page, "c", &body).is_err());
        Ok(())
    }
}
