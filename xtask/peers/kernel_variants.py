"""The binarised and 2-bit kernels in floats, with a threshold for each row or with diffusion.

Prints a JSON list of each variant's title and accuracy. None of them is in the runtime.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import normalize, scale

from clustering_peer import Labels, accuracy, k_means, read

Matrix = NDArray[np.float32]
Coding = Callable[[Matrix, Matrix], Matrix]

# The share of a row that counts as near, as in the runtime's graph of one bit a pair.
NEAR = 1 / 21
ROUNDS = 2


def binarised(products: Matrix, cut: Matrix) -> Matrix:
    return np.asarray(np.sign(products) * (np.abs(products) > cut))


def two_bits(products: Matrix, cut: Matrix) -> Matrix:
    return np.asarray(np.sign(products) + binarised(products, cut))


# Each with the runtime's default threshold.
CODINGS: dict[str, tuple[Coding, float]] = {
    "Binarised": (binarised, 0.433),
    "2 bits": (two_bits, 0.691),
}


def gram(rows: Matrix) -> Matrix:
    centred = rows - rows.mean(axis=0)
    products: Matrix = centred @ centred.T
    np.fill_diagonal(products, 0)
    return products


def labels(kernel: Matrix, clusters: int, is_graph: bool = False) -> Labels:
    """k-means on the leading eigenvectors, scaled as the runtime scales them."""
    start = np.random.default_rng(0).random(len(kernel))
    values, vectors = eigsh(kernel, k=clusters - (not is_graph), which="LA", tol=1e-4, v0=start)
    scaled = vectors if is_graph else vectors * np.sqrt(np.abs(values))
    return k_means(normalize(scaled) if clusters > 2 or is_graph else scaled, clusters)


def variants(products: Matrix, code: Coding, threshold: float, clusters: int) -> dict[str, Labels]:
    def coded(products: Matrix) -> Matrix:
        return code(products, np.float32(2**0.5 * threshold) * products.std(keepdims=True))

    spread = products.std(axis=1)
    by_row = code(products, np.float32(2**0.5 * threshold) * np.sqrt(np.outer(spread, spread)))

    # The lowest level starts at a row's nearest 21st, and any higher one at its nearest hundredth.
    def beyond(share: float) -> Matrix:
        return np.asarray(products - np.quantile(products, 1 - share, axis=1, keepdims=True))

    near = code(np.maximum(beyond(NEAR), 0), (code is two_bits) * (beyond(NEAR) - beyond(0.01)))
    near = np.maximum(near, near.T)
    weights = np.maximum(near.sum(axis=1), 1) ** -0.5

    diffused = coded(products)
    for _ in range(ROUNDS):
        diffused = coded(gram(diffused))
    return {
        "one threshold": labels(coded(products), clusters),
        "a threshold for each row": labels(by_row, clusters),
        "only each row's nearest 21st": labels(near * np.outer(weights, weights), clusters, True),
        "two rounds of diffusion": labels(diffused, clusters),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=Path)
    parser.add_argument("--clusters", type=int, required=True)
    parser.add_argument("--standardise", action="store_true")
    args = parser.parse_args()
    points, classes = read(args.points)
    products = gram(scale(points) if args.standardise else points)
    rows = [
        (f"{name}, {variant}", accuracy(classes, found))
        for name, (code, threshold) in CODINGS.items()
        for variant, found in variants(products, code, threshold, args.clusters).items()
    ]
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
