"""Coding vectors that were made elsewhere."""

from collections.abc import Iterable, Sequence
from typing import Literal

from . import _sneq, _sources
from ._ids import Id, IdType, IdTypes, listed, texts
from ._model import Model
from ._options import ColumnName, Size
from ._report import Reporter
from ._sources import Data


def pack(
    vectors: Data,
    ids: Iterable[Id] | None = None,
    titles: Iterable[str] | None = None,
    *,
    metric: Literal["cosine", "dot", "distance"] = "cosine",
    bits: int | None = None,
    max_size: Size | None = None,
    seed: int = 0,
    node_column: ColumnName | None = None,
    name_column: ColumnName | None = None,
    columns: Sequence[ColumnName] | None = None,
    threads: int | None = None,
    verbose: bool = True,
) -> Model:
    """Codes embeddings from anywhere for a search of their neighbours, as `sneq pack` does.

    Args:
        vectors: A row for each: an array, a frame, a dict by id, or a path.
        ids: Their ids, in order. By default a table's column of ids, or else the row numbers.
        titles: Their titles, in order.
        metric: What makes two near: 'cosine' for sentence models, 'dot' for ALS, or 'distance'.
        bits: Bits a vector, 48 by default.
        max_size: Or the most bits at which the whole file fits in this size, such as '64KiB'.
        seed: One seed gives the same bytes on any number of threads.
        node_column: A table's column of ids.
        name_column: A table's column of titles.
        columns: A table's columns of values.
        threads: One a core by default.
        verbose: Show the notes and the progress on standard error.
    """
    rows = _sources.of_vectors("vectors", vectors)
    own_ids = None if ids is None else listed("ids", ids)
    options = {
        "ids": texts("ids", own_ids),
        "titles": texts("titles", titles),
        "metric": metric,
        "bits": bits,
        "max_size": max_size,
        "seed": seed,
        "node_column": node_column,
        "name_column": name_column,
        "columns": columns,
    }
    with Reporter(verbose, threads) as reporter:
        file = _sneq.pack(reporter, rows.source, options)
    id_type = rows.type_of_names(file.names()) if own_ids is None else IdType.of(own_ids)
    return Model(file, IdTypes(items=id_type))
