//! Files that are no plain edge lists, and sneq's own output.

use itertools::Itertools;
use proptest::prelude::*;

use super::{graph, zip};
use crate::{DatasetBuilder, Encoding, Layout, csv_cell};

#[test]
fn a_format_that_is_not_read_is_named() {
    for (text, format) in [
        ("*Vertices 2\n1 \"a\"\n2 \"b\"\n*Edges\n1 2\n", "Pajek"),
        ("% by hand\n*network x\n*vertices 2\n", "Pajek"),
        (
            "\u{feff}<?xml version=\"1.0\"?>\n<graphml xmlns=\"x\">\n",
            "GraphML",
        ),
        ("<?xml version=\"1.0\"?>\n<gexf>\n", "GEXF"),
        (
            "% Iris\n\n@RELATION iris\n@attribute a real\n@data\n1,2\n",
            "ARFF",
        ),
        ("graph [\n  node [\n    id 0\n", "GML"),
        ("Creator \"me\"\ngraph\n[\n", "GML"),
        ("digraph G {\n a -> b;\n}\n", "DOT"),
        ("c comment\np edge 2 1\ne 1 2\n", "DIMACS"),
        ("ARROW1\0\0", "Feather"),
    ] {
        graph(text).is_refused(&[format, "does not read", "as CSV"]);
        graph("1,2\n")
            .features(text)
            .is_refused(&["features", format]);
    }
    graph(zip(&[("xl/workbook.xml", vec![])])).is_refused(&[".xlsx", "as CSV"]);
    graph("graph tree\ntree creator\n").has_edges("graph-tree tree-creator");
}

#[test]
fn lines_of_any_length_are_refused_with_their_flags() {
    for text in [
        "tea,milk,sugar\ntea,milk\nbeer,crisps,nuts,lemons\nbeer\nmilk,sugar\n",
        "1 2 3 4\n2 3\n3 4\n4\n",
        "a b\nb c\nc\nd\n",
        "Item 1,Item 2,Item 3\ntea,milk,sugar\ntea,milk,\nbeer,,\n",
        "user,items\nu1,tea,milk\nu2,tea\nu3,beer,milk,tea\n",
    ] {
        graph(text)
            .bipartite()
            .is_refused(&["--baskets", "--lists"]);
    }
    graph("1 2 3\n2 3\n3 1 2\n").says("--lists");
}

#[test]
fn a_wide_table_is_refused_with_how_to_reshape_it() {
    for text in [
        "user,tea,milk,beer\nu1,5,4,\nu2,,5,1\n",
        "who,tea,milk\nann,5,4\nbob,,5\n",
        "userId,10,20,30\n1,5,4,3\n2,1,5,1\n3,1,5,1\n",
        "user,movie1,movie2\nu1,5,4\nu2,3,5\n",
    ] {
        graph(text)
            .bipartite()
            .is_refused(&["a column for each item", "reshape"]);
    }
    graph("user,item,rating\n1,7,4\n2,8,5\n").has_edges("1-7:4 2-8:5");
}

#[test]
fn items_in_one_cell_are_not_one_item() {
    for text in [
        "user,item\nu1,tea milk\nu2,milk beer tea\nu3,beer\n",
        "user,item\nu1,tea|milk\nu1,milk|beer|tea\nu1,beer\n",
        "u1\ttea,milk\nu2\tmilk,beer,tea\nu3\tbeer\n",
        "user,item\nu1,\"['tea', 'milk']\"\nu2,\"['milk', 'beer', 'tea']\"\nu3,['beer']\n",
    ] {
        let cells = graph(text).bipartite();
        match text.contains("u3") {
            true => cells.is_refused(&["look like lists", "--lists"]),
            false => drop(cells.says("look like lists, such as `tea|milk`; pass --lists")),
        }
        cells
            .with(|files| files.layout = Layout::Lists)
            .has_edges(match text.contains("u3") {
                true => "u1-tea u1-milk u2-tea u2-milk u2-beer u3-beer",
                false => "u1-tea u1-milk u1-beer",
            });
        cells
            .with(|files| files.columns.target = Some("2".into()))
            .says("and 3 edges");
    }
    let names = "user,item\nu1,green tea\nu1,black tea\nu2,green apple\nu2,black apple\n";
    graph(names).bipartite().says("4 items");
}

#[test]
fn a_tuple_is_one_id() {
    for text in [
        "(0, 0) (0, 1) {}\n(0, 1) ((1, 1), 2) {}\n",
        "(0, 0) (0, 1)\n(0, 1) ((1, 1), 2)\n",
        "(0, 0) (0, 1) 2.5\n(0, 1) ((1, 1), 2) 1\n",
        "(0, 0),(0, 1)\n(0, 1),((1, 1), 2)\n",
    ] {
        graph(text).has_names(&["(0, 0)", "(0, 1)", "((1, 1), 2)"]);
    }
    graph("P(0, 0) P(0, 1)\nP(0, 1) P(1, 1)\n").says("cut inside their brackets");
}

#[test]
fn large_weights_are_kept_or_noted() {
    graph("1 2 100000000\n2 3 250000000\n")
        .has_edges("1-2 2-3")
        .says("took column 3 for times");
    let named = graph("a,b,weight\n1,2,100000000\n2,3,250000000\n");
    named.has_edges("1-2:100000000 2-3:250000000");
}

#[test]
fn ids_that_only_look_alike_get_a_note() {
    for twin in ["cafe\u{301}", "café\u{200b}"] {
        let dataset =
            graph(format!("café,tea\n{twin},tea\n")).says("are two nodes: they look alike");
        assert_eq!(dataset.node_count(), 3);
    }
    graph("ann,tea\nann.,tea\n").says("`ann` and `ann.` are two nodes");
    let apart = graph("café,tea\n").features("id,x\ncafe\u{301},1\ntea,2\n");
    apart.says("may be the graph's `café`");
}

#[test]
fn another_encoding_is_named_and_never_guessed() {
    let latin = graph(b"Caf\xe9,tea\ntea,Th\xe9\n");
    latin.is_refused(&["line 1", "UTF-8", "--encoding latin1"]);
    let told = |case: &super::Case, label| {
        case.with(|files| files.table.encoding = Encoding::for_label(label))
    };
    told(&latin, "latin1").has_names(&["Café", "tea", "Thé"]);
    told(&latin, "shift_jis").is_refused(&["line 1", "Shift_JIS"]);
    told(&graph("\u{feff}Café,tea\n"), "latin1").has_names(&["Café", "tea"]);
}

#[test]
fn only_what_a_spreadsheet_would_run_is_guarded() {
    for cell in ["=1+1", "=A1", "@SUM(A1)", "+1+1", "-a b", "-", "'=1"] {
        assert_eq!(csv_cell(cell), format!("'{cell}"));
    }
    for cell in ["-3", "+2.5e-3", "+tea", "@alice", "a=b", "'tis", "'@alice"] {
        assert_eq!(csv_cell(cell), cell);
    }
}

#[test]
fn recommendations_are_read_back_as_pairs() {
    graph("query,rank,node,score\na,1,b,7\na,2,c,5\n").has_edges("a-b:7 a-c:5");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_is_read_back_whole(
        ids in prop::collection::vec(r#"([#%=+@'"(\[{1a-]|//|```)([ ,;|\t\n:]?[1a)\]}"'=]){0,2}"#, 2..8),
    ) {
        let mut builder = DatasetBuilder::bipartite();
        let mut text = "source,target\n".to_owned();
        for (source, target) in ids.iter().tuple_windows() {
            text += &format!("{},{}\n", csv_cell(source), csv_cell(target));
            builder.edge(source, target).unwrap();
        }
        let (read, built) = (graph(text).bipartite().read(), builder.build().unwrap());
        prop_assert_eq!((read.names, read.adjacency), (built.names, built.adjacency));
    }
}

#[test]
fn only_a_tuple_joins_cells() {
    for mark in [",", " ", ", "] {
        let tokens = "the,cat,5\n(,the,3\n(,),12\ncat,),2\n".replace(',', mark);
        graph(tokens).has_names(&["the", "cat", "(", ")"]);
    }
    graph("(1, 2)\n(2, 3)\n").is_refused(&["in brackets"]);
}

#[test]
fn lists_of_one_length_get_a_note() {
    let nearest = |node: u32| {
        format!(
            "{node} {} {} {}",
            (node + 1) % 12,
            (node + 2) % 12,
            (node + 5) % 12
        )
    };
    graph(super::rows(0..12, nearest)).says("a list of neighbours");
}

#[test]
fn a_sum_takes_off_what_was_returned() {
    let log = "user,item,quantity\nann,tea,3\nann,jam,2\nann,tea,-3\nann,jam,-0.5\nbob,tea,1\n";
    let summed = graph(log).bipartite().with(|files| {
        (files.repeats, files.ordered) = (crate::Repeats::Sum, true);
    });
    summed.has_edges("ann-jam:1.5 bob-tea");
    let dataset = summed.says("dropped 1 edge with");
    assert_eq!(dataset.histories.unwrap().targets(0), [3]);
}
