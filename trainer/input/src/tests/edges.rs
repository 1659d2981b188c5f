use proptest::prelude::*;

use super::{graph, gzip, rows, zip};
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
        graph(text).has_edges("1-2 2-3 3-10");
    }
}

#[test]
fn the_row_numbers_of_r_are_no_nodes() {
    let rows = rows(1..20, |row| format!("\"{row}\" 50 {}", 50 + row));
    let dataset = graph(format!("\"V1\" \"V2\"\n{rows}")).read();
    assert_eq!(dataset.names[..2], ["50", "51"]);
}

#[test]
fn packed_and_utf_16_files_read_as_plain_ones() {
    let units = "\u{feff}a,b\r\nb,c\r\n".encode_utf16();
    let utf_16 = units.flat_map(u16::to_le_bytes).collect();
    let joined = [gzip("a,b\n"), gzip("b,c\n")].concat();
    for bytes in [gzip("a,b\nb,c\n"), joined, utf_16] {
        graph(bytes).has_edges("a-b b-c");
    }
}

#[test]
fn ids_are_distinct_and_stay_as_typed() {
    let uuid = "123e4567-e89b-12d3-a456-426614174000";
    let dataset = graph(format!("sku-9,007\n007,7\n7,{uuid}\n{uuid},Zürich\n")).read();
    assert_eq!(dataset.names, ["sku-9", "007", "7", uuid, "Zürich"]);
    graph("7,007\n+7,7\n").has_names(&["7", "007", "+7"]);
    graph("NA,null\nnull,nan\nnan,NA\n").has_names(&["NA", "null", "nan"]);
}

#[test]
fn ids_that_a_spreadsheet_rounded_are_reported() {
    let books = graph("ann,9.78032E+12\nbob,9.78159E+12\n").bipartite();
    let dataset = books.says("`9.78032E+12` were rounded");
    assert_eq!(dataset.names[2], "9.78032E+12");
}

#[test]
fn ids_that_look_like_mistakes_are_kept_and_reported() {
    let rows = rows(0..20, |row| format!("{row},{}", row + 1));
    let null = graph(format!("{rows}NULL,3\n")).says("except for `NULL`");
    let cased = graph("git,tig\nGit,tig\n").says("`git` and `Git` are two nodes");
    assert_eq!((null.node_count(), cased.node_count()), (22, 3));
    let classes = graph("0,1\n").labels("0,Run\n1,run\n");
    classes.says("`Run` and `run` are two classes");
    for error in ["#N/A", "#REF!"] {
        graph(format!("{rows}{error},3\n")).is_refused(&["line 21, column 1", error]);
        graph(format!("{error},3\n{rows}")).is_refused(&["line 1, column 1", error]);
    }
}

#[test]
fn ids_may_hold_spaces_delimiters_and_marks() {
    let cities = graph("New York,Los Angeles\nLos Angeles,San Jose\n");
    cities.has_names(&["New York", "Los Angeles", "San Jose"]);
    let addresses = graph("12 Main St,14 Main St\n14 Main St,9 Elm St\n");
    addresses.has_names(&["12 Main St", "14 Main St", "9 Elm St"]);
    graph("Doe, J\tRoe, R\nRoe, R\tPoe, E\n").has_names(&["Doe, J", "Roe, R", "Poe, E"]);
    let quoted = "\"a,1\",\"say \"\"hi\"\"\"\n\"a,1\",\"two\nlines\"\n";
    graph(quoted).has_names(&["a,1", "say \"hi\"", "two\nlines"]);
    graph("\"Up\" (2009)\t5\" disk\n5\" disk\tx\n").has_names(&["\"Up\" (2009)", "5\" disk", "x"]);
    let modules = graph("Foo::Bar Baz::Qux\nBaz::Qux Moo::Role\n");
    modules.has_names(&["Foo::Bar", "Baz::Qux", "Moo::Role"]);
    graph("# tags\n#rust,#go\n#go,c#\n").has_names(&["#rust", "#go", "c#"]);
    graph("#rust,post1\n#go,post1\n").has_names(&["#rust", "post1", "#go"]);
    let commented_out = graph("a,b\n#b,d\nb,c\n").says("skipped 1 line starting with #");
    assert_eq!(commented_out.names, ["a", "b", "c"]);
}

#[test]
fn plain_integers_are_in_numeric_order_and_take_no_room() {
    let dataset = graph("4000000000 5\n5 1\n").read();
    assert_eq!(dataset.names, ["1", "5", "4000000000"]);
    assert_eq!(dataset.adjacency.rows(), 3);
}

#[test]
fn a_header_over_words_is_found_or_asked_for() {
    let (rows, names) = ("ann,bob\nbob,cy\ncy,ann\n", ["ann", "bob", "cy"]);
    graph(rows).has_names(&names);
    for header in [
        "source,target",
        "node1,node2",
        "Person ID,Friend ID",
        "from,to",
    ] {
        graph(format!("{header}\n{rows}")).has_names(&names);
    }
    graph("node1,node2\nnode3,node4\n").says("Read 4 nodes");
    graph("u,v\nv,w\n").says("Read 3 nodes");
    let unrelated = graph("ann,bob\ncy,di\n").says("pass --header");
    assert_eq!(unrelated.node_count(), 4);
    graph("Ratings 2024\n1 2\n2 3\n").says("pass --header");

    let unclear = graph(format!("wer,wen\n{rows}"));
    unclear.is_refused(&["graph", "line 1", "`wer`", "--header or --no-header"]);
    let told = |header| unclear.with(|files| files.table.header = Some(header));
    told(true).says("Read 3 nodes");
    told(false).says("Read 5 nodes");
}

#[test]
fn a_first_edge_that_recurs_far_below_is_data() {
    let letter = |digit: u8| char::from(digit + 49);
    let word = |number: u32| String::from_iter(number.to_string().bytes().map(letter));
    let middle = rows(0..2000, |number| format!("hub,{}", word(number)));
    graph(format!("yves,zoe\n{middle}zoe,hub\n")).says("and 2002 edges");
}

#[test]
fn repeats_and_loops_are_dropped_and_counted() {
    let repeated = graph("1 2 1\n2 1 3\n1 2 2\n3 3 1\n");
    repeated.has_edges("1-2:3");
    repeated.says("3 nodes and 1 edge; dropped 2 repeats and 1 loop");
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
        graph(text).has_edges("1-2:2.5 2-3:4").says("weights from");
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
        graph(text).has_edges("1-2 2-3").says("no weights");
    }
    graph("1 2\n2 3 4\n").has_edges("1-2 2-3:4");
}

#[test]
fn flags_choose_columns() {
    let ends = graph("when,seller,buyer,plays,clicks\n9,1,2,3,4\n9,2,3,5,6\n")
        .with(|files| files.columns.source = Some("Buyer".into()))
        .with(|files| files.columns.target = Some("2".into()));
    ends.is_refused(&["`plays`, `clicks`", "--weight-column", "--unweighted"]);
    let unweighted = ends.with(|files| files.unweighted = true);
    unweighted.has_edges("1-2 2-3");
    let weighted_by = |name: &str| ends.with(|files| files.columns.weight = Some(name.into()));
    weighted_by("clicks").has_edges("1-2:4 2-3:6");
    weighted_by("views").is_refused(&["no column `views`", "`plays`"]);
}

#[test]
fn columns_that_may_not_be_the_ends_are_asked_about() {
    let orders = rows(0..20, |row| format!("{row},u{},t{}", row % 3, row % 7));
    let orders = graph(format!("Order ID,Email,Title\n{orders}"));
    orders.is_refused(&["`Order ID` differs in every row", "--source-column"]);
    graph("Shop,Email,Title\ns1,u1,t1\ns1,u2,t1\n").says("left out `Title`; --source-column");
    graph("target,weight\nann,2\nbob,3\n").says("took `weight` for an end");
    graph("a b c\nb c d\nc d a\nd a e\n").says("left out column 3");
    graph("user,Up,Heat,Big,Jaws,Cars\nann,5,1,3,,2\nbob,1,4,4,1,\n").is_refused(&["matrix"]);
    graph("[{\"user\": 1, \"item\": [2, 3]}]").is_refused(&["entry 1", "not an id"]);
    graph("user,item,rating\n1,2,4 stars\n").is_refused(&["`4 stars`", "--unweighted"]);
    for text in ["a -> b\nb -> c\n", "a,likes,b\nb,knows,c\n"] {
        graph(text).is_refused(&["--target-column 3"]);
        let third = graph(text).with(|files| files.columns.target = Some("3".into()));
        third.has_edges("a-b b-c");
    }
}

#[test]
fn a_graph_in_node_link_form_has_its_attributes_too() {
    let json = r#"{"nodes": [{"id": "a", "age": 3}, {"id": "b", "age": 4}], "links": [{"weight": 2, "target": "b", "source": "a"}]}"#;
    let both = graph(json).features(json);
    both.has_edges("a-b:2");
    both.has_attributes(&["a: age=3", "b: age=4"]);
    graph(r#"{"source": "a", "target": "b"}"#).has_edges("a-b");
}

#[test]
fn weights_of_zero_or_less_make_no_edge() {
    let signed = graph("1 2 1\n2 3 -1\n3 1 0\n");
    signed.has_edges("1-2");
    signed.says("dropped 2 edges with a weight of zero or less");
    signed.with(|files| files.unweighted = true).says("3 edges");
}

#[test]
fn a_blank_weight_is_the_mean() {
    let ratings = graph("a,b,rating\n1,2,2\n2,3,\n3,4,5\n4,5,n/a\n");
    ratings
        .has_edges("1-2:2 2-3:3.5 3-4:5 4-5:3.5")
        .says("to 2 rows with none, from line 3");
}

#[test]
fn a_comma_before_three_digits_needs_evidence() {
    let unclear = graph("1\t2\t1,234\n2\t3\t7\n");
    unclear.is_refused(&["line 1, column 3", "`1,234`", "--decimal"]);
    let told = |decimal| unclear.with(|files| files.table.decimal = Some(decimal));
    told(Decimal::Comma).has_edges("1-2:1.234 2-3:7");
    told(Decimal::Point).has_edges("1-2:1234 2-3:7");
    graph("1\t2\t1,234\n2\t3\t0.5\n").has_edges("1-2:1234 2-3:0.5");
    graph("1;2;1.234\n2;3;0,5\n").has_edges("1-2:1234 2-3:0.5");
    graph("1;2;1 234,5\n2;3;50%\n").has_edges("1-2:1234.5 2-3:0.5");
}

#[test]
fn users_and_items_have_separate_ids() {
    let ratings = graph("userId,movieId,rating\n2,1,5\n1,1,3\n1,b,4\n");
    ratings.says("pass --bipartite");
    let ratings = ratings.bipartite();
    assert_eq!(ratings.says("(2 users, 2 items)").users, Some(2));
    ratings.has_names(&["1", "2", "1", "b"]);
    ratings.has_edges("1-1:3 1-b:4 2-1:5");
    graph("% bip unweighted\n1 1\n1 2\n").is_refused(&["--bipartite"]);
    let reversed = graph("movie,user\n1,7\n2,7\n").bipartite();
    reversed.says("--source-column");
}

#[test]
fn bad_files_name_the_place_and_the_remedy() {
    let rows = "1,2,1\n".repeat(35);
    for bad in ["NaN", "inf", "1e999", "1e39", "high"] {
        let ratings = graph(format!("a,b,weight\n{rows}2,3,{bad}\n"));
        ratings.is_refused(&["graph", "line 37, column 3 (`weight`)", bad]);
    }
    graph("").is_refused(&["empty"]);
    graph("# nothing\n").is_refused(&["empty"]);
    graph("source,target\n").is_refused(&["a header and no rows"]);
    graph("1\n2\n3\n").is_refused(&["one column", "--delimiter"]);
    graph("1,2\n2,3\n4\n").is_refused(&["line 3, column 2", "no id"]);
    graph("1,2\n,3\n").is_refused(&["line 2, column 1", "no id"]);
    graph("1,1\n2,2\n").is_refused(&["no edge"]);
    graph("1,2\n2,\"3\n3,4\n").is_refused(&["line 2", "quote"]);
    graph("from,to\na,b\nDoe, J,b\n").is_refused(&["line 3", "3 cells"]);
    graph("a b\nNew York b\nb c\n").is_refused(&["line 2", "quotes"]);
    graph("1 2 3 4 5\n2 3\n3 4 5\n").is_refused(&["one edge a line"]);
    graph("0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n").is_refused(&["adjacency matrix"]);
    graph(b"a,b\nb,Z\xfcrich\n").is_refused(&["line 2", "UTF-8"]);
    graph("a,b\nb,c\0d\n").is_refused(&["line 2", "NUL"]);
    let packed = gzip("1,2\n".repeat(100));
    graph(&packed[..packed.len() - 9]).is_refused(&["cut short"]);
    let parts = [("[Content_Types].xml", vec![]), ("xl/workbook.xml", vec![])];
    graph(zip(&parts)).is_refused(&["spreadsheet"]);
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

#[test]
fn a_directed_graph_keeps_each_way_of_an_edge_however_it_is_saved() {
    let arcs = |bytes: &[u8], repeats| {
        let mut files = crate::GraphFiles::new("edges");
        (files.directed, files.repeats) = (true, repeats);
        let (dataset, _) = files.read_with(&|_| Ok(super::file(bytes))).unwrap();
        let name = |node: u32| dataset.names[node as usize].as_str();
        let arcs = crate::SparseRows::entries(dataset.arcs.as_ref().unwrap());
        Vec::from_iter(arcs.map(|(from, to, _)| format!("{}{}", name(from), name(to)))).join(" ")
    };
    // Enough repeats to be merged while they are read.
    let repeated = "0,1\n1,0\n2,1\n".repeat(100);
    let matrix = "%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 1\n3 2\n";
    for saved in [&repeated, "target,source\n1,0\n0,1\n1,2\n", matrix] {
        assert_eq!(
            arcs(saved.as_bytes(), crate::Repeats::Max),
            "01 10 21",
            "{saved}"
        );
    }
    let symmetric = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n";
    assert_eq!(
        arcs(symmetric.as_bytes(), crate::Repeats::Max),
        "01 10 12 21"
    );
    let undone = "source,target,weight\n0,1,2\n1,0,1\n2,1,1\n1,0,-1\n";
    assert_eq!(arcs(undone.as_bytes(), crate::Repeats::Sum), "01 21");
}
