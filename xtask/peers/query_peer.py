"""Times faiss's top-50 queries over a model's decoded vectors, and prints `name value` lines."""

import argparse
import math
import time
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

TOP = 50
# Rounds go on for this long, so that a slow spell of the machine cannot cover them all.
SECONDS = 1.0
QUERIES = 1000
# A scan of floats takes milliseconds, and the same time for every query.
FLOAT_QUERIES = 50
# The paper's embeddings.
FLOAT_DIMS = 128
# faiss has a tuned Hamming distance for 64 bits, and none for 48.
HASH_BITS = 64
SUBVECTORS = 12


def spread(vectors: NDArray[np.float32], dims: int) -> NDArray[np.float32]:
    """Turns the vectors into `dims` dimensions. With no fewer than before, distances stay."""
    size = max(dims, vectors.shape[1])
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size))).Q
    return vectors @ rotation[: vectors.shape[1], :dims].astype(np.float32)


def microseconds(index: faiss.Index, rows: NDArray[Any], queries: int, at_once: int) -> float:
    """The mean over the calls of each one's quickest round, in processor time a query."""
    batches = np.split(rows[np.arange(queries) * len(rows) // queries], queries // at_once)
    quickest = [math.inf] * len(batches)
    begun = time.process_time()
    while time.process_time() - begun < SECONDS:
        for place, batch in enumerate(batches):
            start = time.process_time()
            index.search(batch, TOP)
            quickest[place] = min(quickest[place], time.process_time() - start)
    return 1e6 * sum(quickest) / queries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="what `sneq export --as npy` wrote")
    vectors = np.load(parser.parse_args().vectors)

    floats = spread(vectors, FLOAT_DIMS)
    flat = faiss.IndexFlatL2(FLOAT_DIMS)
    flat.add(floats)
    print("floats", microseconds(flat, floats, FLOAT_QUERIES, 1))

    hashes = np.packbits(floats[:, :HASH_BITS] > 0, axis=1)
    hamming = faiss.IndexBinaryFlat(HASH_BITS)
    hamming.add(hashes)
    print("hashes", microseconds(hamming, hashes, QUERIES, 1))

    divisible = spread(vectors, SUBVECTORS * math.ceil(vectors.shape[1] / SUBVECTORS))
    fast_scan = faiss.index_factory(divisible.shape[1], f"PQ{SUBVECTORS}x4fs")
    fast_scan.train(divisible)
    fast_scan.add(divisible)
    print("fast-scan", microseconds(fast_scan, divisible, QUERIES, 1))
    print("fast-scan-batched", microseconds(fast_scan, divisible, QUERIES, 40))


if __name__ == "__main__":
    main()
