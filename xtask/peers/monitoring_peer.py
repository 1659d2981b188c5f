"""`sneq monitor` and scikit-learn on one machine's recordings. It prints the tables as JSON."""

import argparse
import io
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from clustering_peer import accuracy

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Row = tuple[str, list[float]]

SEEDS = 5
MOST_WINDOWS = 1024
SIZES = {"sneq": [], "sneq in the micro:bit's 11 KiB": ["--ram=11KiB"]}
CHOICES = range(2, 16)


class Machine:
    """The windows of an .npz of `samples`, `starts` and `labels`, and sneq at work on them."""

    def __init__(self, sneq: Path, path: Path, window: int, folder: Path) -> None:
        self.sneq, self.window, self.folder = sneq, window, folder
        with np.load(path) as arrays:
            pieces = np.split(arrays["samples"], arrays["starts"][1:])
            labels = np.unique(arrays["labels"], return_inverse=True)[1]
        counts = [len(piece) // window for piece in pieces]
        whole = [piece[: count * window] for piece, count in zip(pieces, counts, strict=True)]
        self.windows = np.concatenate(whole).reshape(sum(counts), window, -1)
        self.classes = np.repeat(labels, counts)
        self.recordings = np.repeat(np.arange(len(counts)), counts)
        printed = self.call(
            np.arange(sum(counts)), "features", f"--window={window}", "--format=csv"
        )
        self.features = np.loadtxt(io.StringIO(printed.stdout), delimiter=",", skiprows=1)

    def call(self, chosen: Indices, *words: str) -> subprocess.CompletedProcess[str]:
        np.save(self.folder / "in.npy", np.concatenate(self.windows[chosen]))
        line = [str(self.sneq), "monitor", *words, "in.npy"]
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=True)

    def fit(self, chosen: Indices, *flags: str) -> list[float]:
        """Returns the windows that it kept, and the monitor's bytes."""
        said = self.call(chosen, "fit", f"--window={self.window}", "-o", "m.sneq", *flags).stderr
        kept = re.search(r"(\d+) are kept", said)
        return [int(kept[1]) if kept else len(chosen), (self.folder / "m.sneq").stat().st_size]

    def run(self, chosen: Indices) -> tuple[Indices, Floats]:
        """Each window's state and novelty."""
        printed = io.StringIO(self.call(chosen, "run", "m.sneq", "--format=csv").stdout)
        rows = np.loadtxt(printed, delimiter=",", skiprows=1, usecols=(2, 3), ndmin=2)
        return rows[:, 0].astype(np.int64), rows[:, 1]


def mixture(points: Floats, clusters: int, seed: int) -> GaussianMixture:
    # Features are whole numbers, so none has a variance below that of rounding.
    model = GaussianMixture(clusters, covariance_type="diag", reg_covar=1 / 12, random_state=seed)
    return model.fit(points)


def states(machine: Machine, chosen: Indices, seed: int) -> Iterator[Row]:
    points, classes = machine.features[chosen], machine.classes[chosen]
    count = len(set(classes))

    def row(name: str, given: Indices, open_ended: Indices) -> Row:
        return name, [accuracy(classes, given), adjusted_rand_score(classes, open_ended)]

    for name, flags in SIZES.items():
        machine.fit(chosen, f"--clusters={count}", *flags)
        given = machine.run(chosen)[0]
        machine.fit(chosen, *flags)
        yield row(name, given, machine.run(chosen)[0])
    means = {k: KMeans(k, n_init=10, random_state=seed).fit_predict(points) for k in CHOICES}
    best = max(means.values(), key=lambda labels: silhouette_score(points, labels))
    yield row("k-means, k by silhouette", means[count], best)
    mixtures = {k: mixture(points, k, seed) for k in CHOICES}
    likeliest = min(mixtures.values(), key=lambda model: model.bic(points))
    yield row(
        "Gaussian mixture, k by BIC", mixtures[count].predict(points), likeliest.predict(points)
    )


def peers(points: Floats, seed: int) -> Iterator[tuple[str, Callable[[Floats], Floats], Floats]]:
    """Each method's name, its score, and its scores in training."""
    means = KMeans(64, n_init=1, random_state=seed).fit(points)
    gaussians = mixture(points, 16, seed)
    forest = IsolationForest(random_state=seed).fit(points)
    scores: dict[str, Callable[[Floats], Floats]] = {
        "k-means, 64 centres": lambda new: means.transform(new).min(axis=1),
        "Gaussian mixture of 16": lambda new: -gaussians.score_samples(new),
        "Isolation forest": lambda new: -forest.score_samples(new),
    }
    for name, score in scores.items():
        yield name, score, score(points)
    nearest = NearestNeighbors(n_neighbors=1).fit(points)
    apart = nearest.kneighbors()[0][:, 0]
    yield "Nearest of all windows, in floats", lambda new: nearest.kneighbors(new)[0][:, 0], apart


def figures(scores: Floats, is_fault: NDArray[np.bool_], threshold: float) -> list[float]:
    alarms = scores > threshold
    shares = [roc_auc_score(is_fault, scores), alarms[is_fault].mean(), alarms[~is_fault].mean()]
    return [100 * float(share) for share in shares]


def novelty(
    machine: Machine, train: Indices, test: Indices, fault: int, seed: int
) -> Iterator[Row]:
    is_fault = machine.classes[test] == fault
    for name, flags in SIZES.items():
        machine.fit(train, *flags)
        yield name, figures(machine.run(test)[1], is_fault, 1)
    for name, score, own in peers(machine.features[train], seed):
        threshold = float(np.percentile(own, 99))
        yield name, figures(score(machine.features[test]), is_fault, threshold)


def accepting(machine: Machine, train: Indices, test: Indices, fault: int) -> Row:
    """Half of the test is shown, and a normal class is accepted if a fifth of it is novel."""
    machine.fit(train)
    shown, rest = test[: len(test) // 2], test[len(test) // 2 :]
    nearest, novelties = machine.run(shown)
    for normal in set(machine.classes[shown]) - {fault}:
        own = machine.classes[shown] == normal
        if (novelties[own] > 1).mean() >= 0.2 and (machine.run(shown[own])[1] > 1).any():
            state = np.bincount(nearest[own]).argmax()
            machine.call(shown[own], "accept", "m.sneq", f"--state={state}", "-o", "m.sneq")
    scores = machine.run(rest)[1]
    return "sneq, after `accept`", figures(scores, machine.classes[rest] == fault, 1)


def measure(machine: Machine, seed: int) -> Iterator[tuple[str, Row]]:
    random = np.random.default_rng(seed)
    chosen = random.permutation(len(machine.classes))[:MOST_WINDOWS]
    yield from (("states", row) for row in states(machine, chosen, seed))
    yield from (("size", (name, machine.fit(chosen, *flags))) for name, flags in SIZES.items())
    classes = np.unique(machine.classes)
    recordings = [
        random.permutation(np.unique(machine.recordings[machine.classes == c])) for c in classes
    ]
    known = np.concatenate([each[: (len(each) + 1) // 2] for each in recordings])
    splits = {
        "random": np.arange(len(chosen)) % 2 == 0,
        "recording": np.isin(machine.recordings[chosen], known),
    }
    for fault in classes:
        for table, is_early in splits.items():
            is_train = is_early & (machine.classes[chosen] != fault)
            train, test = chosen[is_train], chosen[~is_train]
            yield from ((table, row) for row in novelty(machine, train, test, fault, seed))
        yield "recording", accepting(machine, train, test, fault)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sneq", type=Path)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("window", type=int)
    args = parser.parse_args()
    tables: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(args.sneq, args.recordings, args.window, Path(folder))
        for seed in range(SEEDS):
            for table, (name, values) in measure(machine, seed):
                tables[table][name].append(values)
    means = {
        table: [(name, np.mean(runs, axis=0).tolist()) for name, runs in rows.items()]
        for table, rows in tables.items()
    }
    print(json.dumps(means))


if __name__ == "__main__":
    main()
