import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from conftest import QUICK_FLAGS, command, command_rows, train

import sneq


@pytest.fixture(autouse=True)
def saved(in_a_new_folder, model, log):
    model.save("m.sneq", encoder="m.encoder")
    log.to_csv("log.csv", index=False)


def printed(*arguments):
    rows = command_rows("recommend", "m.sneq", *arguments)
    return [int(row[2]) for row in rows], [int(row[3]) for row in rows]


def test_a_list_is_the_commands(model, log):
    found = model.recommend(like=np.array([100, 101]), k=5)
    assert (found.ids, found.scores) == printed("--like", 100, 101, "-k5")
    assert found.titles == [f"Film, no. {item}" for item in found.ids]
    Path("stock.txt").write_text("\n".join(map(str, range(100, 115))))
    found = model.recommend(3, exclude=log, only=range(100, 115))
    assert (found.ids, found.scores) == printed(3, "--exclude=log.csv", "--only=stock.txt")
    assert 100 in model.recommend(like=[100], k=99, allow_seen=True).ids


def test_so_is_one_with_dislikes_a_deny_list_variety_and_reasons(model):
    Path("denied.txt").write_text("103\n104\n")
    flags = "--like 100 110 --dislike 120 --without denied.txt --diverse 0.5 --explain"
    rows = command_rows("recommend", "m.sneq", *flags.split())
    found = model.recommend(
        like=[100, 110], dislike=[120], without={103, 104}, diverse=0.5, explain=True
    )
    assert list(zip(found.ids, found.scores, found.because, strict=True)) == [
        tuple(map(int, row[2:])) for row in rows
    ]
    assert model.recommend().ids == model.recommend(like=[]).ids == printed("--popular")[0]


def test_removing_and_training_again_give_the_commands_bytes(model, log):
    smaller = model.remove([101])
    assert bytes(smaller) == command("remove", "m.sneq", 101, "-o-")
    assert 101 not in smaller.recommend(like=[100], k=99).ids
    assert 101 in smaller.restore([101]).recommend(like=[100], k=99).ids
    later = log.replace({"item": {105: 99}})
    later.to_csv("later.csv", index=False)
    again = train(later, bipartite=True, from_model=model)
    flags = ["--bipartite", "--from=m.sneq", *QUICK_FLAGS, "-o-"]
    assert bytes(again) == command("train", "later.csv", *flags)
    assert list(again.ids) == [*model.ids, 99]
    assert again.keeps(model.stamp) and not train(later, bipartite=True).keeps(model.stamp)


def test_packed_vectors_are_the_commands_in_every_form():
    vectors, ids = np.random.default_rng(0).normal(size=(40, 6)), [f"{n}" for n in range(50, 90)]
    np.save("vectors.npy", vectors)
    Path("ids.txt").write_text("\n".join(ids))
    expected = command("pack", "vectors.npy", "--ids=ids.txt", "--bits=16", "--metric=dot", "-o-")
    pd.DataFrame({"features": list(vectors), "film": ids}).to_parquet("als.parquet")
    options = {"bits": 16, "metric": "dot", "verbose": False}
    assert bytes(sneq.pack("als.parquet", **options)) == expected
    for form in [
        (vectors, ids),
        (dict(zip(ids, vectors, strict=True)),),
        (pd.DataFrame(vectors, index=pd.Index(ids, name="id")),),
    ]:
        packed = sneq.pack(*form, **options)
        assert (bytes(packed), list(packed.ids)) == (expected, ids)
    packed.save("m.sneq")
    lists = packed.recommend_many(vectors=vectors, k=1)
    assert [int(own.ids[0]) for own in lists.values()] == printed("--vectors=vectors.npy", "-k1")[0]
    assert packed.recommend(vector=vectors[3].tolist(), k=1) == lists[3]
    with pytest.raises(ValueError, match="39 names for 40 vectors"):
        sneq.pack(vectors, ids[1:])


def test_many_lists_are_those_of_each_query(model, log):
    histories = log.groupby("user").item.agg(list)
    expected = {user: model.recommend(like=items, k=3) for user, items in histories.items()}
    assert model.recommend_many(histories=histories, k=3) == expected
    assert model.recommend_many(histories=list(histories), k=3) == dict(
        enumerate(expected.values())
    )
    matrix = scipy.sparse.csr_array(([1, 1], ([0, 0], [100, 101])))
    assert model.recommend_many(histories=matrix) == {0: model.recommend(like=[100, 101])}
    every = model.recommend_many(exclude=log)
    assert list(every) == list(range(1, 31))
    assert model.recommend_many([9, 2], exclude="log.csv") == {9: every[9], 2: every[2]}
    with pytest.warns(UserWarning, match="skipped unknown items") as caught:
        assert model.recommend_many(histories=[[100, 999]])[0] == model.recommend(like=[100])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("threads", [1, 3])
def test_top_k_is_the_same_by_index(model, threads):
    with pytest.warns(UserWarning, match="own items are listed too"):
        expected = model.recommend_many([5, 1, 5, 30], k=4)
    indices, scores = model.top_k(model.index([5, 1, 30], users=True), k=4, threads=threads)
    assert model.ids[indices].tolist() == [found.ids for found in expected.values()]
    assert scores.tolist() == [found.scores for found in expected.values()]
    assert model.top_k([], k=4)[0].shape == (0, 4)
    short, _ = model.top_k(model.index([100]), k=10**12)
    assert (short.shape, short[0, -1]) == ((1, 30), -1)


def test_scores_classes_vectors_and_sizes_are_the_commands(model, log):
    scores = [int(row[2]) for row in command_rows("score", "m.sneq", "log.csv")]
    assert model.score(log).tolist() == scores
    assert model.score([(log.user[0], log.item[0])]).tolist() == scores[:1]
    assert model.score([]).tolist() == []
    assert model.classify([100, 129]) == ["shelf 10", "shelf 12"]
    assert len(model.classify()) == 30
    command("export", "m.sneq", "--as=npy", "-o", "vectors.npy")
    np.testing.assert_array_equal(model.vectors(), np.load("vectors.npy"))
    assert model.vectors(with_biases=True).shape == (60, model.describe()["dims"] + 1)
    assert model.describe()["file_bytes"] == Path("m.sneq").stat().st_size
    assert repr(model).startswith("<sneq.Model of 30 users and 30 items at 16 bits")


@pytest.mark.parametrize(
    ("name", "form", "options"),
    [
        ("m.hex", "hex", {"address": 0x20000}),
        ("m.uf2", "uf2", {"board": "pico"}),
        ("m.h", "c", {"symbol": "films"}),
        ("m.rs", "rust", {}),
        ("m.csv", "names", {}),
    ],
)
def test_an_export_is_the_commands(model, name, form, options):
    model.export(name, **options)
    flags = [f"--{flag}={value}" for flag, value in options.items()]
    command("export", "m.sneq", "--as", form, *flags, "-o", f"own-{name}")
    assert Path(name).read_bytes() == Path(f"own-{name}").read_bytes()


def test_adding_gives_the_commands_bytes_from_a_pickle_or_from_files(model):
    edges = pd.DataFrame({"user": [1, 4], "item": [130, 130]})
    film = pd.DataFrame({"item": [130], "title": ["New"], "genres": ["g10"], "minutes": [90]})
    edges.to_csv("edges.csv", index=False)
    film.to_csv("film.csv", index=False)
    flags = "--encoder m.encoder --edges edges.csv --features film.csv --name-column title"
    command("add", "m.sneq", *flags.split(), "-o", "grown.sneq")
    for copy in [pickle.loads(pickle.dumps(model)), sneq.load("m.sneq", encoder="m.encoder")]:
        grown = copy.add(edges, film, name_column="title", verbose=False)
        assert bytes(grown) == Path("grown.sneq").read_bytes()
        assert grown.ids[-1] == 130


def ask(model):
    return model.recommend_many(histories=[[100]] * 40)


def test_a_fork_can_ask(model):
    expected = ask(model)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(ask, [model]).get(timeout=120) == expected


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda m: m.recommend(like=[1000]),
            KeyError,
            "like: the model has no item `1000`; did you mean `100`",
        ),
        (lambda m: m.recommend(100), sneq.UnknownIdError, "node: the model has no user `100`"),
        (
            lambda m: m.recommend(like="100"),
            TypeError,
            r"`like` must be a list of ids, such as \['100'\]",
        ),
        (lambda m: m.recommend(1, like=[100]), TypeError, "`node`.*`like`"),
        (lambda m: m.recommend(like=[100], k=-1), ValueError, "`k` must be"),
        (lambda m: m.recommend_many(histories="log.csv"), TypeError, "`histories` must be a dict"),
        (lambda m: m.score([(1, 2)]), KeyError, "pairs: the model has no item `2`"),
        (lambda m: m.top_k([60]), IndexError, "`indices` has 60"),
        (lambda m: m.top_k([-1]), IndexError, "`indices` has -1"),
        (lambda m: m.top_k([1.5]), TypeError, "`indices` must be"),
        (lambda m: m.export("m.uf2"), ValueError, "give `board` or `address`"),
        (lambda m: m.export("m.uf2", board="pico", firmware="log.csv"), ValueError, "log.csv"),
        (lambda m: m.export("m.txt"), ValueError, "pass `form`"),
        (lambda m: m.save("absent/m.sneq"), OSError, "cannot write absent/m.sneq"),
        (lambda m: m.save("twice", encoder="twice"), OSError, "two outputs"),
        (lambda m: sneq.load("m.sneq").add([(1, 130)]), ValueError, "encoder=True"),
        (lambda m: sneq.load("log.csv"), ValueError, "cannot open the model log.csv"),
        (lambda m: sneq.load(bytes(m)[:-9]), ValueError, "cannot open the model"),
        (lambda m: train([(1, 2)]).classify(), ValueError, "train it with `labels`"),
    ],
)
def test_a_mistake_names_its_argument(model, call, error, words):
    with pytest.raises(error, match=words):
        call(model)
