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
    """The best of the candidates in any of their forms, kept in the file `saved`."""
    if not saved.exists():
        forms = (form for vectors in candidates() for form in forms_of(vectors))
        draft = saved.with_suffix(".draft.npy")
        np.save(draft, max(forms, key=split.validation_score))
        draft.replace(saved)
    vectors: Floats = np.load(saved)
    return vectors


def forms_of(vectors: Floats) -> Iterator[Floats]:
    """For inner products, cosines and centred cosines, none of which costs a code more bits."""
    yield vectors
    yield unit(vectors)
    yield unit(vectors - vectors.mean(axis=0))


def decoded(vectors: Floats, quantiser: str, bits: int, sizes: set[int]) -> Iterator[Floats]:
    for dims in sorted(sizes):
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
    # Short codes often describe fewer dimensions better.
    sizes = {min(dims, vectors.shape[1]) for dims in (16, 32, 128)}
    for name in args.quantisers:
        saved = args.cache / f"{args.embedder}-{name}-{args.bits}.npy"
        codes = best(split, saved, partial(decoded, vectors, name, args.bits, sizes))
        # The first quantiser chooses for the slower ones.
        sizes = {codes.shape[1]}
        rows.append({"method": name, **split.metrics(codes)})
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
