"""Each kind of argument, as the file or the table that the library's readers take."""

import io
import operator
import os
import pathlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from . import _frames
from ._frames import Column, is_a
from ._ids import IdType, listed, text
from ._sneq import Source

Data: TypeAlias = Any
"""A path, a data frame, an array, a sparse matrix, a graph, a list or a dict."""
Path: TypeAlias = str | os.PathLike[str]

# Lists this long or shorter, all of one length, could be a table's rows.
_WIDEST_ROW = 4


@dataclass
class Input:
    """A source, and what Python knows of the ids in it."""

    source: Source
    columns: Sequence[Column] = ()
    id_type: IdType = field(default_factory=IdType)
    """That of all its ids, if it has no `columns`."""
    implied: Mapping[str, bool] = field(default_factory=dict)
    """The options of training that follow from its form."""

    def type_of(self, *places: int) -> IdType:
        """That of the ids in the columns at these places."""
        if not self.columns:
            return self.id_type
        if all(self.columns[at].holds_integers for at in places):
            return IdType(are_integers=True)
        return IdType.of_cells(chain.from_iterable(self.columns[at].values() for at in places))

    def type_of_names(self, names: Sequence[str]) -> IdType:
        """That of the column that has these ids, one in each row."""
        for at, column in enumerate(self.columns):
            if all(map(operator.eq, map(text, column.values()), names)):
                return self.type_of(at)
        return self.id_type


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def existing(argument: str, path: Path) -> str:
    """`path`, or the `FileNotFoundError` that Python's own calls raise."""
    try:
        pathlib.Path(own := as_path(argument, path)).stat()
    except OSError as error:
        raise type(error)(error.errno, f"`{argument}`: {error.strerror}", error.filename) from None
    # To the library, `-` is standard input.
    return "./-" if own == "-" else own


def as_path(argument: str, path: Path) -> str:
    if not is_path(path):
        raise TypeError(f"`{argument}` must be a path, not {type(path).__name__}")
    own = os.fspath(path)
    return str(pathlib.Path(own).expanduser()) if own.startswith("~/") else own


def of_pairs(argument: str, data: Data, options: Mapping[str, Any] | None = None) -> Input:
    """Edges, or histories. `options` may say which a list of lists is; with none, it is edges."""
    if is_a(data, "networkx", "Graph"):
        if options and options.get("directed") and not data.is_directed():
            raise ValueError(
                f"`{argument}` has no directions, and they are needed here; give a DiGraph"
            )
        return _of_graph(argument, data, bool(options and options.get("bipartite")))
    if isinstance(data, np.ndarray) and _could_be_log(data):
        raise ValueError(
            f"`{argument}` could be a log with a row an edge, or a matrix; "
            "make a log a data frame, and a matrix a sparse one"
        )
    if found := _of_any(argument, data, index_names_rows=False):
        return found
    if is_keyed(data):
        return _of_keyed_pairs(argument, data, options)
    rows = _listed_rows(argument, data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _of_columns(argument, _of_records(rows))
    are_tuples = all(isinstance(row, tuple) for row in rows)
    rows = [listed(f"{argument}[{at}]", row) for at, row in enumerate(rows)]
    if options is None:
        return _of_edges(argument, rows)
    if options.get("lists"):
        if not all(rows):
            raise ValueError(f"`{argument}` has an empty row, and lists=True needs a user first")
        rests = [row[1] if len(row) == 2 and isinstance(row[1], list) else row[1:] for row in rows]
        return _of_histories(argument, [row[0] for row in rows], rests)
    widths = set(map(len, rows))
    could_be_table = len(widths) == 1 and max(widths) <= _WIDEST_ROW
    if options.get("baskets") or not (are_tuples or could_be_table):
        return _of_histories(argument, None, rows)
    if not are_tuples and widths != {2}:
        raise ValueError(
            f"`{argument}` could be edges or histories, as its lists are all {max(widths)} long; "
            "pass baskets=True for histories, or make each edge a tuple"
        )
    return _of_edges(argument, rows)


def _could_be_log(array: np.ndarray[Any, Any]) -> bool:
    """Whether it is like `frame.to_numpy()` of users, items and ratings."""
    if array.ndim != 2 or array.dtype.kind not in "iuf":
        return False
    is_tall = 2 < array.shape[1] <= _WIDEST_ROW < len(array)
    return is_tall and bool((array[:, :2] % 1 == 0).all() and (array[:, :2] > 1).any())


def _of_keyed_pairs(argument: str, data: Data, options: Mapping[str, Any] | None) -> Input:
    """From users to items, or to a weight for each; with bipartite=False, to neighbours."""
    keyed = dict(data.items())
    if keyed and all(isinstance(own, Mapping) for own in keyed.values()):
        rows = [(key, *weighted) for key, own in keyed.items() for weighted in own.items()]
        found = _of_edges(argument, rows, ["user", "item", "weight"])
        if options is not None and options.get("bipartite", True):
            found.implied = {"bipartite": True, "items_only": True}
        return found
    keyed = keyed_histories(argument, keyed)
    lengths = set(map(len, keyed.values()))
    could_be_columns = 1 < len(keyed) <= _WIDEST_ROW and len(lengths) == 1 and min(lengths) > 10
    if could_be_columns and not (options and options.get("lists")):
        raise ValueError(
            f"`{argument}` could be {len(keyed)} columns or {len(keyed)} users' histories; "
            "make columns a data frame, or train with lists=True"
        )
    if options is None or not options.get("bipartite", True):
        return _of_edges(argument, [(key, item) for key, own in keyed.items() for item in own])
    return _of_histories(argument, *_unzipped(keyed))


def keyed_histories(argument: str, data: Data) -> dict[Any, list[Any]]:
    """Each history by its user, or else by its position. A sparse matrix has one in each row."""
    if _is_sparse(data):
        data = (data != 0).tolil().rows
    if isinstance(data, np.ndarray) and data.ndim == 2 and _has_repeated_zeros(data):
        raise ValueError(
            f"`{argument}` could be a matrix, or lists of ids; "
            "make a matrix a sparse one, and give lists with no padding"
        )
    if is_path(data) or (not isinstance(data, np.ndarray) and _frames.of_frame(data, False)):
        raise TypeError(
            f"`{argument}` must be a dict or a list of histories; for a log in pandas, "
            "`log.groupby('user')['item'].agg(list)` gives them"
        )
    keyed = data.items() if is_keyed(data) else enumerate(_listed_rows(argument, data))
    return {key: listed(f"{argument}[{key!r}]", items) for key, items in keyed}


def _has_repeated_zeros(array: np.ndarray[Any, Any]) -> bool:
    return array.dtype.kind in "biuf" and bool(((array == 0).sum(axis=1) > 1).any())


def of_nodes(argument: str, data: Data) -> Input:
    """Attributes or labels: a row for each node."""
    if found := _of_any(argument, data, index_names_rows=True):
        return found
    if is_keyed(data):
        nodes, values = _unzipped(data)
        are_records = values and all(isinstance(value, Mapping) for value in values)
        columns = _of_records(values) if are_records else [_frames.of_list("value", values)]
        return _of_columns(argument, [_frames.of_list("node", nodes), *columns])
    rows = _listed_rows(argument, data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _of_columns(argument, _of_records(rows))
    if rows and all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return _of_columns(argument, _frames.of_rows(rows))
    return _of_columns(argument, [_frames.of_list("", rows)])


def of_vectors(argument: str, data: Data) -> Input:
    """A row for each, or a dict of them by id."""
    if found := _of_any(argument, data, index_names_rows=True):
        return found
    if not is_keyed(data):
        return _of_array(argument, _as_numbers(argument, _listed_rows(argument, data)))
    ids, vectors = _unzipped(data)
    columns = [_frames.of_list("id", ids), _frames.of_list("vector", vectors)]
    id_type = IdType.of(key for key, _ in data.items())
    return Input(_of_columns(argument, columns).source, id_type=id_type)


def _as_numbers(argument: str, data: Data) -> np.ndarray[Any, Any]:
    try:
        return np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"`{argument}` must be numbers, a data frame or a path: {error}") from None


def of_recordings(argument: str, data: Data, order: Sequence[str] = ()) -> list[Source]:
    """One recording, or a list of them. The columns of a frame that `order` names follow it."""
    if isinstance(data, np.ndarray) and data.ndim == 3:
        data = list(data)
    if _lists_recordings(data):
        return [_of_samples(f"{argument}[{at}]", each, order) for at, each in enumerate(data)]
    return [_of_samples(argument, data, order)]


def column_order(data: Data) -> list[str]:
    """The names of the columns of the first recording, if it is a frame."""
    first = data[0] if _lists_recordings(data) else data
    return [column.name for column in _frames.of_frame(first, False) or []]


def _lists_recordings(data: Data) -> bool:
    is_list = isinstance(data, list | tuple) and len(data) > 0
    return is_list and all(is_path(each) or getattr(each, "shape", ()) for each in data)


def _of_samples(argument: str, data: Data, order: Sequence[str]) -> Source:
    if columns := _frames.of_frame(data, False):
        names = [column.name for column in columns]
        missing = [name for name in order if name not in names]
        unknown = [name for name in names if name not in order]
        if missing and unknown and len(missing) < len(order):
            raise ValueError(
                f"`{argument}` has a column `{unknown[0]}` and lacks `{missing[0]}`; "
                "name the columns as in `fit`"
            )
        columns.sort(key=lambda own: order.index(own.name) if own.name in order else len(order))
        return _of_columns(argument, columns).source
    if found := _of_any(argument, data, index_names_rows=False):
        return found.source
    return _of_array(argument, _as_numbers(argument, data)).source


def _of_any(argument: str, data: Data, index_names_rows: bool) -> Input | None:
    """What every argument takes: a path, a frame or a matrix."""
    if is_path(data):
        return Input(Source.at(existing(argument, data)))
    if (columns := _frames.of_frame(data, index_names_rows)) is not None:
        return _of_columns(argument, columns)
    if isinstance(data, np.ndarray):
        return _of_array(argument, data)
    if _is_sparse(data):
        file = io.BytesIO()
        sys.modules["scipy.sparse"].save_npz(file, data.tocsr(), compressed=False)
        return Input(Source.of_bytes(f"`{argument}`", file.getvalue()))
    return None


def _of_array(argument: str, array: np.ndarray[Any, Any]) -> Input:
    if np.ma.is_masked(array):
        raise ValueError(f"`{argument}` has masked values; fill them in")
    if array.dtype.kind == "T":
        return _of_columns(argument, _frames.of_frame(array.astype(object), False) or [])
    file = io.BytesIO()
    np.save(file, np.asarray(array), allow_pickle=False)
    id_type = IdType(are_integers=False) if array.dtype.kind in "SU" else IdType()
    return Input(Source.of_bytes(f"`{argument}`", file.getvalue()), id_type=id_type)


def _of_columns(argument: str, columns: Sequence[Column]) -> Input:
    values = [(column.name, column.values()) for column in columns]
    try:
        return Input(Source.of_columns(f"`{argument}`", values), columns)
    except UnicodeEncodeError as error:
        raise ValueError(
            f"`{argument}`: {error.object!r} is not Unicode text; correct it"
        ) from None


def _of_edges(argument: str, rows: Sequence[Sequence[Any]], names: Sequence[str] = ()) -> Input:
    """An end that is a tuple is one id, as in NetworkX's grids."""
    if not any(isinstance(end, tuple) for row in rows for end in row[:2]):
        return _of_columns(argument, _frames.of_rows(rows, names) or _frames.of_rows([], ["", ""]))
    columns = _frames.of_rows([[*map(text, row[:2]), *row[2:]] for row in rows], names)
    id_type = IdType.of({end for row in rows for end in row[:2]})
    return Input(_of_columns(argument, columns).source, id_type=id_type)


def _of_histories(argument: str, users: Sequence[Any] | None, histories: Sequence[Any]) -> Input:
    """Histories with no `users` are baskets."""
    for item in chain.from_iterable(histories):
        if isinstance(item, tuple | list):
            raise ValueError(
                f"`{argument}` has a history that holds {item!r}; "
                "give weights as {user: {item: weight}}, and each id as a number or a string"
            )
    items = _frames.of_list("items", histories)
    columns = [items] if users is None else [_frames.of_list("user", users), items]
    found = _of_columns(argument, columns)
    found.implied = {"baskets" if users is None else "lists": True}
    return found


def _of_graph(argument: str, graph: Any, is_bipartite: bool) -> Input:
    names = {node: text(node) for node in graph}
    if len(set(names.values())) < len(names):
        raise ValueError(f"two nodes of `{argument}` are spelled alike, as 1 and '1'; rename one")
    edges = list(graph.edges(data="weight", default=1))
    if is_bipartite and not graph.is_directed():
        sides = dict(graph.nodes(data="bipartite"))
        if any({sides[a], sides[b]} != {0, 1} for a, b, _ in edges):
            raise ValueError(
                f"each edge of `{argument}` must join a user, whose attribute `bipartite` is 0, "
                "to an item, whose is 1"
            )
        edges = [(b, a, weight) if sides[a] else (a, b, weight) for a, b, weight in edges]
    rows = [(names[a], names[b], weight) for a, b, weight in edges]
    columns = _frames.of_rows(rows, ["source", "target", "weight"])
    return Input(_of_columns(argument, columns).source, id_type=IdType.of(graph))


def _of_records(records: Sequence[Mapping[Any, Any]]) -> list[Column]:
    names = dict.fromkeys(chain.from_iterable(records))
    return [_frames.of_list(str(name), [row.get(name) for row in records]) for name in names]


def _is_sparse(data: Data) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(data))


def is_keyed(data: Data) -> bool:
    return isinstance(data, Mapping) or is_a(data, "pandas", "Series")


def _unzipped(keyed: Any) -> tuple[list[Any], list[Any]]:
    """A key that is a tuple is one id, where a cell that is one lists several."""
    keys = [text(key) if isinstance(key, tuple) else key for key, _ in keyed.items()]
    return keys, [value for _, value in keyed.items()]


def _listed_rows(argument: str, data: Data) -> list[Any]:
    if is_a(data, "polars", "Series"):
        data = data.to_list()
    if isinstance(data, bytes) or hasattr(data, "read") or not isinstance(data, Iterable):
        raise TypeError(
            f"`{argument}` must be a path, a data frame, an array, a sparse matrix, a graph, "
            f"a list or a dict, not {type(data).__name__}"
        )
    return list(data)
