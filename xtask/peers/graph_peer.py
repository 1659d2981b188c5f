"""Scores one embedder, in floats and through faiss, on a split that `sneq eval` saved.

Prints a JSON array with a row for each form, in the columns of `sneq eval --format json`.
Every choice is made on the validation pairs.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from embedders import EMBEDDERS
from protocol import Floats, Split, unit
from quantisers import QUANTISERS, principal


def best(split: Split, saved: Path, candidates: Callable[[], Iterator[Floats]]) -> Floats:
    """The best of the candidates, by inner product or by cosine, kept in the file `saved`."""
    if not saved.exists():
        # A decoded vector's length follows from its code, so a cosine costs no further bits.
        forms = (form for vectors in candidates() for form in (vectors, unit(vectors)))
        draft = saved.with_suffix(".draft.npy")
        np.save(draft, max(forms, key=split.validation_ndcg))
        draft.replace(saved)
    vectors: Floats = np.load(saved)
    return vectors


def decoded(vectors: Floats, quantiser: str, bits: int) -> Iterator[Floats]:
    # Short codes often describe fewer dimensions better.
    for dims in sorted({min(dims, vectors.shape[1]) for dims in (32, 64, 128)}):
        yield QUANTISERS[quantiser](principal(vectors, dims), bits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embedder", choices=EMBEDDERS)
    parser.add_argument("--split", type=Path, required=True)
    parser.add_argument("--graph", type=Path, required=True, help="for attributes and labels")
    parser.add_argument("--cache", type=Path, required=True, help="for vectors of these edges")
    parser.add_argument("--quantisers", choices=QUANTISERS, nargs="+", required=True)
    parser.add_argument("--bits", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    args = parser.parse_args()

    split = Split.read(args.split, args.graph)
    embed = partial(EMBEDDERS[args.embedder], split, args.threads)
    vectors = best(split, args.cache / f"{args.embedder}.npy", embed)
    rows = [{"method": "floats", **split.metrics(vectors)}]
    for name in args.quantisers:
        saved = args.cache / f"{args.embedder}-{name}-{args.bits}.npy"
        codes = best(split, saved, partial(decoded, vectors, name, args.bits))
        rows.append({"method": name, **split.metrics(codes)})
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
