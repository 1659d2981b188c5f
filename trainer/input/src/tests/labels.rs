use super::{Case, graph, integers, vector};
use crate::SparseRows;

fn labelled(labels: impl AsRef<[u8]>) -> Case {
    graph("0,1\n1,2\n2,3\n").labels(labels)
}

#[test]
fn a_node_has_several_labels_or_none() {
    let saved = [
        "node,label\n0,a\n0,b\n1,b\n",
        "0,a|b\n1,b\n2,\n3,NaN\n",
        "0 a b\n1 b\n2\n3\n",
        "Knoten;Klasse\n0;['a', 'b']\n1;b\n",
        "node,a,b\n0,1,1\n1,0,1\n2,0,0\n",
        "label,age,node\na|b,1,0\nb,0,1\n",
        "{\"0\": [\"a\", \"b\"], \"1\": \"b\", \"2\": null}",
    ];
    for text in saved {
        labelled(text).has_labels(&["0: a b", "1: b"]);
    }
}

#[test]
fn labels_without_ids_go_by_row() {
    let saved = [
        vector(&[7, 5, 5, 7]),
        "7\n5\n5\n7\n".into(),
        "digit\n7.0\n5.0\n5.0\n7.0\n".into(),
        "[7, 5, 5, 7]".into(),
    ];
    for bytes in saved {
        let dataset = (labelled(bytes).has_labels(&["0: 7", "1: 5", "2: 5", "3: 7"])).read();
        assert_eq!(dataset.labels.unwrap().classes, ["5", "7"]);
    }
    let spaced = labelled("Rule Learning\nCase Based\nCase Based\nTheory\n").read();
    assert_eq!(spaced.labels.unwrap().classes[0], "Rule Learning");
    labelled(vector(&[0, -1, 1, -1])).has_labels(&["0: 0", "2: 1"]);
    labelled(vector(&[1, -1, 1, -1])).says("2 classes on 4 nodes");
    labelled(integers("(4, 2)", &[1, 1, 0, 1, 0, 0, 0, 0])).has_labels(&["0: 0 1", "1: 1"]);
    let named = graph("a,b\nb,c\n").labels("7\n5\n5\n");
    named.is_refused(&["no ids", "node,label"]);
    labelled("7\n5\n").is_refused(&["2 labels and no ids", "4 nodes"]);
}

#[test]
fn communities_are_one_a_line() {
    let found = labelled("0\t1\t2\n2\t3\n");
    found.has_labels(&["0: 0", "1: 0", "2: 0 1", "3: 1"]);
    found.says("one community a line");
    let told = labelled("0 1\n2 3\n").with(|files| files.communities = true);
    told.has_labels(&["0: 0", "1: 0", "2: 1", "3: 1"]);
    labelled("0 1 2\n1 1\n2 2\n3 1\n").has_labels(&["0: 1 2", "1: 1", "2: 2", "3: 1"]);
}

#[test]
fn ids_that_match_nothing_are_reported() {
    let extra = labelled("0,a\nx,b\n");
    extra.says("labels: 1 id matched nothing in the graph (left out): `x`");
    extra.has_labels(&["0: a"]).says("1 class on");
    extra.says("Read 4 nodes");
    labelled("1,a\n2,a\n3,b\n4,b\n").says("count from 1 and the graph's from 0");
    labelled("node,label\nx,a\ny,b\n").is_refused(&["none of its ids", "`x`"]);
}

#[test]
fn a_wide_table_needs_its_label_named() {
    let text = "id,days,mature,new_id\n4489,3,False,0\n6118,2,True,1\n";
    labelled(text).is_refused(&["`days`, `mature`", "--label-column"]);
    let named = labelled(text).with(|files| files.columns.label = Some("mature".into()));
    named
        .has_labels(&["0: False", "1: True"])
        .says("`mature`, by `new_id`");
}

#[test]
fn a_label_is_never_an_attribute_too() {
    let both = graph("0,1\n").features("id,age,class\n0,3,a\n1,4,b\n");
    both.with(|files| files.labels = files.features.clone())
        .has_attributes(&["0: age=3", "1: age=4"])
        .has_labels(&["0: a", "1: b"]);
}

#[test]
fn labels_of_a_bipartite_graph_are_the_items() {
    let dataset = graph("1,1\n1,2\n").bipartite().labels("1,a\n").read();
    let membership = dataset.labels.unwrap().membership;
    assert_eq!(Vec::from_iter(membership.entries()), [(1, 0, 1.0)]);
}
