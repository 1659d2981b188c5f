"""What `recommend` takes and gives, on the host and on a device alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _sources
from ._ids import Id, listed, text, texts


@dataclass(frozen=True)
class Recommendations:
    """The list for one query, best first.

    Attributes:
        ids: The nodes' ids.
        scores: Higher is better. Only the scores of one query are comparable.
        titles: The nodes' titles, if the model was trained with `name_column`.
        because: With `explain`, the node of the history that counted most for each.
    """

    __module__ = "sneq"

    ids: list[Id]
    scores: list[int]
    titles: list[str] | None = None
    because: list[Id] | None = None


def one_query(
    node: Id, like: Iterable[Id] | None, vector: ArrayLike | None
) -> tuple[dict[str, Any], list[Id]]:
    """The option that asks it, and its history. With none of the three, that is empty."""
    if sum(part is not None for part in (node, like, vector)) > 1:
        raise TypeError("give only one of `node`, `like` and `vector`")
    if isinstance(node, list | np.ndarray):
        raise TypeError("`node` is one id; give a history as `like`, or use `recommend_many`")
    if node is not None:
        return {"node": [text(node)]}, []
    if vector is not None:
        row = np.atleast_2d(vector)
        if row.shape[:-1] != (1,):
            raise TypeError("`vector` is one vector; `recommend_many` takes several")
        return {"vectors": _sources.of_vectors("vector", row).source}, []
    history = [] if like is None else listed("like", like)
    return {"like": texts("like", history)}, history


def by_name(options: Mapping[str, Any]) -> dict[str, Any]:
    """`options`, with the names of the ids that they list."""
    lists = {name: texts(name, options.get(name)) for name in ("dislike", "only", "without")}
    return {**options, **lists}
