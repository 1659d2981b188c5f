"""A model, and the questions that it answers."""

import io
import pathlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _sneq, _sources
from ._asking import Recommendations, by_name, one_query
from ._frames import is_a
from ._ids import Id, IdTypes, listed, text, texts
from ._options import EdgeOptions, ExportOptions, ListOptions, PairOptions
from ._report import Reporter
from ._sources import Data, Path, as_path, existing


class Model:
    """What `train`, `pack` and `load` give. It never changes, pickles, and serves any thread.

    Ids come back with the type that training had. A file keeps only their text, so after `load`, or
    training from a path, they are integers if all are written as such and `like` holds no string.
    """

    __module__ = "sneq"

    def __init__(self, file: _sneq.Model, id_types: IdTypes) -> None:
        """Private: use `train` or `load`."""
        self._file = file
        self._types = id_types

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Model, (self._file, self._types)

    def __bytes__(self) -> bytes:
        """The `.sneq` file."""
        return self._file.to_bytes()

    def __repr__(self) -> str:
        about = self.describe()
        nodes, users = about["nodes"], about["users"]
        kind = "items" if users or about["items_only"] else "nodes"
        held = f"{users} users and " * bool(users) + f"{nodes - users} {kind}"
        return f"<sneq.Model of {held} at {about['code_bits']} bits, {about['file_bytes']} bytes>"

    def describe(self) -> dict[str, int]:
        """The counts and sizes that `sneq inspect` prints."""
        return dict(self._file.describe())

    @cached_property
    def _names(self) -> list[str]:
        return self._file.names()

    @cached_property
    def _titles(self) -> list[str] | None:
        return self._file.titles()

    @cached_property
    def _ids(self) -> list[Id]:
        names, users = self._names, self._file.users()
        return self._types.users.restored(names[:users]) + self._types.items.restored(names[users:])

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The id of each node, by index: any users, and then the items."""
        fit = all(type(node) is int and -(2**63) <= node < 2**63 for node in self._ids)
        ids = np.fromiter(self._ids, np.int64 if fit else object, len(self._ids))
        ids.flags.writeable = False
        return ids

    def index(self, ids: Iterable[Id], *, users: bool = False) -> NDArray[np.int64]:
        """The index of each of these nodes or items, or with `users` of these users."""
        return np.array(self._file.find(texts("ids", ids) or [], users), dtype=np.int64)

    @property
    def stamp(self) -> int:
        """What stands for its numbering of the nodes. Store it beside a history of indices."""
        return self._file.stamp()

    def keeps(self, stamp: int) -> bool:
        """Whether indices that were stored under `stamp` mean the same nodes in this model."""
        return self._file.keeps(stamp)

    def vectors(self, *, with_biases: bool = False) -> NDArray[np.float32]:
        """What each node's code decodes to, with a row for each of `ids`.

        `with_biases` adds a last column. A row's dot product with a query's vector and a 1 then
        ranks as the codes do.
        """
        vectors: NDArray[np.float32] = np.load(io.BytesIO(self._file.vectors(with_biases)))
        return vectors

    def recommend(
        self,
        node: Id = None,
        *,
        like: Iterable[Id] | None = None,
        vector: ArrayLike | None = None,
        k: int = 10,
        exclude: Data = None,
        **options: Unpack[ListOptions],
    ) -> Recommendations:
        """The best `k` nodes for a node, a history or a vector. With none, the most popular.

        Args:
            node: A node, or in a model with users a user.
            like: A history of nodes or items, oldest first. A repeat counts again.
            vector: A vector of the kind that was packed.
            exclude: Pairs to hide, in any form that `train` takes: the training data, for one.
            **options: Those that say how to read `exclude`, and:

                - `dislike=ids`: count these against the nodes that are like them.
                - `only=ids`: recommend only these, such as what is in stock.
                - `without=ids`: never recommend these.
                - `allow_seen=True`: let the list hold the query's own nodes.
                - `diverse=0.3`: trade score for variety, from 0 to 1.
                - `explain=True`: say which node of the history counted most for each.

        Raises:
            UnknownIdError: The model lacks `node`, or one of `like` or `dislike`.
        """
        query, history = one_query(node, like, vector)
        asked = {**by_name(options), **query, "k": k}
        [(_, found)] = self._lists(asked, exclude, history or self._as_items([node]), threads=1)
        return found

    def recommend_many(
        self,
        nodes: Iterable[Id] | None = None,
        *,
        histories: Data = None,
        vectors: Data = None,
        k: int = 10,
        exclude: Data = None,
        visit: float | None = None,
        threads: int | None = None,
        **options: Unpack[ListOptions],
    ) -> dict[Id, Recommendations]:
        """`recommend` for many queries, on every core.

        Args:
            nodes: Nodes or users. With no other queries either, all of them.
            histories: A dict or a Series from a user to their items, oldest first; a list of such
                lists; or a sparse matrix with a row for each. Unknown items are skipped.
            vectors: A row for each query, or a dict of them.
            visit: Search only this share of the nodes, such as 0.025, and so miss a few answers.

        Returns:
            The list for each node or user, or else for each position among the queries.
        """
        if sum(queries is not None for queries in (nodes, histories, vectors)) > 1:
            raise TypeError("give only one of `nodes`, `histories` and `vectors`")
        asked = {**by_name(options), "k": k, "visit": visit}
        if vectors is not None:
            named = dict(vectors.items()) if _sources.is_keyed(vectors) else None
            rows = vectors if named is None else list(named.values())
            asked["vectors"] = _sources.of_vectors("vectors", rows).source
            answers = [own for _, own in self._lists(asked, exclude, (), threads)]
            return dict(zip(named or range(len(answers)), answers, strict=True))
        if histories is None:
            keys = (
                self._ids[: self._file.users() or None] if nodes is None else listed("nodes", nodes)
            )
            asked["nodes"] = None if nodes is None else texts("nodes", keys)
            lists = self._lists(asked, exclude, self._as_items(keys[:1]), threads)
            return {key: found for key, (_, found) in zip(keys, lists, strict=True)}
        keyed = _sources.keyed_histories("histories", histories)
        # A position in a list must not be taken for the user of that id.
        is_keyed = _sources.is_keyed(histories)
        names = {(text(key) if is_keyed else f"#{key}"): key for key in keyed}
        asked["histories"] = [(name, texts("histories", keyed[key])) for name, key in names.items()]
        first = next(filter(None, keyed.values()), [])
        return {names[name or ""]: own for name, own in self._lists(asked, exclude, first, threads)}

    def _as_items(self, nodes: Sequence[Id]) -> Sequence[Id]:
        """Those of a query's nodes whose type says something of the answers'."""
        return () if self._file.users() else nodes

    def _lists(
        self, asked: dict[str, Any], exclude: Data, sample: Sequence[Id], threads: int | None
    ) -> list[tuple[str | None, Recommendations]]:
        if is_a(exclude, "networkx", "Graph") and "directed" in self.describe():
            exclude = exclude.to_directed()
        pairs = None if exclude is None else _sources.of_pairs("exclude", exclude).source
        with Reporter(threads=threads) as reporter:
            lists = self._file.recommend(reporter, pairs, asked)
        return [(own[0], self._named(own, asked, sample)) for own in lists]

    def _named(
        self, found: "_sneq._List", asked: Mapping[str, Any], sample: Sequence[Id]
    ) -> Recommendations:
        """`sample` has some of the ids that were asked with."""
        _, nodes, _, scores, reasons = found
        ids = self._ids if self._types.items.like(sample) is self._types.items else self._names
        titles = self._titles and [self._titles[node] for node in nodes]
        because = [why and ids[why[0]] for why in reasons] if asked.get("explain") else None
        return Recommendations([ids[node] for node in nodes], scores, titles, because)

    def top_k(
        self, indices: ArrayLike, k: int = 10, *, threads: int | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The best `k` nodes for each node or user, by index: the quickest way to ask.

        Returns:
            Indices and scores, with a row a query and no more columns than there are nodes to
            recommend. `ids[indices]` names them. A list that ends early is filled with −1.
        """
        queries = np.atleast_1d(indices)
        if queries.ndim != 1 or (queries.size and queries.dtype.kind not in "iu"):
            raise TypeError("`indices` must be a list of integers; `index` finds those of ids")
        with Reporter(threads=threads) as reporter:
            width, cells = self._file.top_k(reporter, queries.astype(np.int64), k)
        nodes, scores = np.frombuffer(cells, np.int64).reshape(2, len(queries), width)
        return nodes, scores

    def score(
        self, pairs: Data, *, threads: int | None = None, **options: Unpack[PairOptions]
    ) -> NDArray[np.int64]:
        """The score that `recommend` would give each pair of nodes, or of a user and an item.

        `pairs` is a list of them, an array, a frame or a path.
        """
        source = _sources.of_pairs("pairs", pairs).source
        with Reporter(threads=threads) as reporter:
            return np.frombuffer(self._file.score(reporter, source, dict(options)), np.int64)

    def classify(self, ids: Iterable[Id] | None = None, *, threads: int | None = None) -> list[Id]:
        """The best class of each of these nodes or items, or of all, if training had `labels`."""
        with Reporter(threads=threads) as reporter:
            return self._classes(self._file.classify(reporter, texts("ids", ids)))

    def _classes(self, found: Sequence[str]) -> list[Id]:
        names = self._file.classes()
        classes = dict(zip(names, self._types.classes.restored(names), strict=True))
        return [classes[name] for name in found]

    def add(
        self,
        edges: Data = None,
        features: Data = None,
        *,
        threads: int | None = None,
        verbose: bool = True,
        **options: Unpack[EdgeOptions],
    ) -> "Model":
        """A model that also has the new nodes of `edges` and `features`, with no retraining.

        They take the forms that `train` does. It needs `encoder=True` in training.
        """
        if edges is None and features is None:
            raise TypeError("give `edges`, `features` or both")
        about = self.describe()
        is_bipartite = bool(about["users"] or about["items_only"])
        form = {**options, "bipartite": is_bipartite, "directed": "directed" in about}
        pairs = None if edges is None else _sources.of_pairs("edges", edges, form)
        rows = None if features is None else _sources.of_nodes("features", features).source
        asked: dict[str, Any] = dict(options)
        asked.update(
            (name, True) for name in ("lists", "baskets") if pairs and name in pairs.implied
        )
        with Reporter(verbose, threads) as reporter:
            file, ends = self._file.add(reporter, pairs.source if pairs else None, rows, asked)
        items = (
            self._types.items.joined(pairs.type_of(*ends or [-1])) if pairs else self._types.items
        )
        return self._changed(file, replace(self._types, items=items))

    def remove(self, ids: Iterable[Id]) -> "Model":
        """A model that never recommends these. They keep their indices, and count in a history."""
        return self._with_removed(ids, True)

    def restore(self, ids: Iterable[Id]) -> "Model":
        """A model that recommends these again."""
        return self._with_removed(ids, False)

    def _with_removed(self, ids: Iterable[Id], are_removed: bool) -> "Model":
        with Reporter(threads=1) as reporter:
            file = self._file.with_removed(reporter, texts("ids", ids) or [], are_removed)
        return self._changed(file, self._types)

    def without_names(self) -> "Model":
        """A smaller file, in which nodes go by index."""
        return self._changed(self._file.without_names(), IdTypes(classes=self._types.classes))

    def _changed(self, file: _sneq.Model, id_types: IdTypes) -> "Model":
        with Reporter(threads=1) as reporter:
            _sneq.check_signature_kept(reporter, bytes(self), file.to_bytes())
        return Model(file, id_types)

    def save(self, path: Path, *, encoder: Path | None = None) -> None:
        """Replaces the file at `path` in one step, and with it the one that takes the `encoder`."""
        second = None if encoder is None else as_path("encoder", encoder)
        with Reporter(threads=1) as reporter:
            self._file.save(reporter, as_path("path", path), second)

    def export(self, path: Path, **options: Unpack[ExportOptions]) -> None:
        """Writes it for a programmer, a bootloader, a compiler or NumPy, as `sneq export` does.

        The `form` follows from the ending of `path`: .hex, .uf2, .bin, .c, .h, .rs, .npy, or .csv
        for the names. A flash image needs a `board`, such as 'pico', or an `address`. With a
        board, it may hold that board's `firmware` too. `with_cells` lets firmware skip most nodes.
        """
        with Reporter(threads=1) as reporter:
            self._file.export(reporter, as_path("path", path), dict(options))


def load(path: Path | bytes, *, encoder: Path | None = None) -> Model:
    """The model in a `.sneq` file or in its bytes, with the `encoder` that `Model.add` needs."""
    second = None if encoder is None else existing("encoder", encoder)
    if isinstance(path, bytes):
        own = None if second is None else pathlib.Path(second).read_bytes()
        return Model(_sneq.Model(path, own), IdTypes())
    return Model(_sneq.Model.read(existing("path", path), second), IdTypes())
