use super::{assert_refused, file};
use crate::{Result, read_nodes, read_pairs};

fn knows(name: &str) -> bool {
    let mut known = "gimp/git/node/New York/Doe, J/#rust/7/8".split('/');
    known.any(|known| known == name)
}

fn nodes(text: &str) -> Vec<String> {
    let (options, columns, mut notes) = Default::default();
    let listed = read_nodes(&file(text), options, &columns, &knows, &mut notes).unwrap();
    Vec::from_iter((listed.iter()).map(|node| format!("{}:{}", node.line, node.name)))
}

fn pairs(text: &str) -> Result<Vec<String>> {
    let (options, columns, mut notes) = Default::default();
    let listed = read_pairs(&file(text), options, &columns, &knows, &mut notes)?;
    let shown =
        (listed.iter()).map(|pair| format!("{}:{}>{}", pair.line, pair.source, pair.target));
    Ok(shown.collect())
}

#[test]
fn a_line_is_one_node() {
    let untidy = nodes("New York\r\n\r\nDoe, J\r\n# no\r\n#rust\r\n\"git\"");
    assert_eq!(untidy, ["1:New York", "3:Doe, J", "5:#rust", "6:git"]);
    assert_eq!(nodes("git\ngit\n"), ["1:git", "2:git"]);
    assert_eq!(nodes("New Yrok\n"), ["1:New Yrok"]);
    assert_eq!(nodes(""), [""; 0]);
}

#[test]
fn the_model_settles_a_header() {
    assert_eq!(nodes("id\ngit\n"), ["2:git"]);
    assert_eq!(nodes("node\ngit\n"), ["1:node", "2:git"]);
    assert_eq!(nodes("gimpp\ngit\n"), ["1:gimpp", "2:git"]);
    assert_eq!(nodes("movieId,title\n7,Up\n8,Heat\n"), ["2:7", "3:8"]);
    assert_eq!(pairs("gimp,git\n7,8\n").unwrap(), ["1:gimp>git", "2:7>8"]);
    assert_eq!(pairs("source,target\ngit,gimp\n").unwrap(), ["2:git>gimp"]);
}

#[test]
fn pairs_keep_their_order_repeats_and_unknown_names() {
    assert_eq!(
        pairs("8 7 0\n7 7 1\n8 7 1\n9 7 1\n").unwrap(),
        ["1:8>7", "2:7>7", "3:8>7", "4:9>7"]
    );
    assert_eq!(pairs("source,target\n").unwrap(), [""; 0]);
    assert_refused(pairs("7,8\n7\n"), &["line 2", "no id"]);
    assert_refused(pairs("\"7,8\n"), &["line 1", "quote"]);
}

#[test]
fn lists_are_not_cut_down_to_pairs() {
    assert_refused(pairs("7 8 git gimp\n8 7\n"), &["lists", "--lists"]);
    assert_refused(pairs("7,8,git\ngit\n8\n7,8\n"), &["--lists"]);
}
