use itertools::Itertools;
use proptest::prelude::*;

use super::{Case, assert_refused, edges_of, file, floats, graph};
use crate::{Dataset, DatasetBuilder, GraphFiles, Histories, Layout, Repeats, read_histories};

/// Each history that is not empty, as `user:item,item`.
fn histories(dataset: &Dataset) -> String {
    let all = dataset.histories.as_ref().unwrap();
    let name = |&node: &u32| &dataset.names[node as usize];
    let shown = |user| {
        format!(
            "{}:{}",
            dataset.names[user],
            all.targets(user).iter().map(name).join(",")
        )
    };
    let users = (0..dataset.node_count()).filter(|&user| !all.targets(user).is_empty());
    users.map(shown).join(" ")
}

fn laid_out(layout: Layout, text: &str) -> Case {
    graph(text).with(|files| (files.layout, files.ordered) = (layout, true))
}

fn timed(times: &[&str]) -> Case {
    let rows = times
        .iter()
        .zip('a'..)
        .map(|(time, item)| format!("{time}\tu\t{item}\n"));
    let log = graph(format!("when\tuser\titem\n{}", rows.format("")));
    log.bipartite()
        .with(|files| files.columns.time = Some("when".into()))
}

#[test]
fn every_way_to_save_lists_gives_the_same_histories() {
    for text in [
        "u1 tea milk tea\nu2 milk\nu3\n",
        "u1,tea,milk,tea\r\nu2,milk,,\r\n",
        "u1;tea;milk;tea\nu2;milk;NA;NA\n",
        "u1 tea milk\nu2 milk\nu1 tea\n",
        "# lists\nuser,items\nu1,tea milk tea\nu2,milk\n",
        "Our shop\n\nUser ID\tItem 1\tItem 2\tItem 3\nu1\ttea\tmilk\ttea\nu2\tmilk\n",
        "u1\ttea,milk,tea\nu2\tmilk\n",
        "user,items\nu1,\"['tea', 'milk', 'tea']\"\nu2,['milk']\n",
        "{\"u1\": [\"tea\", \"milk\", \"tea\"], \"u2\": [\"milk\"]}",
        "{\"user\": \"u1\", \"items\": [\"tea\", \"milk\", \"tea\"]}\n{\"user\": \"u2\", \"items\": [\"milk\"]}",
    ] {
        let dataset = laid_out(Layout::Lists, text).says("(2 users, 2 items) and 3 edges");
        assert_eq!(histories(&dataset), "u1:tea,milk,tea u2:milk", "{text}");
        assert_eq!(dataset.histories.unwrap().ranks(0), None);
    }
    let numbered = laid_out(Layout::Lists, "Visits 2024\n0 0 1 2\n1 2 0\n").says("1 title line");
    assert_eq!(histories(&numbered), "0:0,1,2 1:2,0");
    let lettered = laid_out(Layout::Lists, "user1 item1 item2\nuser2 item3\n").read();
    assert_eq!(histories(&lettered), "user1:item1,item2 user2:item3");
}

#[test]
fn a_basket_is_a_user_of_its_own() {
    for (text, baskets) in [
        (
            "whole milk\ntea,whole milk\nwhole milk\n",
            "1:whole milk 2:tea,whole milk 3:whole milk",
        ),
        ("sep=;\ntea;milk\ntea\n", "2:tea,milk 3:tea"),
        ("Our shop\n\ntea,milk\ntea\n", "3:tea,milk 4:tea"),
        ("0 1 2\n2 3\n", "1:0,1,2 2:2,3"),
        ("0,1,2\n5,6.0,7.0\n6,,\n", "2:5,6,7 3:6"),
        ("Item 1,Item 2\ntea,milk\ntea,\n", "2:tea,milk 3:tea"),
        ("book,game\ngame,tea\n", "1:book,game 2:game,tea"),
        ("items\n\"tea,milk\"\ntea\n", "2:tea,milk 3:tea"),
        ("#go #rust\n#rust #c\n", "1:#go,#rust 2:#rust,#c"),
        ("[[\"tea\", \"milk\"], [\"tea\"]]", "1:tea,milk 2:tea"),
    ] {
        assert_eq!(histories(&laid_out(Layout::Baskets, text).read()), baskets);
    }
}

#[test]
fn other_tables_are_not_taken_for_lists() {
    let (lists, baskets) = (
        |text| laid_out(Layout::Lists, text),
        |text| laid_out(Layout::Baskets, text),
    );
    lists("user,item,rating\nu1,tea,5\n").is_refused(&["`rating`", "--bipartite"]);
    lists("1 7 5\n1 8 4\n2 7 3\n2 9 5\n").says("ratings or times");
    lists("user,tea,milk\nu1,5,4\nu2,,3\n").is_refused(&["a column for each item"]);
    lists("ann: tea, milk\nbob: milk, tea\n").is_refused(&["`ann: tea`", "delimiter"]);
    baskets("order_id,product\n1,tea\n1,milk\n").is_refused(&["`order_id`", "--lists"]);
    baskets("tea,milk,beer\nTrue,False,True\nFalse,True,True\n")
        .is_refused(&["a column for each item"]);
    baskets("Item 1,Item 2,Notes\ntea,milk,late\n").is_refused(&["`Notes`", "remove"]);
    baskets("tea+milk\nbeer\n").is_refused(&["--delimiter"]);
    lists("1,2\n")
        .with(|files| files.columns.time = Some("2".into()))
        .is_refused(&["--ordered"]);
    graph(floats("(3, 3)", &[1.0; 9]))
        .with(|files| files.ordered = true)
        .is_refused(&["no order"]);
}

#[test]
fn histories_to_ask_about_keep_their_lines() {
    let read = |text| {
        let knows = |name: &str| ["tea", "whole milk"].contains(&name);
        let lines =
            read_histories(&file(text), Default::default(), &knows, &mut Vec::new()).unwrap();
        (lines
            .iter()
            .map(|own| format!("{}:{}:{}", own.line, own.user, own.items.join(","))))
        .join(" ")
    };
    assert_eq!(
        read("b tea new tea\n\na\nb tea\n"),
        "1:b:tea,new,tea 3:a: 4:b:tea"
    );
    assert_eq!(read("user,whole milk\n"), "1:user:whole milk");
    assert_eq!(read(""), "");
}

#[test]
fn times_of_every_usual_form_put_the_rows_in_order() {
    for times in [
        ["1706725801", "1706725800", "1706725801"],
        ["10", "-2.5", "10"],
        ["1,5", "1,25", "2"],
        ["2024-02-01", "2024-01-31", "2024-02-01 00:00:00"],
        [
            "2024-01-31T18:30:00.5Z",
            "2024-01-31T19:30:00+01:00",
            "2024-01-31 14:00:00-05",
        ],
        ["01.02.2024", "02.01.2024 23:59", "1.2.2024"],
        ["01/02/2024", "02/01/2024", "13/02/2024"],
        ["2/1/24 1:00 PM", "2/1/24 12:30 AM", "2/13/24 9:00 am"],
        [
            "1 Feb 2024",
            "January 31st, 2024",
            "Thu, 01 Feb 2024 08:00:00 GMT",
        ],
        ["01-Jan-00", "31-Dec-99", "Sat Jan  1 15:04:05 2000"],
        ["10:00", "9:59:59", "10:00:00.1"],
        ["2024-10", "2024-9", "2025-01"],
    ] {
        assert_eq!(
            histories(&timed(&times).says("no weights, in order of `when`")),
            "u:b,a,c",
            "{times:?}"
        );
    }
}

#[test]
fn a_date_and_a_clock_in_two_columns_are_one_time_whichever_is_named() {
    for log in [
        "u a 2024-01-31 18:30\nu b 2024-01-31 09:00\nu c 2024-01-30 23:00\n",
        "u a 18:30 2024-01-31\nu b 09:00 2024-01-31\nu c 23:00 2024-01-30\n",
    ] {
        for named in ["3", "4"] {
            let log = graph(log).bipartite();
            let log = log.with(|files| files.columns.time = Some(named.into()));
            assert_eq!(histories(&log.read()), "u:c,b,a");
        }
    }
}

#[test]
fn an_order_that_may_not_be_of_time_gets_a_note() {
    timed(&["2024-01-31", "2024-01-31", "2024-02-01"]).says("1 of 3 rows have the time of");
    let (_, summary) = timed(&["2024-01-31", "2024-02-01"]).try_read().unwrap();
    assert!(!summary.contains("have the time of"), "{summary}");
    let log = graph("user,item,bought\nu,a,2024-02-01\nu,b,2024-01-31\n").bipartite();
    log.with(|files| files.ordered = true)
        .says("order of the rows, and not `bought`");
}

#[test]
fn a_time_is_never_guessed() {
    timed(&["01/01/2024", "01/02/2024"]).is_refused(&[
        "line 3",
        "`01/02/2024`",
        "2024-01-31",
        "--ordered",
    ]);
    timed(&["13/01/2024", "01/13/2024"]).is_refused(&["line 3", "times above"]);
    timed(&["1.70673E+09"]).is_refused(&["line 2", "rounded"]);
    timed(&["2024-01-31", "17"]).is_refused(&["line 3", "times above"]);
    for bad in ["", "soon", "2024-02-30", "2024-01-31 25:00", "NaN"] {
        timed(&["2024-01-31", bad]).is_refused(&["line 3, column 1", "no time"]);
    }
}

#[test]
fn a_history_has_the_rows_that_made_an_edge() -> anyhow::Result<()> {
    let log = graph("user,item,rating,t\nu,a,,3\nu,b,0,2\nv,a,2,2\nu,c,2,1\n").bipartite();
    let read = log
        .with(|files| files.columns.time = Some("t".into()))
        .read();
    assert_eq!(histories(&read), "u:c,a v:a");
    assert_eq!(read.histories.as_ref().unwrap().ranks(0), Some(&[0, 2][..]));
    assert_eq!(
        histories(&log.with(|files| files.ordered = true).read()),
        "u:a,c v:a"
    );
    assert!(log.read().histories.is_none());

    let mut built = DatasetBuilder::bipartite();
    built
        .timed_edge("u", "a", 2.0, 3.0)?
        .timed_edge("v", "a", 2.0, 2.0)?
        .timed_edge("u", "c", 2.0, 1.0)?;
    assert_eq!(histories(&built.clone().build()?), "u:c,a v:a");
    built.edge("v", "c")?;
    assert_refused(built.build(), &["only some edges"]);
    let mut built = DatasetBuilder::bipartite();
    built
        .ordered()
        .repeats(Repeats::Sum)
        .list("u", ["b", "a", "b"])?;
    let built = built.build()?;
    assert_eq!(
        [histories(&built), edges_of(&built)],
        ["u:b,a,b", "u-b:2 u-a"]
    );
    Ok(())
}

#[test]
fn repeats_are_summed_when_asked() {
    let log = graph("user,item\nu,tea\nu,tea\nu,tea\nu,beer\n").bipartite();
    log.has_edges("u-tea u-beer").says("--repeats sum");
    let summed = |case: Case| case.with(|files| files.repeats = Repeats::Sum);
    summed(log)
        .has_edges("u-tea:3 u-beer")
        .says("summed 2 repeats");
    summed(graph("1 2 1.5\n2 1 3\n")).has_edges("1-2:4.5");
    assert_eq!(
        summed(graph("1 2 3e38\n1 2 3e38\n"))
            .read()
            .adjacency
            .data(),
        [f32::MAX; 2]
    );
}

#[test]
fn more_edges_are_read_as_the_first_were() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let [train, test] = ["train", "test"].map(|name| folder.path().join(name));
    std::fs::write(&train, "1 1 2\n2 2 3\n")?;
    std::fs::write(&test, "2 1 9\n")?;
    let mut files = GraphFiles::new(train);
    files.layout = Layout::Lists;
    let (known, _) = files.load()?;
    let (more, _) = files.load_more(&test, &known)?;
    assert_eq!(edges_of(&more), "2-1 2-9");
    assert_eq!(more.places_in(&known), [Some(1), Some(2), None]);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn histories_are_a_stable_sort_by_time(events in prop::collection::vec((0..4u32, 0..9u32, 0..5u8), 0..40)) {
        let (pairs, times) = events.iter().map(|&(a, b, time)| ((a, b), f64::from(time))).unzip();
        let histories = Histories::new(4, pairs, Some(times));
        for source in 0..4 {
            let sorted = events.iter().sorted_by_key(|event| event.2).zip(0..);
            let own = sorted.filter(|(event, _)| event.0 as usize == source);
            let (targets, ranks): (Vec<u32>, Vec<u32>) = own.map(|(event, rank)| (event.1, rank)).unzip();
            prop_assert_eq!((histories.targets(source), histories.ranks(source)), (&*targets, Some(&*ranks)));
        }
    }
}
