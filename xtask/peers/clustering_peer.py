"""scikit-learn's clustering, and a float kernel thinned at random. Each task prints JSON."""

import argparse
import gzip
import json
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import load_svmlight_file, make_moons
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import scale

Points = NDArray[np.float32]
Labels = NDArray[np.int64]


def read(path: Path) -> tuple[Points, Labels]:
    """An .npz with `X` and `labels`, svmlight, or MNIST's images with their labels beside them."""
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            points, labels = arrays["X"], arrays["labels"]
    elif "idx3" in path.name:
        beside = path.with_name(path.name.replace("images-idx3", "labels-idx1"))
        labels = np.frombuffer(gzip.decompress(beside.read_bytes()), np.uint8, offset=8)
        pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
        points = pixels.reshape(len(labels), -1)
    else:
        sparse, labels = load_svmlight_file(path)
        points = sparse.toarray()
    return points.astype(np.float32), labels.astype(np.int64)


def accuracy(classes: Labels, clusters: Labels) -> float:
    """From 0 to 100, with each cluster standing for a different class."""
    counts = contingency_matrix(classes, clusters)
    return float(100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / len(classes))


def spectral(points: Points, clusters: int) -> Labels:
    model = SpectralClustering(clusters, affinity="nearest_neighbors", random_state=0)
    return np.asarray(model.fit_predict(points))


def k_means(points: Points, clusters: int) -> Labels:
    return np.asarray(KMeans(clusters, n_init=10, random_state=0).fit_predict(points))


def speed(args: argparse.Namespace) -> object:
    """The fastest of the runs, from points that are already in memory."""
    points, classes = read(args.points)
    runs = []
    for _ in range(args.runs):
        start = time.perf_counter()
        clusters = spectral(points, args.clusters)
        runs.append(time.perf_counter() - start)
    return {"seconds": min(runs), "accuracy": accuracy(classes, clusters)}


def quality(args: argparse.Namespace) -> object:
    """The accuracy of each method."""
    points, classes = read(args.points)
    if args.standardise:
        points = scale(points)
    return {
        "SpectralClustering": accuracy(classes, spectral(points, args.clusters)),
        "KMeans": accuracy(classes, k_means(points, args.clusters)),
    }


def dropping(args: argparse.Namespace) -> object:
    """For each density, the mean accuracy of the linear kernel with entries kept at random."""
    points, classes = read(args.points)
    points -= points.mean(axis=0)
    triangle = np.triu(points @ points.T, 1)

    def run(density: float, seed: int) -> float:
        random = np.random.default_rng(seed)
        kept = csr_array(triangle * (random.random(triangle.shape, np.float32) < density))
        _, vector = eigsh(kept + kept.T, k=1, which="LA", tol=1e-3, v0=random.random(len(points)))
        return accuracy(classes, k_means(vector, 2))

    return [np.mean([run(kept, seed) for seed in range(args.runs)]) for kept in args.densities]


def gaussian(args: argparse.Namespace) -> object:
    """Writes the theory's model: 2,048 points of 512 values from N(±μ, I), with |μ|² = 2."""
    labels = np.arange(2048) % 2
    points = np.random.default_rng(0).standard_normal((len(labels), 512), np.float32)
    points += np.sqrt(2 / 512) * (2 * labels[:, None] - 1)
    np.savez(args.points, X=points, labels=labels)
    return None


def moons(args: argparse.Namespace) -> object:
    """Writes 20,000 points of 2 values, on two half circles that hook into each other."""
    points, labels = make_moons(20_000, noise=0.05, random_state=0)
    np.savez(args.points, X=points.astype(np.float32), labels=labels)
    return None


TASKS: dict[str, Callable[[argparse.Namespace], object]] = {
    task.__name__: task for task in (speed, quality, dropping, gaussian, moons)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("points", type=Path)
    parser.add_argument("--clusters", type=int, default=2)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--standardise", action="store_true")
    parser.add_argument("--densities", type=float, nargs="*", default=[])
    args = parser.parse_args()
    warnings.filterwarnings("ignore", message="Graph is not fully connected")
    print(json.dumps(TASKS[args.task](args)))


if __name__ == "__main__":
    main()
