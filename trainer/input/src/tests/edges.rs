use crate::SparseRows;
use proptest::prelude::*;

use super::{edges_of, graph, gzip, zip};
use crate::{DatasetBuilder, Decimal};

#[test]
fn every_way_to_save_an_edge_list_gives_one_graph() {
    let saved = [
        "1,2\n2,3\n3,10\n",
        "1\t2\n2\t3\n3\t10",
        "1;2\r\n2;3\r\n3;10\r\n",
        "1|2\r2|3\r3|10\r",
        "1::2\n2::3\n3::10\n",
        "  1   2\n2 \t3\n3 10  \n",
        "1\t\t2\n2\t\t3\n3\t\t10\n",
        "1, 2\n2, \"3\"\n\"3\" , 10\n",
        "\u{feff}source,target\n1,2\n2,3\n3,10\n",
        "\u{feff}1,2\n2,3\n3,10\n",
        "Kunde;Produkt\n1;2\n2;3\n3;10\n",
        "V1,V2\n1,2\n2,3\n3,10\n",
        "\"From Node\",\"To Node\"\n\"1\",\"2\"\n\"2\",\"3\"\n\"3\",\"10\"\n",
        "# a \"comment\n% another\n1 2 # inline\n\n   \n2 3\n// third\n3 10\n",
        "#source,target\n1,2\n2,3\n3,10\n",
        "Citations\n1 2\n2 3\n3 10\n",
        "Citations of the year 2024\n1 2\n2 3\n3 10\n",
        "Citations 2024\nsrc dst\n1 2\n2 3\n3 10\n",
        "My graph, second try\n\nsource,target\n1,2\n2,3\n3,10\n",
        "Report,,\nExported,2024-01-31,\n,,\nsource,target,\n1,2,\n,,\n2,3,\n3,10,\n",
        "sep=;\nsource;target\n1;2\n2;3\n3;10\n",
        "source,target\n1,2\n2,3\nsource,target\n3,10\n",
        "source,target\n1,2\n2,3\n3,10\nTotal,\n",
        ",source,target\n0,1,2\n1,2,3\n2,3,10\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,10\n",
        "\"from\" \"to\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 3 10\n",
        "Id,Type,Source,Target\n7,Directed,1,2\n8,Directed,2,3\n9,Directed,3,10\n",
        "1E+00,2\n2E+00,3\n3.0E+00,10\n",
        "1.0,2\n2.0,3\n3.0,10\n",
        "1.000000e+00 2.000000e+00\n2.000000e+00 3.000000e+00\n3.000000e+00 1.000000e+01\n",
        "1 2 {}\n2 3 {}\n3 10 {}\n",
        "[[1, 2], [2, 3], [3, 10]]",
        "{\"1\": [2], \"3\": [2, 10]}",
        "{\"1\": {\"2\": {}}, \"3\": {\"2\": {\"weight\": 1}, \"10\": 1}}",
        "{\"directed\": false, \"nodes\": [{\"id\": 1}], \"edges\": [[1, 2], [2, 3], [3, 10]]}",
        "source,target\n1,2\n2,3\n3,10\nGrand Total,\n",
        "[{\"source\": 1, \"target\": 2}, {\"target\": 3, \"source\": 2}, {\"source\": 3, \"target\": 10}]",
        "{\"source\": 1, \"target\": 2}\n{\"source\": 2, \"target\": 3}\n{\"source\": 3, \"target\": 10}\n",
    ];
    for text in saved {
        assert_eq!(edges_of(&graph(text).read()), "1-2 2-3 3-10", "{text}");
    }
}

#[test]
fn the_row_numbers_of_r_are_no_nodes() {
    let rows: String = (1..20)
        .map(|row| format!("\"{row}\" 50 {}\n", 50 + row))
        .collect();
    assert_eq!(
        graph(format!("\"V1\" \"V2\"\n{rows}")).read().names[..2],
        ["50", "51"]
    );
}

#[test]
fn packed_and_utf_16_files_read_as_plain_ones() {
    let text = "a,b\nb,c\n";
    let utf_16 = "\u{feff}a,b\r\nb,c\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let joined = [gzip("a,b\n"), gzip("b,c\n")].concat();
    for bytes in [gzip(text), joined, utf_16] {
        assert_eq!(edges_of(&graph(bytes).read()), "a-b b-c");
    }
}

#[test]
fn ids_are_distinct_and_stay_as_typed() {
    let uuid = "123e4567-e89b-12d3-a456-426614174000";
    let dataset = graph(format!("sku-9,007\n007,7\n7,{uuid}\n{uuid},Zürich\n")).read();
    assert_eq!(dataset.names, ["sku-9", "007", "7", uuid, "Zürich"]);
    assert_eq!(graph("7,007\n+7,7\n").read().names, ["7", "007", "+7"]);
    assert_eq!(
        graph("NA,null\nnull,nan\nnan,NA\n").read().names,
        ["NA", "null", "nan"]
    );
}

#[test]
fn ids_that_a_spreadsheet_rounded_are_reported() {
    let dataset = graph("ann,9.78032E+12\nbob,9.78159E+12\n")
        .bipartite()
        .says("`9.78032E+12` were rounded");
    assert_eq!(dataset.names[2], "9.78032E+12");
}

#[test]
fn ids_that_look_like_slips_are_kept_and_reported() {
    let rows: String = (0..20).map(|row| format!("{row},{}\n", row + 1)).collect();
    assert_eq!(
        graph(format!("{rows}NULL,3\n"))
            .says("except for `NULL`")
            .node_count(),
        22
    );
    assert_eq!(
        graph("git,tig\nGit,tig\n")
            .says("`git` and `Git` are two nodes")
            .node_count(),
        3
    );
    graph("0,1\n")
        .labels("0,Run\n1,run\n")
        .says("`Run` and `run` are two classes");
    for error in ["#N/A", "#REF!"] {
        graph(format!("{rows}{error},3\n")).is_refused(&["line 21, column 1", error]);
        graph(format!("{error},3\n{rows}")).is_refused(&["line 1, column 1", error]);
    }
}

#[test]
fn ids_may_hold_spaces_delimiters_and_marks() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "New York,Los Angeles\nLos Angeles,San Jose\n",
            &["New York", "Los Angeles", "San Jose"],
        ),
        (
            "12 Main St,14 Main St\n14 Main St,9 Elm St\n",
            &["12 Main St", "14 Main St", "9 Elm St"],
        ),
        (
            "Doe, J\tRoe, R\nRoe, R\tPoe, E\n",
            &["Doe, J", "Roe, R", "Poe, E"],
        ),
        (
            "\"a,1\",\"say \"\"hi\"\"\"\n\"a,1\",\"two\nlines\"\n",
            &["a,1", "say \"hi\"", "two\nlines"],
        ),
        (
            "\"Up\" (2009)\t5\" disk\n5\" disk\tx\n",
            &["\"Up\" (2009)", "5\" disk", "x"],
        ),
        (
            "Foo::Bar Baz::Qux\nBaz::Qux Moo::Role\n",
            &["Foo::Bar", "Baz::Qux", "Moo::Role"],
        ),
        ("# tags\n#rust,#go\n#go,c#\n", &["#rust", "#go", "c#"]),
        ("#rust,post1\n#go,post1\n", &["#rust", "post1", "#go"]),
    ];
    for (text, names) in cases {
        assert_eq!(graph(text).read().names, names);
    }
    let commented_out = graph("a,b\n#b,d\nb,c\n").says("skipped 1 line starting with #");
    assert_eq!(commented_out.names, ["a", "b", "c"]);
}

#[test]
fn plain_integers_are_in_numeric_order_and_take_no_room() {
    let dataset = graph("4000000000 5\n5 1\n").read();
    assert_eq!(dataset.names, ["1", "5", "4000000000"]);
    assert_eq!(dataset.adjacency.height(), 3);
}

#[test]
fn a_header_over_words_is_found_or_asked_for() {
    let rows = "ann,bob\nbob,cy\ncy,ann\n";
    for header in [
        "",
        "source,target\n",
        "node1,node2\n",
        "Person ID,Friend ID\n",
        "from,to\n",
    ] {
        assert_eq!(
            graph(format!("{header}{rows}")).read().names,
            ["ann", "bob", "cy"],
            "{header}"
        );
    }
    assert_eq!(graph("node1,node2\nnode3,node4\n").read().node_count(), 4);
    assert_eq!(graph("u,v\nv,w\n").read().node_count(), 3);
    assert_eq!(
        graph("ann,bob\ncy,di\n").says("pass --header").node_count(),
        4
    );

    graph("Ratings 2024\n1 2\n2 3\n").says("pass --header");

    let unclear = || graph(format!("wer,wen\n{rows}"));
    unclear().is_refused(&["graph", "line 1", "`wer`", "--header or --no-header"]);
    assert_eq!(
        unclear()
            .with(|files| files.table.header = Some(true))
            .read()
            .node_count(),
        3
    );
    assert_eq!(
        unclear()
            .with(|files| files.table.header = Some(false))
            .read()
            .node_count(),
        5
    );
}

#[test]
fn a_first_edge_that_recurs_far_below_is_data() {
    let word = |number: u32| {
        number
            .to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    let middle: String = (0..2000)
        .map(|number| format!("hub,{}\n", word(number)))
        .collect();
    assert_eq!(
        graph(format!("yves,zoe\n{middle}zoe,hub\n"))
            .read()
            .edge_count(),
        2002
    );
}

#[test]
fn repeats_and_loops_are_dropped_and_counted() {
    let dataset = graph("1 2 1\n2 1 3\n1 2 2\n3 3 1\n")
        .says("3 nodes and 1 edge; dropped 2 repeats and 1 loop");
    assert_eq!(edges_of(&dataset), "1-2:3");
    graph("1 2\n3 3\n").says("1 node with no edge and no attributes: `3`");
}

#[test]
fn weights_count_and_times_never_do() {
    let weighted = [
        "1 2 2.5\n2 3 4\n",
        "1 2 2.5 1260759144\n2 3 4 1260759179\n",
        "1 2 1260759144 2.5\n2 3 1260759179 4\n",
        "a,b,timestamp,Rating\n1,2,17,2.5\n2,3,18,4\n",
        "rating,time,from,to\n2.5,17,1,2\n4,18,2,3\n",
        "a,b,rating_date,edge weight\n1,2,17,2.5\n2,3,18,4\n",
        "a;b;weight\n1;2;2,5\n2;3;4\n",
        "1 2 2,5\n2 3 4\n",
        "# src dst time weight\n1 2 17 2.5\n2 3 18 4\n",
        "1 2 {'colour': 'red', 'weight': 2.5}\n2 3 {'weight': 4, 'colour': 'red'}\n",
    ];
    for text in weighted {
        assert_eq!(
            edges_of(&graph(text).says("weights from")),
            "1-2:2.5 2-3:4",
            "{text}"
        );
    }
    let unweighted = [
        "1 2 1260759144\n2 3 1260759179\n",
        "1,2,20240131\n2,3,20240201\n",
        "1,2,1999\n2,3,2024\n",
        "1,2,2024-01-31\n2,3,2024-02-01\n",
        "a,b,time\n1,2,17\n2,3,18\n",
        "a,b,distance\n1,2,17\n2,3,18\n",
        "1,2,cites\n2,3,cites\n",
    ];
    for text in unweighted {
        assert_eq!(
            edges_of(&graph(text).says("no weights")),
            "1-2 2-3",
            "{text}"
        );
    }
    assert_eq!(edges_of(&graph("1 2\n2 3 4\n").read()), "1-2 2-3:4");
}

#[test]
fn flags_choose_columns() {
    let text = "when,seller,buyer,plays,clicks\n9,1,2,3,4\n9,2,3,5,6\n";
    let ends = || {
        graph(text).with(|files| {
            files.columns.source = Some("Buyer".into());
            files.columns.target = Some("2".into());
        })
    };
    ends().is_refused(&["`plays`, `clicks`", "--weight-column", "--unweighted"]);
    assert_eq!(
        edges_of(&ends().with(|files| files.unweighted = true).read()),
        "1-2 2-3"
    );
    assert_eq!(
        edges_of(
            &ends()
                .with(|files| files.columns.weight = Some("clicks".into()))
                .read()
        ),
        "1-2:4 2-3:6"
    );
    ends()
        .with(|files| files.columns.weight = Some("views".into()))
        .is_refused(&["no column `views`", "`plays`"]);
}

#[test]
fn columns_that_may_not_be_the_ends_are_asked_about() {
    let orders: String = (0..20)
        .map(|row| format!("{row},u{},t{}\n", row % 3, row % 7))
        .collect();
    let orders = graph(format!("Order ID,Email,Title\n{orders}"));
    orders.is_refused(&["`Order ID` differs in every row", "--source-column"]);
    graph("Shop,Email,Title\ns1,u1,t1\ns1,u2,t1\n").says("left out `Title`; --source-column");
    graph("a b c\nb c d\nc d a\nd a e\n").says("left out column 3");
    graph("user,Up,Heat,Big,Jaws,Cars\nann,5,1,3,,2\nbob,1,4,4,1,\n").is_refused(&["matrix"]);
    graph("[{\"user\": 1, \"item\": [2, 3]}]").is_refused(&["entry 1", "not an id"]);
    graph("user,item,rating\n1,2,4 stars\n").is_refused(&["`4 stars`", "--unweighted"]);
    for text in ["a -> b\nb -> c\n", "a,likes,b\nb,knows,c\n"] {
        graph(text).is_refused(&["--target-column 3"]);
        assert_eq!(
            edges_of(
                &graph(text)
                    .with(|files| files.columns.target = Some("3".into()))
                    .read()
            ),
            "a-b b-c"
        );
    }
}

#[test]
fn a_graph_in_node_link_form_has_its_attributes_too() {
    let json = r#"{"nodes": [{"id": "a", "age": 3}, {"id": "b", "age": 4}], "links": [{"weight": 2, "target": "b", "source": "a"}]}"#;
    let dataset = graph(json).features(json).read();
    assert_eq!(edges_of(&dataset), "a-b:2");
    assert_eq!(super::attributes_of(&dataset), ["a: age=3", "b: age=4"]);
    assert_eq!(
        edges_of(&graph(r#"{"source": "a", "target": "b"}"#).read()),
        "a-b"
    );
}

#[test]
fn weights_of_zero_or_less_make_no_edge() {
    let signed = || graph("1 2 1\n2 3 -1\n3 1 0\n");
    assert_eq!(
        edges_of(&signed().says("dropped 2 edges with a weight of zero or less")),
        "1-2"
    );
    assert_eq!(
        signed()
            .with(|files| files.unweighted = true)
            .read()
            .edge_count(),
        3
    );
}

#[test]
fn a_blank_weight_is_the_mean() {
    let ratings = graph("a,b,rating\n1,2,2\n2,3,\n3,4,5\n4,5,n/a\n");
    assert_eq!(
        edges_of(&ratings.says("to 2 rows with none, from line 3")),
        "1-2:2 2-3:3.5 3-4:5 4-5:3.5"
    );
}

#[test]
fn a_comma_before_three_digits_needs_evidence() {
    let unclear = || graph("1\t2\t1,234\n2\t3\t7\n");
    unclear().is_refused(&["line 1, column 3", "`1,234`", "--decimal"]);
    let read = |decimal| {
        edges_of(
            &unclear()
                .with(|files| files.table.decimal = Some(decimal))
                .read(),
        )
    };
    assert_eq!(read(Decimal::Comma), "1-2:1.234 2-3:7");
    assert_eq!(read(Decimal::Point), "1-2:1234 2-3:7");
    assert_eq!(
        edges_of(&graph("1\t2\t1,234\n2\t3\t0.5\n").read()),
        "1-2:1234 2-3:0.5"
    );
    assert_eq!(
        edges_of(&graph("1;2;1.234\n2;3;0,5\n").read()),
        "1-2:1234 2-3:0.5"
    );
    assert_eq!(
        edges_of(&graph("1;2;1 234,5\n2;3;50%\n").read()),
        "1-2:1234.5 2-3:0.5"
    );
}

#[test]
fn users_and_items_have_separate_ids() {
    let ratings = "userId,movieId,rating\n2,1,5\n1,1,3\n1,b,4\n";
    let dataset = graph(ratings).bipartite().says("(2 users, 2 items)");
    assert_eq!(
        (dataset.users, &*dataset.names.join(" ")),
        (Some(2), "1 2 1 b")
    );
    assert_eq!(edges_of(&dataset), "1-1:3 1-b:4 2-1:5");
    graph(ratings).says("pass --bipartite");
    graph("% bip unweighted\n1 1\n1 2\n").is_refused(&["--bipartite"]);
    graph("movie,user\n1,7\n2,7\n")
        .bipartite()
        .says("--source-column");
}

#[test]
fn bad_files_name_the_place_and_the_remedy() {
    let rows = "1,2,1\n".repeat(35);
    for bad in ["NaN", "inf", "1e999", "1e39", "high"] {
        graph(format!("a,b,weight\n{rows}2,3,{bad}\n")).is_refused(&[
            "graph",
            "line 37, column 3 (`weight`)",
            bad,
        ]);
    }
    let cases: [(&[u8], &[&str]); 14] = [
        (b"", &["empty"]),
        (b"# nothing\n", &["empty"]),
        (b"source,target\n", &["a header and no rows"]),
        (b"1\n2\n3\n", &["one column", "--delimiter"]),
        (b"1,2\n2,3\n4\n", &["line 3, column 2", "no id"]),
        (b"1,2\n,3\n", &["line 2, column 1", "no id"]),
        (b"1,1\n2,2\n", &["no edge"]),
        (b"1,2\n2,\"3\n3,4\n", &["line 2", "quote"]),
        (b"from,to\na,b\nDoe, J,b\n", &["line 3", "3 cells"]),
        (b"a b\nNew York b\nb c\n", &["line 2", "quotes"]),
        (b"1 2 3 4 5\n2 3\n3 4 5\n", &["one edge a line"]),
        (
            b"0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n",
            &["adjacency matrix"],
        ),
        (b"a,b\nb,Z\xfcrich\n", &["line 2", "UTF-8"]),
        (b"a,b\nb,c\0d\n", &["line 2", "NUL"]),
    ];
    for (bytes, words) in cases {
        graph(bytes).is_refused(words);
    }
    let packed = gzip("1,2\n".repeat(100));
    graph(&packed[..packed.len() - 9]).is_refused(&["cut short"]);
    graph(zip(&[
        ("[Content_Types].xml", vec![]),
        ("xl/workbook.xml", vec![]),
    ]))
    .is_refused(&["spreadsheet"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_a_csv_library_writes_is_the_graph_built_in_memory(
        pairs in prop::collection::vec(("[a-c][ ,;|\"'#\t\n]{0,2}[0-2é]", "[a-c][ ,;\"]?[0-2]", 1..9u8), 1..12),
        delimiter in prop::sample::select(&b",;\t|"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["user", "item", "weight"]).unwrap();
        let mut builder = DatasetBuilder::bipartite();
        for (user, item, weight) in &pairs {
            writer.write_record([user, item, &weight.to_string()]).unwrap();
            builder.weighted_edge(user, item, f32::from(*weight)).unwrap();
        }
        let (read, built) = (graph(writer.into_inner().unwrap()).bipartite().read(), builder.build().unwrap());
        prop_assert_eq!((read.names, read.adjacency), (built.names, built.adjacency));
    }
}
