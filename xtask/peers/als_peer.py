"""Scores `implicit`'s ALS on a split that `sneq eval --bipartite` saved, by NDCG@10.

Prints a JSON array with a row for each form. "floats" has a vector for each user; in "history" and
the quantised forms, a query is the sum of the user's whitened item vectors. Each form's settings
are chosen on the validation pairs, and it is then fitted again with them, as sneq is.
"""

import argparse
import json
from functools import cache, partial
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

from protocol import Floats, Indices, incidence, ndcg, read_ids
from quantisers import QUANTISERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", type=Path, required=True)
    parser.add_argument("--bits", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()

    ids = [read_ids(args.split / f"{name}.csv") for name in ("train", "validation", "test")]
    users, items = (np.unique(column) for column in np.concatenate(ids).T)

    def ratings(pairs: Indices) -> sparse.csr_array:
        places = [np.searchsorted(users, pairs[:, 0]), np.searchsorted(items, pairs[:, 1])]
        return incidence(np.stack(places, axis=1), (len(users), len(items)))

    train, validation, test = (ratings(pairs) for pairs in ids)

    @cache
    def fit(factors: int, penalty: float, *, final: bool) -> tuple[Floats, Floats]:
        with threadpool_limits(1, "blas"):  # As the library advises.
            model = AlternatingLeastSquares(
                factors, penalty, alpha=2.0, num_threads=args.threads, random_state=0
            )
            known = train + validation if final else train
            model.fit(sparse.csr_matrix(known), show_progress=False)
        return model.user_factors, model.item_factors

    def score(form: str, settings: tuple[int, float], *, final: bool = False) -> float:
        history, truth = (train + validation, test) if final else (train, validation)
        queries, candidates = fit(*settings, final=final)
        if form != "floats":
            candidates = np.ascontiguousarray(np.linalg.qr(candidates)[0], dtype=np.float32)
            if form in QUANTISERS:
                candidates = QUANTISERS[form](candidates, args.bits)
            queries = history @ candidates
        asked = np.flatnonzero(truth.sum(axis=1))
        return ndcg(queries[asked], candidates, history[asked], truth[asked], 10)

    sizes = [[(factors, penalty) for penalty in (1.0, 10.0, 30.0)] for factors in (16, 32, 64)]
    rows = []
    for form in ("floats", "history", *QUANTISERS):
        # Quantising is slow, so only the best penalty of each size is quantised.
        unquantised = "history" if form in QUANTISERS else form
        shortlist = [max(size, key=partial(score, unquantised)) for size in sizes]
        settings = max(shortlist, key=partial(score, form))
        rows.append({"method": form, "ndcg": score(form, settings, final=True)})
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
