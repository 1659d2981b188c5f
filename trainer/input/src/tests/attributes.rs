use std::path::Path;

use super::{Case, assert_refused, attributes_of, edges_of, file, floats, graph, rows};
use crate::{Additions, Dataset, DatasetBuilder, Known, Result};

fn described(features: impl AsRef<[u8]>) -> Case {
    graph("1,2\n2,3\n").features(features)
}

#[test]
fn numbers_keep_their_scales_and_words_become_marks() {
    let text = "id,big,small,same,colour,new\n1,1e6,1e-6,7,Red,True\n2,2e6,0,7,blue,False\n3,3e6,3e-6,7,red,true\n";
    described(text).has_attributes(&[
        "1: big=1000000 small=0.000001 same=7 colour#red new=1",
        "2: big=2000000 same=7 colour#blue",
        "3: big=3000000 small=0.000003 same=7 colour#red new=1",
    ]);
}

#[test]
fn every_way_to_list_tags_gives_the_same_columns() {
    let saved = [
        "id,value\n1,Comedy|Drama\n2,Drama\n3,\n",
        "id,value\n1,Comedy; Drama\n2,Drama\n",
        "id,value\n1,\"Comedy, Drama\"\n2,Drama\n",
        "id\tvalue\n1\tComedy,Drama\n2\tDrama\n3\n",
        "id,value\n1,\"[\"\"Comedy\"\", \"\"Drama\"\"]\"\n2,\"[\"\"Drama\"\"]\"\n3,[]\n",
        "id,value\n1,\"['Comedy', 'Drama']\"\n2,['Drama']\n",
        "id,value\n1,[Comedy,Drama]\n2,[Drama]\n",
        "id,value\n1,Comedy\n2,Drama\n1,Drama\n",
        "value,id\nComedy|Drama,1\nDrama,2\n",
        "{\"1\": [\"Comedy\", \"Drama\"], \"2\": [\"Drama\"], \"3\": []}",
        "{\"1\": {\"value\": \"Comedy|Drama\"}, \"2\": {\"value\": \"Drama\"}}",
        "[{\"value\": [\"Comedy\", \"Drama\"], \"id\": 1}, {\"id\": 2, \"value\": [\"Drama\"]}]",
    ];
    for text in saved {
        described(text).has_attributes(&["1: value#comedy value#drama", "2: value#drama"]);
    }
}

#[test]
fn lists_of_numbers_are_tags_or_vectors() {
    let tags = described("{\"1\": [7, 9.0, null], \"2\": [9]}");
    tags.has_attributes(&["1: value#7 value#9", "2: value#9"]);
    let vectors = described("{\"1\": [0.5, 0], \"2\": [1, -2]}");
    vectors.has_attributes(&["1: value[0]=0.5", "2: value[0]=1 value[1]=-2"]);
    described("id,v\n1,[0 0 1]\n2,[1 0 0]\n").has_attributes(&["1: v[2]=1", "2: v[0]=1"]);
    described("id,t\n1,7|9\n2,9\n3,7\n").has_attributes(&["1: t#7 t#9", "2: t#9", "3: t#7"]);
}

#[test]
fn codes_are_categories() {
    let codes = described("id,zip,shop_id,size\n1,01234,5,8\n2,90210,5,10\n3,01234,6,XL\n");
    let place = "features: line 4, column 4 (`size`): `XL`";
    codes.is_refused(&[place, "--category-columns"]);
    let told = codes.with(|files| files.columns.categories = vec!["size".into()]);
    assert_eq!(
        attributes_of(&told.read())[0],
        "1: zip#01234 shop_id#5 size#8"
    );
}

#[test]
fn prose_is_left_out_or_names_the_nodes() {
    let text = "movieId,title,genres\n1,\"Matrix, The\",Action\n2,Up,Comedy\n3,1984,Action\n";
    let genres = ["1: genres#action", "2: genres#comedy", "3: genres#action"];
    let plain = (described(text).has_attributes(&genres)).says("left out `title`");
    assert_eq!(plain.display_names, None);

    let named = graph("ann,1\nann,2\n").bipartite().features(text);
    let named = named.with(|files| files.columns.display_name = Some("title".into()));
    let shown = named.has_attributes(&genres).read().display_names;
    assert_eq!(shown.unwrap(), ["", "Matrix, The", "Up", "1984"]);
}

#[test]
fn a_node_needs_attributes_or_an_edge() {
    let case = described("id,x\n1,4\n8,5\n9,\n");
    case.says("for 2 nodes (1 with no edge)");
    case.says("features: 2 ids matched nothing in the graph (kept, with no edge): `8`, `9`");
    let dataset = case.says("1 node with no edge and no attributes: `9`");
    assert_eq!(dataset.names, ["1", "2", "3", "8", "9"]);
}

#[test]
fn an_id_that_lost_its_zeros_is_pointed_out() {
    let catalogue = |rows| graph("007,13\n").features(format!("id,x\n{rows}"));
    catalogue("7,1\n13,2\n").says("`7` may be the graph's `007`");
    catalogue("7,1\n").is_refused(&["`7` may be the graph's `007`"]);
}

#[test]
fn a_blank_is_the_mean_unless_the_column_is_marks() {
    described("id,price,sale\n1,10,1\n2,NA,1\n3,30,\n")
        .has_attributes(&["1: price=10 sale=1", "2: price=20 sale=1", "3: price=30"])
        .says("filled 1 blank number");
}

#[test]
fn a_matrix_has_a_row_for_each_node() {
    let matrices = [
        floats("(3, 2)", &[0.5, 0.0, 0.0, 0.0, 1.5, 2.0]),
        "%%MatrixMarket matrix coordinate real general\n3 2 3\n1 1 0.5\n3 1 1.5\n3 2 2\n".into(),
        "1 1:0.5\n1\n1 1:1.5 2:2\n".into(),
    ];
    let from_zero = |features| graph("0,1\n1,2\n").features(features);
    for matrix in matrices {
        from_zero(matrix).has_attributes(&["0: [0]=0.5", "2: [0]=1.5 [1]=2"]);
    }
    let bare = from_zero("0.5,0\n0,0\n1.5,2\n".into());
    bare.has_attributes(&["0: 1=0.5", "2: 1=1.5 2=2"]);
    bare.says("row i is node i");
    described(floats("(3, 1)", &[1.0; 3]))
        .says("its ids seem to count from 0 and the graph's from 1");
}

#[test]
fn a_flag_for_the_edges_spares_a_table_that_plainly_differs() {
    let no_header = described("id,x\n1,4\n2,5\n").with(|files| files.table.header = Some(false));
    no_header.has_attributes(&["1: x=4", "2: x=5"]);
    let header = graph("a,b\n1,2\n")
        .features("1,4\n2,5\n")
        .with(|files| files.table.header = Some(true));
    header.has_attributes(&["1: 2=4", "2: 2=5"]);
}

#[test]
fn bad_attributes_name_the_place() {
    let rows = rows(2..37, |id| format!("{id},1,2"));
    for bad in ["NaN", "inf", "-Infinity", "1e999"] {
        let table = described(format!("id,x,y\n{rows}37,1,{bad}\n"));
        table.is_refused(&["features: line 37, column 3 (`y`)", bad]);
    }
    let matrix = described(floats("(2, 2)", &[1.0, 2.0, f64::NAN, 4.0]));
    matrix.is_refused(&["features: row 1, column 0", "NaN"]);
    described("{\"1\": [0.5, NaN]}").is_refused(&["line 1 column", "NaN"]);
    described("{\"1\": [0.5, 1], \"2\": [0.5]}").is_refused(&["entry 2", "1 number where 2"]);
    described("{\"1\": [0.5, null]}").is_refused(&["entry 1", "`null`"]);
    described("// tags\n{\"1\": [7, 9]}").is_refused(&["not valid JSON", "line 1"]);
    described("id,x\n1,4\n2,5\n1,6\n").is_refused(&["line 2 and line 4", "`1`"]);
    described("id,x\na,4\nb,5\n").is_refused(&["none of its ids", "--node-column"]);
    described("id,title\n1,Up\n2,Heat\n").is_refused(&["no column to learn from"]);
    described("id,x\n").is_refused(&["no rows"]);
}

#[test]
fn the_stored_form_of_keys_never_changes() {
    let dataset = described("id,price,genre,v\n1,1,Sci-Fi,[0.5]\n2,4,Sci-Fi,[1]\n").read();
    assert_eq!(
        dataset.attributes.unwrap().columns,
        [
            r#"{"number":["price",2.5]}"#,
            r#"{"tag":["genre","sci-fi"]}"#,
            r#"{"element":["v",0]}"#
        ]
    );
}

/// Adds to `trained` from those of the files that are not empty.
fn add(trained: &Dataset, features: impl AsRef<[u8]>, edges: &str) -> Result<(Dataset, String)> {
    let (features, edges) = (features.as_ref(), edges.as_bytes());
    let additions = Additions {
        edges: (!edges.is_empty()).then_some("edges".as_ref()),
        features: (!features.is_empty()).then_some("features".as_ref()),
        ..Additions::default()
    };
    let known = Known {
        columns: (trained.attributes.as_ref()).map_or(&[], |all| &all.columns),
        notation: (trained.attributes.as_ref()).map_or(Default::default(), |all| all.notation),
        bipartite: trained.users.is_some(),
        directed: false,
        knows: &|name| trained.names.iter().any(|known| known == name),
    };
    let open = |path: &Path| Ok(file(if path == "edges" { edges } else { features }));
    let (dataset, summary) = additions.read(&known, &open)?;
    Ok((dataset, summary.to_string()))
}

#[test]
fn a_new_node_is_read_as_training_read_the_old() {
    let old = "id,title,size,genres,price\n1,Up,S,A|B,10\n2,Heat,M,B,20\n3,Big,8,C,60\n";
    let trained = described(old).read();
    let keys = |dataset: &Dataset| dataset.attributes.clone().unwrap().columns;
    let new = |text| add(&trained, text, "");
    for text in [
        "id,title,size,genres,price\n9,New,8,B,\n",
        "Price;Genres;ID;Size\nn/a;b|Western;9;8\n",
        "{\"id\": 9, \"size\": 8, \"genres\": [\"B\"]}",
    ] {
        let (added, summary) = new(text).unwrap();
        assert_eq!(attributes_of(&added), ["9: size#8 genres#b price=30"]);
        assert_eq!(keys(&added), keys(&trained));
        assert_eq!(summary.contains("left out `title`"), text.contains("title"));
        let unseen = summary.contains("ignored 1 tag that training never saw: `western`");
        assert_eq!(unseen, text.contains("Western"));
    }
    let (in_order, _) = new("9,8,B,5\n").unwrap();
    assert_eq!(attributes_of(&in_order), ["9: size#8 genres#b price=5"]);
    let (unlike, bad) = (new("id,colour\n9,red\n"), new("id,price\n9,cheap\n"));
    assert_refused(unlike, &["none of the columns", "`size`"]);
    assert_refused(bad, &["line 2, column 2", "`cheap`"]);
}

#[test]
fn a_new_node_is_never_taken_for_an_old_one_that_another_column_matches() {
    let trained = described("title,id,shop_id\nUp,1,7\nHeat,2,3\nBig,3,7\n").read();
    for text in [
        "id,shop_id\n9,3\n",
        "title,id,shop_id\nNew,9,3\n",
        ",shop_id,id\n1,3,9\n",
    ] {
        let (added, _) = add(&trained, text, "").unwrap();
        assert_eq!(attributes_of(&added), ["9: shop_id#3"], "{text}");
    }
}

#[test]
fn new_nodes_may_come_with_edges_or_to_a_matrix() {
    let trained = graph("0,1\n").features(floats("(2, 2)", &[1.0; 4])).read();
    let (added, _) = add(&trained, "node,f0,f1\nnew,3,4\n", "new,1\n").unwrap();
    assert_eq!(attributes_of(&added), ["new: [0]=3 [1]=4"]);
    assert_eq!(edges_of(&added), "new-1");
    let (listed, _) = add(&trained, "{\"new\": [3, 4]}", "").unwrap();
    assert_eq!(attributes_of(&listed), ["new: [0]=3 [1]=4"]);
    let wider = add(&trained, floats("(1, 3)", &[1.0; 3]), "");
    assert_refused(wider, &["3 columns where training had 2"]);

    let bare = graph("ann,1\n").bipartite().read();
    assert_eq!(add(&bare, "", "ann,2\n").unwrap().0.users, Some(1));
    let described = add(&bare, "id,x\n2,1\n", "");
    assert_refused(described, &["without attributes", "--edges"]);
}

#[test]
fn values_in_memory_give_what_a_file_gives() -> anyhow::Result<()> {
    let mut builder = DatasetBuilder::new();
    builder.edge("2", "1")?.edge("2", "3")?.edge("3", "3")?;
    builder.attribute("1", "x", 4.0)?.label("3", "b")?;
    (builder.tag("1", "genre", "Drama")?).tag("2", "genre", "drama")?;
    assert_refused(builder.attribute("1", "x", f32::NAN), &["`x` of `1`"]);
    assert_refused(builder.weighted_edge("1", "2", 0.0), &["positive"]);
    let files = described("id,x,genre\n1,4,Drama\n2,,Drama\n").labels("3,b\n");
    let (built, read) = (builder.build()?, files.read());
    assert_eq!(format!("{built:?}"), format!("{read:?}"));
    assert_refused(DatasetBuilder::new().build(), &["no edge"]);
    Ok(())
}

#[test]
fn a_typed_header_says_what_each_column_holds() {
    let text = "item_id:token\tclass:token_seq\tyear:token\tv:float_seq\n1\tHot Drink\t1995\t0.5 2\n2\tHot\t1995\t1 0\n";
    let trained = described(text).read();
    assert_eq!(
        attributes_of(&trained)[0],
        "1: class:token_seq#hot class:token_seq#drink year:token#1995 v:float_seq[0]=0.5 v:float_seq[1]=2"
    );
    let (added, _) = add(&trained, "id,class\n9,Drink Hot\n", "").unwrap();
    assert_eq!(
        attributes_of(&added),
        ["9: class:token_seq#hot class:token_seq#drink"]
    );
    let log = "timestamp:float\tuser_id:token\titem_id:token\trating:float\n7\t1\t2\t4\n";
    graph(log).has_edges("1-2:4");
}

#[test]
fn text_that_differs_in_every_row_is_no_attribute() {
    for name in ["Label", "street"] {
        let text = format!("Id,{name},group\n1,North gate,a\n2,East gate,a\n3,South,b\n4,West,b\n");
        let dataset = described(&text).says(&format!("left out `{name}`"));
        assert_eq!(attributes_of(&dataset)[0], "1: group#a");
        graph("1,2\n").labels(text).has_labels(&["1: a", "2: a"]);
    }
}

#[test]
fn new_nodes_take_the_notation_of_training() {
    let added = |old: &str, new| {
        attributes_of(
            &add(&graph("0,1\n").features(old).read(), new, "")
                .unwrap()
                .0,
        )
    };
    assert_eq!(added("0 0:1 2:3\n0 1:1\n", "0 1:5\n"), ["0: [1]=5"]);
    assert_eq!(added("0 1:1 3:3\n0 2:1\n", "0 1:5\n"), ["0: [0]=5"]);
    assert_eq!(
        added("id;price\n0;0,5\n1;2\n", "id;price\n9;1.234\n"),
        ["9: price=1234"]
    );
}
