import datetime
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import uuid
import xml.dom.minidom
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from conftest import QUICK, QUICK_FLAGS, command, command_rows, train

import sneq


def of_command(*arguments):
    return command("train", *arguments, "--steps=3", "-o", "-")


@pytest.mark.parametrize(
    "options",
    [
        {"bipartite": True},
        {"bipartite": True, "items_only": True, "time_column": "when", "links": 2, "seed": 7},
        {
            "bipartite": True,
            "user_column": "item",
            "item_column": 1,
            "repeats": "sum",
            "with_edges": True,
        },
        {"bipartite": True, "unweighted": True, "recipe": "paper", "codebooks": 4},
        {"bipartite": True, "max_size": "2KiB"},
    ],
    ids=str,
)
def test_a_frame_gives_the_commands_bytes(log, options):
    log.to_csv("log.csv", index=False)
    flags = [
        f"--{name.replace('_', '-')}={value}".removesuffix("=True")
        for name, value in options.items()
    ]
    assert bytes(train(log, **options, bits=None)) == of_command("log.csv", *flags)


def test_attributes_labels_and_titles_do_too(log, films):
    films = films.assign(shelf=films.item // 10)
    log.to_csv("log.csv", index=False)
    films.to_csv("films.csv", index=False)
    flags = "--features films.csv --labels films.csv --label-column shelf --name-column title"
    expected = of_command("log.csv", *flags.split(), "--bipartite", "--bits=16")
    options = {"bipartite": True, "label_column": "shelf", "name_column": "title"}
    for table in [films, films.set_index("item"), pl.from_pandas(films), films.to_dict("records")]:
        assert bytes(train(log, table, table, **options)) == expected


def test_every_form_of_a_log_gives_one_model(log):
    expected = bytes(train(log, bipartite=True, time_column="when"))
    zoned = log.assign(when=log.when.dt.tz_localize("America/Lima"))
    for form in [
        pl.from_pandas(zoned),
        pl.from_pandas(log).lazy(),
        pa.Table.from_pandas(zoned),
        zoned.convert_dtypes(),
        zoned.convert_dtypes(dtype_backend="pyarrow"),
        log.astype({"user": float, "item": "category", "when": object}),
        log.set_axis(log.index**2),
        log.set_index(["user", "item"]),
        log.to_records(index=False),
        log.to_dict("records"),
    ]:
        assert bytes(train(form, bipartite=True, time_column="when")) == expected


def test_every_form_of_a_graph_gives_one_model():
    graph = nx.Graph(nx.karate_club_graph().edges)
    nx.write_edgelist(graph, "edges.txt", data=False)
    expected, pairs = of_command("edges.txt", "--bits=16"), list(graph.edges)
    matrix = nx.to_scipy_sparse_array(graph, range(34))
    for form in [
        Path("edges.txt"),
        graph,
        pairs,
        iter(pairs),
        np.array(pairs),
        np.array(pairs).T,
        np.array(pairs).tolist(),
        np.array(pairs, dtype=object),
        matrix,
        scipy.sparse.lil_matrix(matrix),
        matrix.toarray(),
    ]:
        assert bytes(train(form)) == expected


def test_histories_are_lists_or_baskets(log):
    keyed = log.groupby("user").item.agg(list)
    lines = [" ".join(map(str, [user, *items])) for user, items in keyed.items()]
    Path("lists.txt").write_text("\n".join(lines))
    expected = of_command("lists.txt", "--lists", "--ordered", "--bits=16")
    for form in [keyed, keyed.to_dict(), list(keyed), [np.array(items) for items in keyed]]:
        assert bytes(train(form, ordered=True)) == expected
    with_users = [[user, *items] for user, items in keyed.items()]
    assert bytes(train(with_users, lists=True, ordered=True)) == expected


def test_counts_by_user_and_item_are_weights(log):
    expected = bytes(train(log, bipartite=True, items_only=True, unweighted=True, repeats="sum"))
    counts = log.groupby(["user", "item"]).size()
    assert bytes(train(counts, bipartite=True, items_only=True)) == expected
    assert bytes(train({user: counts[user].to_dict() for user in range(1, 31)})) == expected
    nested = pl.from_pandas(counts.reset_index(name="n")).select(
        event=pl.struct("user", "item", "n")
    )
    for form in [nested, nested.to_arrow()]:
        assert (
            bytes(train(form, bipartite=True, items_only=True, weight_column="event.n")) == expected
        )


def test_a_bipartite_graph_goes_by_its_nodes_sides():
    graph = nx.Graph([("tea", "ann"), ("bob", "tea"), ("bob", "milk")])
    with pytest.raises(ValueError, match="attribute `bipartite`"):
        train(graph, bipartite=True)
    nx.set_node_attributes(graph, {"ann": 0, "bob": 0, "tea": 1, "milk": 1}, "bipartite")
    assert list(train(graph, bipartite=True).ids) == ["ann", "bob", "tea", "milk"]


@pytest.mark.parametrize(
    "ids",
    [
        [7, -8, 2**70],
        ["7", "8", "9"],
        ["007", "7.0", "=1+1"],
        ["é", 'a,"b"\n[c]', "NA"],
        ["[1]", "{}", "# 3"],
        [1, "two", 3.5],
        [(0, 1), (1, 1), (1, 2)],
        [uuid.UUID(int=number) for number in range(3)],
        [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    ],
    ids=str,
)
def test_ids_come_back_as_they_went_in(ids):
    a, b, c = ids
    for form in [[(a, b), (b, c)], nx.Graph([(a, b), (b, c)])]:
        model = pickle.loads(pickle.dumps(train(form)))
        found = model.recommend(like=[a]).ids
        assert {(type(node), node) for node in found} == {(type(b), b), (type(c), c)}
        assert set(model.ids) == set(ids)


def test_users_and_items_each_keep_their_type(log):
    model = train(log[["item", "rating", "user"]].astype({"user": str}), bipartite=True)
    assert (model.ids[0], model.ids[-1]) == ("1", 129)
    loaded = sneq.load(bytes(model))
    assert loaded.ids.dtype == np.int64
    assert [str(item) for item in loaded.recommend(like=[100]).ids] == loaded.recommend(
        like=["100"]
    ).ids


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"bipartit": True}, TypeError, "no argument `bipartit`; did you mean `bipartite`"),
        ({"bits": "many"}, TypeError, "`bits` must be a whole number from 1 up, not 'many'"),
        ({"bits": -4}, ValueError, "`bits` must be"),
        ({"bits": 1001}, ValueError, "choose `bits` from"),
        ({"max_size": "9KiB"}, ValueError, "give `bits`, or `max_size`"),
        ({"recipe": "fast"}, ValueError, "`recipe` must be one of 'tuned', 'paper'"),
        ({"items_only": True}, ValueError, "add bipartite=True"),
        (
            {"weight_column": "stars"},
            ValueError,
            "`data`: it has no column `stars`.*`weight_column`",
        ),
        ({"threads": 0}, ValueError, "`threads` must be"),
        ({"features": 3}, TypeError, "`features` must be a path, a data frame"),
        ({"labels": "absent.csv"}, FileNotFoundError, "`labels`.*absent.csv"),
        ({"features": np.full((30, 2), np.nan)}, ValueError, "`features`: row 0, column 0"),
    ],
    ids=str,
)
def test_an_error_names_the_argument(log, options, error, words):
    with pytest.raises(error, match=words):
        train(log, **options)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "`data`: it is empty"),
        (pd.DataFrame(), "`data`: it is empty"),
        (
            pd.DataFrame({"user": [1, None], "item": [2, 3]}),
            r"row 1 \(from 0\), column 1 \(`user`\) has no id",
        ),
        ([[1, 2, 5], [2, 3, 4]], "could be edges or histories"),
        ({"user": range(20), "item": range(20)}, "could be 2 columns"),
        (np.arange(30).reshape(10, 3), "could be a log"),
        (np.ones((3, 5)), "pass bipartite=True"),
        (nx.Graph([(1, "1")]), "spelled alike"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_data_is_refused_with_the_place(data, words):
    with pytest.raises(ValueError, match=words):
        train(data)


def test_it_says_what_it_read_unless_told_not_to(log, capsys, monkeypatch):
    train(log, bipartite=True)
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr("sneq._report._SECONDS_BETWEEN_BARS", 0)
    train(log, bipartite=True, verbose=True)
    said = capsys.readouterr().err
    assert "`data`: 240 rows from `user` to `item`, weights from `rating`" in said
    assert "`repeats` sum adds them up" in said
    assert "\r" in said


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it(log, model):
    def query_and_interrupt():
        time.sleep(0.3)
        answers.append(model.recommend(like=[100], k=1))
        os.kill(os.getpid(), signal.SIGINT)

    answers = []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=query_and_interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        train(log, bipartite=True, steps=10**9, threads=1)
    signal.signal(signal.SIGINT, before)
    assert len(answers) == 1


def test_the_command_has_its_exit_codes_and_stops_at_ctrl_c(log):
    log.to_csv("log.csv", index=False)
    program = [sys.executable, "-m", "sneq"]
    assert command("--version").split() == [b"sneq", sneq.__version__.encode()]
    for arguments, code in [(["inspect", "log.csv"], 1), (["inspect"], 2)]:
        assert subprocess.run([*program, *arguments], capture_output=True).returncode == code
    line = [*program, "train", "log.csv", f"--steps={10**9}", "-o", "m.sneq"]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(line, stderr=subprocess.PIPE, preexec_fn=heed) as child:
        child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait() == -signal.SIGINT


def test_an_evaluation_has_the_commands_figures_and_draws_itself(log):
    old, new = log[:200], log[200:]
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    found = sneq.evaluate(old, test=new, bipartite=True, k=5, **QUICK)
    rows = command_rows("eval", "old.csv", "--test=new.csv", "--bipartite", "-k5", *QUICK_FLAGS)
    ndcg = {method: f"{figures['ndcg']:.2f}" for method, figures in found.figures.items()}
    assert ndcg == {row[0]: row[3] for row in rows}
    assert found.k == 5
    assert ndcg["popularity"] in repr(found)
    assert "NDCG@5" in xml.dom.minidom.parseString(found._repr_svg_()).toxml()
    assert found.svg in found._repr_html_()


def test_a_directed_graph_trains_and_an_undirected_one_is_refused(tmp_path):
    follows = [(node, (node * 7 + step) % 60) for node in range(60) for step in (1, 2, 3)]
    model = sneq.train(follows, directed=True, steps=6, checkpoints=tmp_path / "state")
    assert bytes(model) != bytes(sneq.train(follows, steps=6))
    assert not list((tmp_path / "state").iterdir())
    assert "codes" in sneq.evaluate(follows, split="entries", steps=6, baselines=False).figures
    with pytest.raises(ValueError, match="give a DiGraph"):
        sneq.train(nx.Graph(follows), directed=True)
