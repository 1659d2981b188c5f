use super::{Case, attributes_of, graph, integers, labels_of, vector};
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
        assert_eq!(
            labels_of(&labelled(text).read()),
            ["0: a b", "1: b"],
            "{text}"
        );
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
        let dataset = labelled(bytes).read();
        assert_eq!(labels_of(&dataset), ["0: 7", "1: 5", "2: 5", "3: 7"]);
        assert_eq!(dataset.labels.unwrap().classes, ["5", "7"]);
    }
    assert_eq!(
        labels_of(&labelled("Rule Learning\nCase Based\nCase Based\nTheory\n").read())[0],
        "0: Rule Learning"
    );
    assert_eq!(
        labels_of(&labelled(vector(&[0, -1, 1, -1])).read()),
        ["0: 0", "2: 1"]
    );
    assert_eq!(
        labels_of(&labelled(vector(&[1, -1, 1, -1])).read()).len(),
        4
    );
    assert_eq!(
        labels_of(&labelled(integers("(4, 2)", &[1, 1, 0, 1, 0, 0, 0, 0])).read()),
        ["0: 0 1", "1: 1"]
    );
    graph("a,b\nb,c\n")
        .labels("7\n5\n5\n")
        .is_refused(&["no ids", "node,label"]);
    labelled("7\n5\n").is_refused(&["2 labels and no ids", "4 nodes"]);
}

#[test]
fn communities_are_one_a_line() {
    let found = labelled("0\t1\t2\n2\t3\n").says("one community a line");
    assert_eq!(labels_of(&found), ["0: 0", "1: 0", "2: 0 1", "3: 1"]);
    let told = labelled("0 1\n2 3\n")
        .with(|files| files.communities = true)
        .read();
    assert_eq!(labels_of(&told), ["0: 0", "1: 0", "2: 1", "3: 1"]);
    assert_eq!(
        labels_of(&labelled("0 1 2\n1 1\n2 2\n3 1\n").read()),
        ["0: 1 2", "1: 1", "2: 2", "3: 1"]
    );
}

#[test]
fn ids_that_match_nothing_are_reported() {
    let dataset =
        labelled("0,a\nx,b\n").says("labels: 1 id matched nothing in the graph (left out): `x`");
    assert_eq!(
        (dataset.node_count(), dataset.labels.unwrap().classes),
        (4, vec!["a".to_owned()])
    );
    labelled("1,a\n2,a\n3,b\n4,b\n").says("count from 1 and the graph's from 0");
    labelled("node,label\nx,a\ny,b\n").is_refused(&["none of its ids", "`x`"]);
}

#[test]
fn a_wide_table_needs_its_label_named() {
    let text = "id,days,mature,new_id\n4489,3,False,0\n6118,2,True,1\n";
    labelled(text).is_refused(&["`days`, `mature`", "--label-column"]);
    let named = labelled(text).with(|files| files.columns.label = Some("mature".into()));
    assert_eq!(
        labels_of(&named.says("`mature`, by `new_id`")),
        ["0: False", "1: True"]
    );
}

#[test]
fn a_label_is_never_an_attribute_too() {
    let both = graph("0,1\n").features("id,age,class\n0,3,a\n1,4,b\n");
    let dataset = both
        .with(|files| files.labels = files.features.clone())
        .read();
    assert_eq!(attributes_of(&dataset), ["0: age=3", "1: age=4"]);
    assert_eq!(labels_of(&dataset), ["0: a", "1: b"]);
}

#[test]
fn labels_of_a_bipartite_graph_are_the_items() {
    let dataset = graph("1,1\n1,2\n").bipartite().labels("1,a\n").read();
    assert_eq!(
        dataset
            .labels
            .unwrap()
            .membership
            .entries()
            .collect::<Vec<_>>(),
        [(1, 0, 1.0)]
    );
}
