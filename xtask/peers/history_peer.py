"""Scores `implicit`'s ALS and EASE on a split of users and items that `sneq eval` saved.

Prints a JSON array with the recall and NDCG of each. Their settings are chosen on validation pairs,
and they are then fitted again with those, as sneq is. Where the split has an order, a query may
weigh its items by age. EASE is Steck's "Embarrassingly Shallow Autoencoders for Sparse Data".
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from scipy.linalg import lapack
from threadpoolctl import threadpool_limits

from protocol import Floats, Indices, incidence, read_ids

# EASE holds a float for every pair of items.
MOST_EASE_ITEMS = 16_000
MOST_VALIDATION_USERS = 4000
# The scores of some users for every item.
Scorer = Callable[[Indices], Floats]


@dataclass
class Log:
    """Users and items by index, oldest first if there is an order."""

    pairs: Indices
    shape: tuple[int, int]
    is_ordered: bool

    def matrix(self) -> sparse.csr_array:
        return incidence(self.pairs, self.shape).sign()

    def ages(self) -> Indices:
        """For each pair, the number of its user's pairs that follow it."""
        users = self.pairs[:, 0]
        order = np.argsort(users, kind="stable")
        ages = np.empty_like(users)
        ages[order] = np.cumsum(np.bincount(users))[users[order]] - 1 - np.arange(len(users))
        return ages

    def queries(self) -> Iterator[sparse.csr_array]:
        """The users' items, with each weighting that is worth trying."""
        yield self.matrix()
        for decay in (1.0, 2.0) if self.is_ordered else ():
            weights = ((1.0 + self.ages()) ** -decay).astype(np.float32)
            yield sparse.csr_array((weights, tuple(self.pairs.T)), shape=self.shape)


def als(log: Log, setting: tuple[int, float, float], threads: int) -> list[Scorer]:
    """By each user's vector, and by their items' whitened vectors."""
    factors, penalty, alpha = setting
    with threadpool_limits(1, "blas"):  # As the library advises.
        model = AlternatingLeastSquares(
            factors, penalty, alpha=alpha, num_threads=threads, random_state=0
        )
        model.fit(sparse.csr_matrix(log.matrix()), show_progress=False)
    white = np.linalg.qr(model.item_factors)[0]
    forms = [(model.user_factors, model.item_factors)]
    forms += [(query @ white, white) for query in log.queries()]
    return [products(queries, items.T) for queries, items in forms]


def ease(log: Log, penalty: float, _threads: int) -> list[Scorer]:
    gram = (log.matrix().T @ log.matrix()).toarray(order="F")
    gram[np.diag_indices_from(gram)] += penalty
    factor, _ = lapack.spotrf(gram, overwrite_a=True)
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    weights = np.add(upper, upper.T, order="C")
    weights /= -upper.diagonal()
    np.fill_diagonal(weights, 0)
    return [products(query, weights) for query in log.queries()]


def products(queries: Any, items: Floats) -> Scorer:
    return lambda users: np.asarray(queries[users] @ items)


def judge(scorer: Scorer, log: Log, wanted: Indices, users: Indices, top: int) -> dict[str, float]:
    """Mean recall and NDCG of the `wanted` pairs, with each user's own items hidden."""
    known, truth = log.matrix(), incidence(wanted, log.shape)
    discounts = 1 / np.log2(np.arange(2, top + 2))
    recall = ndcg = 0.0
    for block in np.array_split(users, len(users) // 256 + 1):
        costs = -scorer(block)
        costs[known[block].nonzero()] = np.inf
        best = np.argpartition(costs, top, axis=1)[:, :top]
        best = np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(axis=1), 1)
        hits = truth[block[:, None], best].toarray()
        counts = truth[block].count_nonzero(axis=1)
        recall += np.sum(hits.sum(axis=1) / counts)
        ndcg += np.sum(hits @ discounts / discounts.cumsum()[counts.clip(max=top) - 1])
    return {"recall": 100 * recall / len(users), "ndcg": 100 * ndcg / len(users)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", type=Path, required=True)
    parser.add_argument("--top", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()

    ids = [read_ids(args.split / f"{name}.csv") for name in ("train", "validation", "test")]
    users, items = (np.unique(column) for column in np.concatenate(ids).T)
    train, validation, test = (
        np.stack([np.searchsorted(users, part[:, 0]), np.searchsorted(items, part[:, 1])], axis=1)
        for part in ids
    )
    asked = np.searchsorted(users, read_ids(args.split / "queries.csv")[:, 0])
    # A split with an order has no validation pairs, so each user's newest item serves.
    whole = Log(np.concatenate([train, validation]), (len(users), len(items)), len(validation) == 0)
    if whole.is_ordered:
        train, validation = train[whole.ages() > 0], train[whole.ages() == 0]
    part = Log(train, whole.shape, whole.is_ordered)
    sample = np.unique(validation[:, 0])
    sample = sample[:: len(sample) // MOST_VALIDATION_USERS + 1]

    methods: dict[str, tuple[Callable[[Log, Any, int], list[Scorer]], list[Any]]] = {
        "als": (als, [(32, 10.0, 2.0), (64, 30.0, 2.0), (64, 10.0, 20.0), (64, 100.0, 20.0)])
    }
    if len(items) <= MOST_EASE_ITEMS:
        methods["ease"] = (ease, [50.0, 300.0])
    rows = []
    for name, (fit, settings) in methods.items():
        _, setting, form = max(
            (judge(scorer, part, validation, sample, args.top)["ndcg"], setting, form)
            for setting in settings
            for form, scorer in enumerate(fit(part, setting, args.threads))
        )
        scorer = fit(whole, setting, args.threads)[form]
        rows.append({"method": name, **judge(scorer, whole, test, asked, args.top)})
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
