"""Training."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

from . import _sneq, _sources
from ._ids import IdType, IdTypes
from ._model import Model
from ._options import TrainingOptions
from ._report import Reporter
from ._sources import Data, Input


@dataclass
class Graph:
    """The inputs of training, and its options with those that their form implies."""

    edges: Input
    features: Input | None
    labels: Input | None
    options: dict[str, Any]

    @classmethod
    def of(cls, data: Data, features: Data, labels: Data, options: Mapping[str, Any]) -> "Graph":
        edges = _sources.of_pairs("data", data, options)
        options = {**edges.implied, **options}
        own = None if features is None else _sources.of_nodes("features", features)
        # The library keeps the labels out of the attributes if it sees that they are one table.
        if labels is None or labels is features:
            return cls(edges, own, None if labels is None else own, options)
        return cls(edges, own, _sources.of_nodes("labels", labels), options)

    def sources(self) -> tuple[_sneq.Source, _sneq.Source | None, _sneq.Source | None]:
        features, labels = (own.source if own else None for own in (self.features, self.labels))
        return self.edges.source, features, labels

    def id_types(self, ends: list[int] | None) -> IdTypes:
        source, target = ends or (0, -1)
        is_one_column = self.labels is not None and len(self.labels.columns) <= 2
        classes = self.labels.type_of(-1) if self.labels and is_one_column else IdType()
        if any(self.options.get(name) for name in ("bipartite", "lists", "baskets")):
            return IdTypes(self.edges.type_of(source), self.edges.type_of(target), classes)
        return IdTypes(items=self.edges.type_of(source, target), classes=classes)


def train(
    data: Data,
    features: Data = None,
    labels: Data = None,
    *,
    encoder: bool = False,
    from_model: Model | None = None,
    checkpoints: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    verbose: bool = True,
    **options: Unpack[TrainingOptions],
) -> Model:
    """Trains on a graph. The same data, options and seed give the bytes that `sneq train` writes.

    Args:
        data: The edges. A frame of pandas, Polars or pyarrow with a row an edge; a SciPy or NumPy
            matrix; an array or a list of pairs; a NetworkX graph; a dict from each user to their
            items; a list of histories; or the path of any file that the command reads.
        features: The nodes' attributes, or the items': a frame with the node in its first column
            or its index, a dict by node, a matrix whose row i is node i, or a path.
        labels: The nodes' classes, in the same forms, or as a list whose entry i is node i's.
        encoder: Keep what `Model.add` needs to code new nodes.
        from_model: Keep this model's indices, so that stored histories stay valid, and start from
            its vectors. Its items that `data` lacks are never recommended.
        checkpoints: A folder that keeps the state of training until it ends. If it is stopped, the
            same call goes on from there.
        threads: One a core by default. The result does not depend on it.
        verbose: Show what was read, the notes and the progress on standard error.
        **options: The flags of `sneq train`, with `_` for `-`. The usual ones:

            - `bipartite=True`: edges join a user to an item, whose ids are apart.
            - `directed=True`: an edge leads from its first node to its second.
            - `items_only=True`: leave the users out of the model, and ask it with `like`.
            - `time_column="when"` or `ordered=True`: learn what comes next.
            - `bits=48` a node, or `max_size="64KiB"` for the whole file.
            - `links="auto"`: store links to what goes with each item.
            - `user_column`, `item_column`, `weight_column`, `unweighted=True`, `repeats="sum"`.
            - `name_column="title"`: the column of `features` that has the titles.
            - `seed=0`.

    Raises:
        ValueError: The data cannot be read, or the options contradict it or each other.
        KeyboardInterrupt: At Ctrl-C.
    """
    graph = Graph.of(data, features, labels, options)
    graph.options.update(encoder=encoder, from_model=getattr(from_model, "_file", from_model))
    graph.options.update(checkpoints=checkpoints)
    with Reporter(verbose, threads) as reporter:
        file, ends = _sneq.train(reporter, *graph.sources(), graph.options)
    types = graph.id_types(ends)
    if from_model is not None:
        types = replace(types, items=types.items.joined(from_model._types.items))
    return Model(file, types)
