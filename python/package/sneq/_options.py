"""The keyword arguments that several calls share. Each is the command's flag of that name."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict

from ._ids import Id

ColumnName: TypeAlias = str | int
"""A name, or a number from 1."""
Size: TypeAlias = int | str
"""Bytes, or text such as '64KiB'."""


class PairOptions(TypedDict, total=False):
    """How to read a table of pairs."""

    source_column: ColumnName
    target_column: ColumnName
    user_column: ColumnName
    item_column: ColumnName
    header: bool
    delimiter: str
    decimal: Literal["point", "comma"]
    encoding: str


class ListOptions(PairOptions, total=False):
    """What a list may hold: see `Model.recommend`."""

    dislike: Iterable[Id]
    only: Iterable[Id]
    without: Iterable[Id]
    allow_seen: bool
    diverse: float
    explain: bool


class EdgeOptions(PairOptions, total=False):
    """How to read edges and attributes."""

    lists: bool
    baskets: bool
    ordered: bool
    time_column: ColumnName
    repeats: Literal["max", "sum"]
    weight_column: ColumnName
    unweighted: bool
    node_column: ColumnName
    name_column: ColumnName


class TrainingOptions(EdgeOptions, total=False):
    """How to read a graph, and train on it."""

    bipartite: bool
    directed: bool
    feature_columns: Sequence[ColumnName]
    ignore_columns: Sequence[ColumnName]
    category_columns: Sequence[ColumnName]
    label_column: ColumnName
    communities: bool
    recipe: Literal["tuned", "paper"]
    bits: int
    codebooks: int
    words: int
    max_size: Size
    dims: int
    steps: int
    items_only: bool
    with_edges: bool
    links: int | Literal["auto"]
    seed: int
    backend: Literal["auto", "cpu", "cuda"]


class ExportOptions(TypedDict, total=False):
    """What to write, and where in flash it goes."""

    form: Literal["hex", "uf2", "bin", "c", "rust", "npy", "names"]
    board: str
    address: int
    firmware: str | os.PathLike[str]
    uf2_family: int
    symbol: str
    with_biases: bool
    with_cells: bool
