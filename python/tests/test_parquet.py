"""Parquet as each tool writes it gives the model, or the answers, of a clean CSV."""

import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import QUICK_FLAGS, command, command_rows, hum, train

import sneq

TIMED = {"bipartite": True, "time_column": "when"}


def of_csv(frame, **options):
    frame.to_csv("clean.csv", index=False)
    return bytes(train("clean.csv", **options))


def duck(frame, query="FROM frame", options=""):
    duckdb.sql(f"COPY ({query}) TO 'saved' (FORMAT parquet{options})")


def spark(frame):
    """Spark's layout and its INT96 timestamps."""
    Path("saved").mkdir()
    for name in ["_SUCCESS", "._SUCCESS.crc"]:
        Path("saved", name).touch()
    for at, start in enumerate(range(0, len(frame) + 100, 100)):
        name = f"part-{at:05}-{uuid.uuid4()}-c000.snappy.parquet"
        table = pa.Table.from_pandas(frame[start : start + 100], preserve_index=False)
        pq.write_table(table.replace_schema_metadata(), f"saved/{name}", flavor="spark")
        Path("saved", f".{name}.crc").write_bytes(b"crc\0")


def arrow(frame, **options):
    pq.write_table(pa.Table.from_pandas(frame), "saved", **options)


WRITERS = {
    "pandas": lambda frame: frame.to_parquet("saved"),
    "pandas, filtered": lambda frame: frame.set_axis(frame.index**2).to_parquet("saved"),
    "pandas, by user": lambda frame: frame.set_index("user").to_parquet("saved"),
    "pandas, in a zone": lambda frame: frame.assign(
        when=frame.when.dt.tz_localize("Asia/Tokyo").dt.as_unit("ns")
    ).to_parquet("saved", compression="gzip"),
    "pandas, other types": lambda frame: (
        frame.astype({"user": float, "item": str, "rating": "float16"})
        .astype({"item": "category"})
        .to_parquet("saved", compression="lz4")
    ),
    "polars": lambda frame: pl.from_pandas(frame).write_parquet("saved", row_group_size=70),
    "polars, other types": lambda frame: (
        pl.from_pandas(frame)
        .cast({"user": pl.UInt8, "item": pl.UInt64, "rating": pl.Float32})
        .write_parquet("saved")
    ),
    "pyarrow, version 2": lambda frame: arrow(frame, data_page_version="2.0", use_dictionary=False),
    "duckdb": duck,
    "duckdb, decimals": lambda frame: duck(
        frame,
        "SELECT user::DECIMAL(9,2) AS user, item::DECIMAL(38,3) AS item, "
        'rating::DECIMAL(18,1) AS rating, "when"::TIMESTAMP_MS AS "when" FROM frame',
        ", PARQUET_VERSION v2, COMPRESSION zstd",
    ),
    "duckdb, in parts": lambda frame: duck(frame, options=", PER_THREAD_OUTPUT"),
    "duckdb, by user": lambda frame: duck(frame, options=", PARTITION_BY (user)"),
    "polars, by rating": lambda frame: pl.from_pandas(frame).write_parquet(
        "saved", partition_by="rating"
    ),
    "pandas, by time": lambda frame: frame.assign(when=frame.when.astype(str)).to_parquet(
        "saved", partition_cols=["when"], index=False
    ),
    "spark": spark,
}


@pytest.fixture(scope="module")
def expected(log):
    return bytes(train(log, **TIMED))


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_log_gives_one_model_whoever_saved_it(log, expected, write):
    write(log)
    assert bytes(train("saved", **TIMED)) == expected


def test_the_command_reads_a_folder_and_standard_input(log, expected):
    spark(log)
    log.to_parquet("log.parquet")
    flags = ["--bipartite", "--time-column=when", *QUICK_FLAGS, "-o", "-"]
    assert of_csv(log, **TIMED) == expected
    assert command("train", "saved", *flags) == expected
    assert command("train", "-", *flags, input=Path("log.parquet").read_bytes()) == expected
    with pytest.raises(AssertionError, match="inside a folder that this run reads"):
        command("train", "saved", "-o", "saved/model.sneq")


def test_nulls_are_empty_cells(log):
    gappy = log.assign(rating=log.rating.where(log.index % 9 > 0), nothing=None)
    pl.from_pandas(gappy, nan_to_null=False).write_parquet("nan")
    gappy.to_parquet("null")
    for name in ["nan", "null"]:
        assert bytes(train(name, bipartite=True)) == of_csv(gappy, bipartite=True)
    log.assign(item=log.item.where(log.index != 200)).to_parquet("saved")
    with pytest.raises(ValueError, match=r"saved: row 201, column 2 \(`item`\) has no id"):
        train("saved", bipartite=True)


def test_a_column_of_lists_is_histories(log):
    histories = log.assign(item="film " + log.item.astype(str)).groupby("user").item.agg(list)
    expected = bytes(train(histories, ordered=True))
    histories.reset_index().set_axis(np.arange(30) ** 2).to_parquet("pandas")
    pl.from_pandas(histories.reset_index()).write_parquet("polars")
    for name in ["pandas", "polars"]:
        assert bytes(train(name, lists=True, ordered=True)) == expected
    with pytest.raises(ValueError, match="lists=True"):
        train("polars", bipartite=True)


def test_attributes_may_be_tags_vectors_structs_and_an_index(log, films):
    vectors = [[float(item % 3), 1.0, 4.0] for item in films.item]
    films = films.drop(columns="title").assign(vector=vectors)
    films.to_csv("films.csv", index=False)
    expected = bytes(train(log, "films.csv", bipartite=True))
    typed = films.assign(genres=films.genres.str.split("|"), minutes=films.minutes.map(Decimal))
    typed.drop(columns="item").set_axis(pd.RangeIndex(100, 130, name="item")).to_parquet("pandas")
    duck(typed, "SELECT item, {genres: genres, minutes: minutes} AS about, vector FROM frame")
    for name in ["pandas", "saved"]:
        assert bytes(train(log, name, bipartite=True)) == expected


def test_ids_of_any_type_keep_their_text():
    ids = ["00000000-0000-4000-8000-0000000000ff", str(2**64 - 1), "-1.25", "2024-01-31", "00ff"]
    casts = ["UUID", "UBIGINT", "DECIMAL(30,4)", "DATE"]
    values = [f"'{id}'::{cast}" for id, cast in zip(ids, casts, strict=False)] + [
        "'\\x00\\xFF'::BLOB"
    ]
    for id, value in zip(ids, values, strict=True):
        duck(None, f"SELECT {value} AS source, 'tea' AS target")
        assert list(train("saved").ids) == [id, "tea"]


def test_a_codec_that_is_not_read_is_named(log):
    log.to_parquet("saved", compression="brotli")
    with pytest.raises(ValueError, match=r"Brotli.*save it with snappy"):
        train("saved")


def test_a_small_file_of_very_many_rows_is_refused_where_they_would_be_kept():
    zeros = pa.chunked_array([pa.repeat(pa.scalar(0, pa.int8()), 1 << 20)] * 27)
    pq.write_table(pa.table({"x": zeros, "y": zeros}), "saved")
    with pytest.raises(ValueError, match="would all be kept in memory"):
        sneq.SpectralClustering(2).fit("saved")


def test_queries_take_it(log, model):
    model.save("m.sneq")
    lists = log.groupby("user").item.agg(lambda items: " ".join(map(str, items))).reset_index()
    for name, frame in {"log": log, "stock": log[["item"]][:20], "lists": lists}.items():
        frame.to_csv(f"{name}.csv", index=False)
        frame.to_parquet(f"{name}.parquet")
    for line in [
        "score m.sneq log.$",
        "recommend m.sneq --histories lists.$ --exclude log.$ --only stock.$",
    ]:
        csv, parquet = (
            command_rows(*line.replace("$", form).split()) for form in ["csv", "parquet"]
        )
        assert csv == parquet != []


def test_points_are_columns_or_one_column_of_vectors():
    points = np.random.default_rng(0).normal(size=(60, 3)) + 9 * (np.arange(60) % 3)[:, None]
    pd.DataFrame(points, columns=["a", "b", "c"]).assign(label=np.arange(60) % 3).to_parquet("wide")
    pd.DataFrame({"id": range(60), "features": list(points)}).to_parquet("vectors")
    for name in ["wide", "vectors"]:
        assert [int(row[1]) for row in command_rows("cluster", name, "-k3")] == [0, 1, 2] * 20
    assert b"100.00%" in command("cluster", "wide", "-k3", "--truth", "wide")


def test_a_folder_of_parts_is_one_recording_and_other_files_are_one_each():
    samples = pd.DataFrame(hum(100, channels=2), columns=["x", "z"])
    spark(samples)
    monitor = sneq.Monitor(128)
    assert bytes(monitor.fit("saved")) == bytes(monitor.fit(samples))
    Path("runs").mkdir()
    for name in ["monday", "tuesday"]:
        samples.to_parquet(f"runs/{name}.parquet")
    assert set(monitor.run("runs").recordings) == {0, 1}
