"""The evaluation protocol of docs/evaluation.md, for the peers' vectors."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

MOST_VALIDATION_QUERIES = 1000


@dataclass
class Split:
    """What `sneq eval --save-split` wrote. Nodes are numbered in the order of their integer ids."""

    nodes: int
    train: Indices
    validation: Indices
    test: Indices
    non_edges: Indices
    queries: Indices
    labelled: Indices
    attributes: sparse.csr_array | None
    labels: Indices | None

    @staticmethod
    def read(folder: Path, graph: Path) -> "Split":
        names = ("train", "validation", "test", "non-edges", "queries", "labelled")
        ids = [read_ids(folder / f"{name}.csv") for name in names]
        known = np.unique(ids[0])
        attributes = labels = None
        if graph.suffix == ".npz":
            with np.load(graph) as arrays:
                attributes, labels = matrix(arrays, "attr"), arrays["labels"]
            known = np.arange(len(labels))
        train, validation, test, non_edges, queries, labelled = (
            np.searchsorted(known, part) for part in ids
        )
        pairs = (train, validation, test, non_edges)
        return Split(len(known), *pairs, queries[:, 0], labelled[:, 0], attributes, labels)

    def adjacency(self, *parts: Indices) -> sparse.csr_array:
        one_way = incidence(np.concatenate(parts), (self.nodes, self.nodes))
        return one_way + one_way.T

    def validation_auc(self, vectors: Floats) -> float:
        random_pairs = np.random.default_rng(0).integers(self.nodes, size=(10_000, 2))
        return auc(inner_products(vectors, self.validation), inner_products(vectors, random_pairs))

    def validation_score(self, vectors: Floats) -> float:
        """AUC plus NDCG, since by either alone a peer would give up too much of the other."""
        queries = np.unique(self.validation)
        queries = queries[:: len(queries) // MOST_VALIDATION_QUERIES + 1]
        ranking = self.ndcg(vectors, queries, [self.train], self.validation)
        return self.validation_auc(vectors) + ranking

    def ndcg(
        self, vectors: Floats, queries: Indices, known: list[Indices], truth: Indices
    ) -> float:
        hidden = sparse.csr_array(self.adjacency(*known) + sparse.eye_array(self.nodes))
        return ndcg(vectors[queries], vectors, hidden[queries], self.adjacency(truth)[queries], 50)

    def metrics(self, vectors: Floats) -> dict[str, float]:
        """From 0 to 100, under the names that `sneq eval` gives them."""
        scores = {
            "auc": auc(inner_products(vectors, self.test), inner_products(vectors, self.non_edges)),
            "ndcg": self.ndcg(vectors, self.queries, [self.train, self.validation], self.test),
        }
        if self.labels is not None:
            unseen = np.setdiff1d(np.arange(self.nodes), self.labelled)
            # One scale for all columns keeps the geometry, and suits the default penalty.
            inputs = vectors / np.sqrt(vectors.var(axis=0).sum()) * 3
            classifier = LogisticRegression(max_iter=1000)
            classifier.fit(inputs[self.labelled], self.labels[self.labelled])
            guesses = classifier.predict(inputs[unseen])
            for mean in ("micro", "macro"):
                scores[f"{mean}_f1"] = 100 * f1_score(self.labels[unseen], guesses, average=mean)
        return scores


def ndcg(
    queries: Floats, candidates: Floats, hidden: sparse.csr_array, truth: sparse.csr_array, top: int
) -> float:
    """The mean NDCG of ranking by inner product, then index. Each matrix has a row a query."""
    discounts = 1 / np.log2(np.arange(2, top + 2))
    total = 0.0
    for start in range(0, len(queries), 128):
        block = slice(start, start + 128)
        scores = queries[block] @ candidates.T
        scores[hidden[block].nonzero()] = -np.inf
        for row, wanted in zip(scores, truth[block].tolil().rows, strict=True):
            ranks = np.array(
                [np.sum(row > row[node]) + np.sum(row[:node] == row[node]) for node in wanted]
            )
            total += discounts[ranks[ranks < top]].sum() / discounts[: len(wanted)].sum()
    return 100 * total / len(queries)


def auc(edges: Floats, non_edges: Floats) -> float:
    truth = np.repeat([1, 0], [len(edges), len(non_edges)])
    return 100 * float(roc_auc_score(truth, np.concatenate([edges, non_edges])))


def inner_products(vectors: Floats, pairs: Indices) -> Floats:
    products: Floats = np.einsum("ij,ij->i", vectors[pairs[:, 0]], vectors[pairs[:, 1]])
    return products


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled


def incidence(pairs: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=shape)


def matrix(arrays: Any, name: str) -> sparse.csr_array:
    """The sparse matrix `name` of an .npz file with Graph2Gauss's keys."""
    parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=tuple(arrays[f"{name}_shape"]))


def read_ids(path: Path) -> Indices:
    """The first two columns below the header."""
    with path.open(newline="") as file:
        header, *rows = (row[:2] for row in csv.reader(file))
    return np.array(rows, dtype=np.int64).reshape(-1, len(header))


def write_edges(path: Path, pairs: Indices) -> None:
    np.savetxt(path, pairs, fmt="%d", delimiter="\t")
